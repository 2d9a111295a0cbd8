"""Play a tournament: each pair of bots meets, with seats swapped.

examples:
  sparring tournament
  sparring tournament --bots my_bot.py:MyBot rules mcts:iterations=23 --games 20 --out results/first
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sparring.core.event import plan_event
from sparring.tools import arguments
from sparring.tools.output import print_json

DEFAULT_GAMES = 10


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument(
        "--bots",
        nargs="+",
        action="extend",
        metavar="BOT",
        help="names from `sparring list`, NAME:option=value, or file.py:Class",
    )
    parser.add_argument(
        "--games", type=int, default=DEFAULT_GAMES, metavar="N", help="for each pair (default: 10)"
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="a new folder, or one to resume (default: a new one)",
    )
    arguments.add_run_arguments(parser)
    arguments.add_json_argument(parser)
    arguments.add_game_arguments(parser)


def run(args: Namespace) -> int:
    """Plan, play and report."""
    from sparring.core.pool import checked_workers
    from sparring.tools.runs import new_results_folder, run_event
    from sparring.tools.summary import print_summary, summarise

    workers = checked_workers(args.workers)
    event = plan_event(
        args.game or arguments.DEFAULT_GAME,
        args.bots or (),
        options=arguments.game_options(args),
        games=args.games,
        seed=args.seed or 0,
        limits=arguments.limits(args),
    )
    with run_event(event, args.out or new_results_folder(), workers) as store:
        (print_json if args.json else print_summary)(summarise(store))
    return 0
