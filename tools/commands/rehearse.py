"""Run an entry as the organisers will, and check it against their rules.

examples:
  sparring rehearse MctsAI.zip
  sparring rehearse mine.zip --engine 7.1 --opponent MctsAi23i --character NEZ --rounds 1
  sparring rehearse BlindAI.zip --generator Generative-Sound-AI
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from sparring.tools.common.arguments import add_json_argument, given
from sparring.tools.common.output import print_json
from sparring.tools.export.competition import HP, ROUNDS

if TYPE_CHECKING:
    from sparring.tools.rehearse.rehearsal import Rehearsal

MAX_FAILURES_SHOWN = 30


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("zip", type=Path, metavar="ZIP", help="an entry. It runs with your rights")
    parser.add_argument("--engine", metavar="VERSION", help="default: the one it was exported for")
    usage = "a jar in the engine's data/ai, or a path (default: the official baseline)"
    parser.add_argument("--opponent", metavar="NAME", help=usage)
    parser.add_argument("--character", metavar="C", help="default: ZEN, or GARNET on 7.1")
    parser.add_argument("--seat", type=int, choices=(1, 2), help="the entry's (default: 1)")
    parser.add_argument("--rounds", type=int, metavar="N", help=f"default: {ROUNDS}")
    parser.add_argument("--hp", type=int, metavar="HP", help=f"default: {HP}")
    usage = "characters for the engine to play (default: its own)"
    parser.add_argument("--data", type=Path, metavar="DIR", help=usage)
    usage = "a version or a path (default: the organisers' version if it is here, or else this one)"
    parser.add_argument("--python", metavar="PYTHON", help=usage)
    usage = "a folder of .wav files, official, or own (default: official, for a bot that listens)"
    parser.add_argument("--sounds", metavar="DIR", help=usage)
    usage = "play generated music in place of the sound set's"
    parser.add_argument("--music", type=int, metavar="SEED", help=usage)
    usage = "run this copy of the official sound generator in place of our mixer"
    parser.add_argument("--generator", type=Path, metavar="DIR", help=usage)
    usage = "use engine 4.5's own gateway, through which any user of this machine can run code"
    parser.add_argument("--no-token", dest="token", action="store_false", help=usage)
    add_json_argument(parser)


def run(args: Namespace) -> int:
    """Play one game, and report."""
    from sparring.tools.rehearse.rehearsal import RehearsalOptions, rehearse

    options = RehearsalOptions(**given(args, RehearsalOptions.__dataclass_fields__))
    report = rehearse(args.zip, options)
    if args.json:
        print_json(report)
    else:
        _print(report)
    return 0 if report.passed else 1


def _print(report: "Rehearsal") -> None:
    if report.output and report.exit_status != 0:
        print(f"The entry's output ends:\n{report.output}\n")
    game = f"{report.character} against {report.opponent}"
    print(f"Engine {report.engine}, {game}, on Python {report.python}.")
    if report.sound:
        print(f"Sound: {report.sound}.")
    if report.peak_memory_mb is not None:
        for name, figure in _figures(report).items():
            print(f"{name + ':':15}{figure}")
    if report.eligibility:
        print(report.eligibility)
    print("\nPASSED" if report.passed else "\nFAILED")
    for failure in report.failures[:MAX_FAILURES_SHOWN]:
        print(failure)
    if len(report.failures) > MAX_FAILURES_SHOWN:
        print(f"--json lists all {len(report.failures):,} failures.")


def _figures(report: "Rehearsal") -> dict[str, str]:
    hp = ", ".join(f"{mine} to {theirs}" for mine, theirs in report.hp)
    result = "won {} and lost {}, with HP {}".format(*report.rounds_won, hp)
    late, start = report.late_frames, report.startup_seconds
    startup = "no game began" if start is None else f"{start} s until the game began"
    if report.initialise_seconds is not None:
        startup += f", and {report.initialise_seconds} s to initialise"
    memory = f"{report.peak_memory_mb:,} MB"
    if report.peak_memory_with_engine_mb:
        memory += f", and {report.peak_memory_with_engine_mb:,} MB with the engine during the game"
    watched = "all code" if report.native_code_watched else "only Python code, without strace"
    return {
        "Result": result if report.hp else "no round was finished",
        "Late frames": "not reported" if late is None else f"{late:,} of {report.frames:,}",
        "Peak memory": memory,
        "Start-up": startup,
        "Outside files": f"{len(report.outside_files) or 'none'} (watched {watched})",
    }
