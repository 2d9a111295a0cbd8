"""Test a bot or a game against the contracts, and say what to change.

examples:
  sparring check my_bot.py:MyBot
  sparring check uct:simulations=200 --game reversi --size 6
  sparring check reversi
  sparring check --entries submissions
"""

import logging
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sparring.core.errors import InputError, unknown
from sparring.core.registry import installed
from sparring.core.registry.names import split_file, split_options
from sparring.tools.common import arguments
from sparring.tools.common.output import print_json, print_table, progress_bar

if TYPE_CHECKING:
    from sparring.core.conformance import Report

log = logging.getLogger(__name__)

KINDS = ("bot", "game")


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    usage = "a game, or a bot named as in a tournament; an installed bot plays each of its games"
    parser.add_argument("names", nargs="*", metavar="NAME", help=usage)
    usage = "say which of the submissions in this folder load, play and keep the time limit"
    parser.add_argument("--entries", type=Path, metavar="DIR", help=usage)
    parser.add_argument("--opponent", default="random", metavar="BOT", help="default: random")
    parser.add_argument(
        "--games", type=int, metavar="N", help="for a bot (default: 20, or fewer if it is slow)"
    )
    parser.add_argument(
        "--start-seconds", type=float, metavar="T", help="to start a game in (default: 5)"
    )
    parser.add_argument(
        "--frame-ms", type=float, metavar="T", help="for one call (default: the game's own limit)"
    )
    arguments.add_run_arguments(parser)
    arguments.add_json_argument(parser)
    arguments.add_game_arguments(parser)


def run(args: Namespace) -> int:
    """Check each name."""
    if args.entries:
        return _check_entries(args)
    kind, names = None, args.names
    if not names:
        raise InputError("Name a bot or a game to check, or give --entries DIR.")
    if len(names) > 1 and names[0] in KINDS:  # as in `sparring new bot NAME`
        kind, *names = names
    checks = [check for name in names for check in _checks_for(name, kind, args)]
    with progress_bar("Checking", None) as advance:
        reports = [check(starting=lambda _: advance(1)) for check in checks]
    failed = any(report.failures for report in reports)
    if args.json:
        print_json(reports)
    else:
        _print(reports)
    if failed and not args.game and any(split_file(split_options(name)[0]) for name in names):
        log.info("A file is taken to play %s, unless you give --game.", arguments.DEFAULT_GAME)
    return 1 if failed else 0


def _check_entries(args: Namespace) -> int:
    from sparring.core.conformance.trial import Trial
    from sparring.tools.entries import entrants_in, try_each

    own = arguments.given(args, ("opponent", "games", "frame_ms"))
    trial = Trial(args.game or arguments.DEFAULT_GAME, **arguments.event_keywords(args), **own)
    entrants, others = entrants_in(args.entries, args.names)
    if others:
        raise InputError(f"{others[0]} is not in {args.entries}: check it without --entries.")
    reports = try_each(trial.report, entrants, args.workers)
    (print_json if args.json else _print_entries)(reports)
    return 1 if any(report.failures for report in reports) else 0


def _checks_for(name: str, kind: str | None, args: Namespace) -> list[Callable[..., "Report"]]:
    from sparring.core.conformance import check_bot, check_game

    common = arguments.event_keywords(args)
    games = {entry.name for _, entry in installed().games}
    bots = {entry.name for _, entry in installed().bots}
    base = split_options(name)[0]
    if base not in games | bots and ":" not in base and not split_file(base):
        if Path(base, "pyproject.toml").is_file():
            raise InputError(
                f"{base} is a plugin's folder. Install it, then check its bot or game by name:"
                f" pip install -e {Path(base).resolve()}"
            )
        error = unknown("bot or game", base, games | bots)
        raise InputError(f"{error} For a plugin of your own, run `pip install -e .` in its folder.")
    if kind == "game" or (kind is None and name in games and args.game in {None, name}):
        return [partial(check_game, name, **common)]
    own = arguments.given(args, ("opponent", "games", "start_seconds", "frame_ms"))
    return [partial(check_bot, name, game, **common, **own) for game in _games_for(base, args)]


def _games_for(bot: str, args: Namespace) -> list[str]:
    """The game that was named, or else those that the bot plays and that take the flags given."""
    if args.game:
        return [args.game]
    registry, flags = installed(), arguments.game_options(args).keys()
    names = sorted({entry.name for _, entry in registry.games})
    suited = [
        game
        for game in names
        if flags <= {option.name for option in registry.game_options if option.game == game}
    ]
    played = [game for game in suited if bot in registry.bot_names(game)]
    return played or (suited if len(suited) == 1 else [arguments.DEFAULT_GAME])


def _print_entries(reports: list["Report"]) -> None:
    words = {"passed": "yes", "failed": "NO", "skipped": "-"}
    rows = [
        (it.subject, *(words[each.result] for each in it.findings), _summary_of(it))
        for it in reports
    ]
    print_table(["Entry", "Loads", "Plays", "In time", "Detail"], rows, text_columns=5)
    failed = [report for report in reports if report.failures]
    for report in failed:
        print(f"\n{report.subject}: {report.failures[0].detail}")
    print(f"\n{len(reports) - len(failed)} passed, {len(failed)} failed")


def _summary_of(report: "Report") -> str:
    details = (each.detail for each in report.findings if each.detail)
    return "see below" if report.failures else "; ".join(details)


def _print(reports: list["Report"]) -> None:
    for report in reports:
        print(f"Checked {report.subject}\n")
        rows = [
            (each.check, "FAILED", "see below")
            if each.result == "failed"
            else (each.check, each.result, each.detail)
            for each in report.findings
        ]
        print_table(["Check", "Result", "Detail"], rows, text_columns=3)
        print(f"\n{report.explanation()}\n" if report.failures else "")
    results = [finding.result for report in reports for finding in report.findings]
    print(*(f"{results.count(each)} {each}" for each in ("passed", "failed", "skipped")), sep=", ")
