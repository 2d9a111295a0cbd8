"""Play a tournament, and write its results and report.

examples:
  sparring tournament
  sparring tournament --bots my_bot.py:MyBot rules mcts --games 20 --out results/first
  sparring tournament --format standard speedrunning --each character KESTREL BASALT
  sparring tournament event.toml --games 100
  sparring tournament --entries submissions --out results/class
"""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sparring.core.contracts.league import LeagueEntry
from sparring.core.errors import InputError, unknown
from sparring.core.registry import installed
from sparring.core.registry.bot_files import FileChanged
from sparring.core.tournaments import DEFAULT_FORMAT, Stage, Tournament, plan_tournament
from sparring.core.tournaments.event_files import EventFile
from sparring.core.tournaments.leagues import sum_points
from sparring.tools.common import arguments
from sparring.tools.common.output import print_json, print_table

if TYPE_CHECKING:
    from sparring.core.tournaments.summaries import Summary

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
    usage = "enter every submission in this folder, and leave out those that are broken"
    parser.add_argument("--entries", type=Path, metavar="DIR", help=usage)
    usage = "whom the bots meet in a gauntlet, speedrun or style league"
    arguments.add_list_argument(parser, "--opponents", "BOT", usage)
    parser.add_argument(
        "--games", type=int, metavar="N", help="for each pair (default: 10, or the league's rule)"
    )
    usage = "in the event at --out, replace these bots by their new versions (default: any)"
    parser.add_argument("--replace", nargs="*", action="extend", metavar="LABEL", help=usage)


def run(args: Namespace) -> int:
    """Play the tournament that the file and the flags describe."""
    file = EventFile(args.file) if args.file else None
    game = args.game or (file and file.game) or arguments.DEFAULT_GAME
    if file is None:
        return play(Tournament(game), args, args.workers, args.out)
    workers = file.workers if args.workers is None else args.workers
    return play(file.tournament(game), args, workers, args.out or file.out, file.entries)


def play(
    base: Tournament,
    args: Namespace,
    workers: int | None,
    out: Path | None,
    entries: Path | None = None,
) -> int:
    """Plan, play and report a tournament, with the flags in place of its own settings."""
    from sparring.core.pool import checked_workers
    from sparring.tools.entries import with_entries, without
    from sparring.tools.runs import labels_in, new_results_folder, run_tournament

    checked_workers(workers)
    tournament, submissions = _with_flags(base, args), set[str]()
    if entries := args.entries or entries:
        if args.cluster:
            raise InputError("Submissions run from their own folders: leave out --cluster.")
        stored = labels_in(out) if out and args.replace != [] else set()
        tried = stored - {*(args.replace or ())}
        tournament, submissions = with_entries(tournament, entries, tried, workers)
    while True:
        try:
            stages = plan_tournament(tournament)
            replaced = _labels_to_replace(args.replace, stages)
            out = out or new_results_folder()
            summaries = run_tournament(stages, out, workers, arguments.cluster_of(args), replaced)
            break
        except (InputError, FileChanged) as error:  # a submission may fail after its trial too
            if error.culprit not in submissions:
                raise
            submissions.remove(error.culprit)
            tournament = without(tournament, {error.culprit: str(error)})
    _print_results(summaries, out, args.json)
    return 0


def _labels_to_replace(given: list[str] | None, stages: Sequence[Stage]) -> Collection[str]:
    """The labels after `--replace`. Without any, the flag stands for all."""
    labels = {entrant.label for stage in stages for entrant in stage.event.entrants}
    for label in given or ():
        if label not in labels and label not in stages[0].left_out:
            raise unknown("bot to replace", label, labels)
    return () if given is None else given or labels


def _print_results(summaries: Sequence["Summary"], folder: Path, as_json: bool) -> None:
    from sparring.tools.report.summary import (
        duplicates_warning,
        placings_table,
        print_absent,
        print_summary,
    )
    from sparring.tools.runs import REPORT

    overall = sum_points({each.name: each.placings for each in summaries})
    if as_json:
        whole = {"out": folder, "placings": overall, "leagues": summaries}
        print_json(whole if len(summaries) > 1 else summaries[0])
    else:
        for summary in summaries:
            print_summary(summary)
        if len(summaries) > 1:
            print("Points, summed over the leagues\n")
            print_table(*placings_table(overall), text_columns=2)
            print()
        print_absent(summaries[0])
        print(f"Results: {folder}\nReport:  {folder / REPORT}", flush=True)
    for warning in filter(None, map(duplicates_warning, summaries)):
        log.warning("%s", warning)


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
