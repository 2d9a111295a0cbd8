"""Play a tournament, and write its results and report.

examples:
  sparring tournament
  sparring tournament --bots my_bot.py:MyBot rules mcts --games 20 --out results/first
  sparring tournament --format standard speedrunning --each character KESTREL BASALT
  sparring tournament event.toml --games 100
"""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparring.core.contracts.league import LeagueEntry
from sparring.core.errors import InputError
from sparring.core.registry import installed
from sparring.core.tournaments import DEFAULT_FORMAT, Tournament, plan_tournament
from sparring.core.tournaments.event_files import EventFile
from sparring.core.tournaments.leagues import sum_points
from sparring.tools.common import arguments
from sparring.tools.common.output import print_json, print_table

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    leagues = installed().collect("sparring_leagues", LeagueEntry)
    formats = ", ".join(sorted({entry.name for _, entry in leagues}))
    parser.add_argument(
        "file", nargs="?", type=Path, metavar="FILE.toml", help="an event file; flags override it"
    )
    add_schedule_arguments(parser)
    arguments.add_list_argument(
        parser, "--format", "NAME", f"{formats} (default: {DEFAULT_FORMAT})"
    )
    usage = "a league for each value of a game's option, with points summed"
    parser.add_argument(
        "--each", nargs="+", action="append", metavar=("OPTION", "VALUE"), help=usage
    )
    arguments.add_event_arguments(parser)


def add_schedule_arguments(parser: ArgumentParser) -> None:
    """Add the flags that say who plays, and how often."""
    usage = "names from `sparring list`, NAME:option=value, or file.py:Class"
    arguments.add_list_argument(parser, "--bots", "BOT", usage)
    usage = "whom the bots meet in a gauntlet, speedrun or style league"
    arguments.add_list_argument(parser, "--opponents", "BOT", usage)
    parser.add_argument(
        "--games", type=int, metavar="N", help="for each pair (default: 10, or the league's rule)"
    )


def run(args: Namespace) -> int:
    """Play the tournament that the file and the flags describe."""
    file = EventFile(args.file) if args.file else None
    game = args.game or (file and file.game) or arguments.DEFAULT_GAME
    if file is None:
        return play(Tournament(game), args, args.workers, args.out)
    workers = file.workers if args.workers is None else args.workers
    return play(file.tournament(game), args, workers, args.out or file.out)


def play(base: Tournament, args: Namespace, workers: int | None, out: Path | None) -> int:
    """Plan, play and report a tournament, with the flags in place of its own settings."""
    from sparring.core.pool import checked_workers
    from sparring.tools.report.summary import duplicates_warning, placings_table, print_summary
    from sparring.tools.runs import REPORT, new_results_folder, run_tournament

    checked_workers(workers)
    stages = plan_tournament(_with_flags(base, args))
    folder = out or new_results_folder()
    summaries = run_tournament(stages, folder, workers, arguments.cluster_of(args))

    overall = sum_points({each.name: each.placings for each in summaries})
    if args.json:
        whole = {"out": folder, "placings": overall, "leagues": summaries}
        print_json(whole if len(summaries) > 1 else summaries[0])
    else:
        for summary in summaries:
            print_summary(summary)
        if len(summaries) > 1:
            print("Points, summed over the leagues\n")
            print_table(*placings_table(overall), text_columns=2)
            print()
        print(f"Results: {folder}\nReport:  {folder / REPORT}", flush=True)
    for warning in filter(None, map(duplicates_warning, summaries)):
        log.warning("%s", warning)
    return 0


def _with_flags(base: Tournament, args: Namespace) -> Tournament:
    """A flag for one of the game's options replaces all that the file says of that option."""
    options = arguments.game_options(args)
    each = {name.replace("-", "_"): values for name, *values in args.each or ()}
    for name, values in each.items():
        if not values or name in options:
            raise InputError(f"List the values once, as in: --each {name} ONE ANOTHER")
    flagged = {*options, *each}
    return replace(
        base,
        **arguments.given(args, ("bots", "opponents", "games", "seed")),
        formats=args.format or base.formats,
        options=_without(base.options, flagged) | options,
        each=_without(base.each, flagged) | each,
        own_options=_without(base.own_options, flagged),
        limits=arguments.limits(args, base.limits),
    )


def _without(values: Any, names: Collection[str]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}
