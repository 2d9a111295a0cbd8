"""Play seeded matches, and check that they go as expected.

examples:
  sparring regress my.regress.toml --update        record the playthroughs
  sparring regress my.regress.toml --junit out.xml compare, and exit with 1 on a failure

a suite file:
  [[match]]
  name = "beats random"
  game = "fightingice"
  bots = ["my_bot.py:MyBot", "random"]
  games = 10
  playthrough = true
  min_win_rate = 0.8
  max_p99_frame_ms = 16.67
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from sparring.core.errors import EngineError, InputError, unknown
from sparring.tools.common import arguments
from sparring.tools.common.out_files import check_out
from sparring.tools.common.output import print_json, print_table, progress_bar

if TYPE_CHECKING:
    from sparring.core.regression.checks import Check, MatchReport


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("suites", nargs="+", type=Path, metavar="SUITE.toml")
    parser.add_argument("--update", action="store_true", help="record the playthroughs anew")
    arguments.add_list_argument(parser, "--only", "NAME", "play only these matches")
    arguments.add_out_argument(parser, "FILE", "write JUnit XML too", "--junit")
    arguments.add_workers_argument(parser)
    arguments.add_cluster_argument(parser)
    arguments.add_json_argument(parser)


def run(args: Namespace) -> int:
    """Check all the input, then play."""
    from sparring.core.regression.junit import is_junit, write_junit

    if args.junit and args.junit.suffix.lower() in {".toml", ".py"}:
        raise InputError(f"--junit would replace {args.junit}: name a file such as junit.xml.")
    if args.junit:
        check_out(args.junit, "report of sparring regress", is_junit, args.force)
    checks = _planned(args.suites, args.only)
    games = sum(check.event.total for suite in checks.values() for check in suite)
    with progress_bar("Playing", games) as advance:
        reports = {
            name: [_report_of(check, args, advance) for check in suite]
            for name, suite in checks.items()
        }
    if args.junit:
        write_junit(args.junit, reports)
    everything = [report for suite in reports.values() for report in suite]
    if args.json:
        print_json([{"suite": name, **asdict(each)} for name in reports for each in reports[name]])
    else:
        _print(everything)
    return 1 if any(report.failures for report in everything) else 0


def _planned(paths: list[Path], only: list[str]) -> dict[str, list["Check"]]:
    from sparring.core.regression.checks import Check
    from sparring.core.regression.suite import read_suite

    suites = {path: read_suite(path) for path in paths}
    names = {match.name for matches in suites.values() for match in matches}
    for name in only:
        if name not in names:
            raise unknown("match", name, names)
    return {
        str(path): [Check(match, path) for match in matches if match.name in (only or names)]
        for path, matches in suites.items()
    }


def _report_of(check: "Check", args: Namespace, advance: Callable[[int], None]) -> "MatchReport":
    from sparring.core.regression.checks import MatchReport

    cluster = arguments.cluster_of(args)
    try:
        return check.run(update=args.update, workers=args.workers, cluster=cluster, advance=advance)
    except EngineError as error:  # the other matches may still tell something
        return MatchReport(check.match.name, failures=[str(error)])


def _print(reports: list["MatchReport"]) -> None:
    rows = [
        (
            report.name,
            "FAILED" if report.failures else "recorded" if report.updated else "passed",
            *(report.wins, report.draws, report.losses),
            *(f"{report.think_ms.p99:.3f}", f"{report.think_ms.worst:.3f}"),
        )
        for report in reports
    ]
    headers = ["Match", "Result", "Won", "Drawn", "Lost", "ms: 99%", "worst"]
    print_table(headers, rows, text_columns=2)
    failed = [report for report in reports if report.failures]
    for report in failed:
        print(f"\nFAILED {report.name}", *report.failures, sep="\n")
    print(f"\n{len(reports) - len(failed)} passed, {len(failed)} failed.")
    if any(report.outdated for report in failed):
        print("If the games should go this way now, record them with --update.")
