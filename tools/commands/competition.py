"""Play every league of a year's FightingICE competition, and sum the points.

examples:
  sparring competition 2026 --bots my_bot.py:MyBot rules mcts --out results/2026
  sparring competition 2021 --bots my_bot.py:MyBot java:Thunder --engine 4.5
"""

from argparse import ArgumentParser, Namespace

from sparring.plugins.fightingice import GAME
from sparring.plugins.fightingice.leagues.competitions import COMPETITIONS
from sparring.tools.commands import tournament
from sparring.tools.common import arguments


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    usage = "2021: Standard and Speedrunning. 2026: Standard and Style"
    parser.add_argument("year", choices=COMPETITIONS, help=usage)
    tournament.add_schedule_arguments(parser)
    arguments.add_event_arguments(parser, GAME)
    parser.set_defaults(format=[], each=[])


def run(args: Namespace) -> int:
    """Play it as a tournament. Flags override the year's rules."""
    return tournament.play(COMPETITIONS[args.year], args, args.workers, args.out)
