"""Yaguchi and Iima 2020: train each variant on 4x4 Reversi, and try it on their 121 opponents.

examples:
  sparring reproduce entertainer
  sparring reproduce entertainer --bot entertainer --size 8

With --bot, that bot plays the same opponents in real games, on any board.
"""

from argparse import ArgumentParser, Namespace

from sparring.core.errors import InputError, require
from sparring.core.event import Entrant, plan_event
from sparring.tools.common import arguments
from sparring.tools.common.out_files import check_figure
from sparring.tools.common.output import print_json, progress_bar

RUNS, MAX_RUNS = 20, 10_000
GAMES = 20
FIGURE = "figure-1.png"


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("--runs", type=int, metavar="N", help=f"of each variant (default: {RUNS})")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="default: 0")
    arguments.add_out_argument(parser, "DIR", "default: a new folder")
    arguments.add_json_argument(parser)
    trial = parser.add_argument_group("one bot's trial")
    trial.add_argument("--bot", metavar="BOT", help="as in a tournament")
    trial.add_argument("--size", type=int, metavar="4|6|8", help="default: 4")
    trial.add_argument(
        "--games", type=int, metavar="N", help=f"for each opponent (default: {GAMES})"
    )
    trial.add_argument("--workers", type=int, metavar="W", help="default: one for each core")


def run(args: Namespace) -> int:
    """The paper's experiment, or one bot's trial."""
    if args.bot and args.runs is not None:
        raise InputError("--runs is for the paper's learners. With --bot, give --games.")
    if not args.bot and (args.size not in {None, 4} or args.games is not None):
        raise InputError("The paper's experiment is on 4x4. --size and --games go with --bot.")
    (_try_bot if args.bot else _reproduce)(args)
    return 0


def _reproduce(args: Namespace) -> None:
    count = RUNS if args.runs is None else args.runs
    if not 2 <= count <= MAX_RUNS:
        raise InputError(f"The experiment takes 2 to {MAX_RUNS:,} runs, not {count}.")
    require("plots", "matplotlib")
    from sparring.tools.papers.entertainer.figure import draw_figure_1
    from sparring.tools.papers.entertainer.findings import EntertainerFindings
    from sparring.tools.papers.entertainer.paper import FIXED, LEARNERS, run_experiment
    from sparring.tools.runs import new_results_folder

    folder = args.out or new_results_folder()
    check_figure(folder / FIGURE, args.force)
    folder.mkdir(parents=True, exist_ok=True)
    with progress_bar("Runs", count * len(LEARNERS) + len(FIXED)) as advance:
        runs = run_experiment(count, args.seed, advance)
    findings = EntertainerFindings.of(runs)
    draw_figure_1(runs, folder / FIGURE)
    if args.json:
        print_json({**vars(findings), "figure": folder / FIGURE})
    else:
        findings.show()
        print(f"Figure: {folder / FIGURE}")


def _try_bot(args: Namespace) -> None:
    from sparring.bots.reversi.novice import PAPER_NOVICES
    from sparring.core.pool import checked_workers
    from sparring.tools.papers.entertainer.stored import closeness_in, print_closeness
    from sparring.tools.runs import new_results_folder, run_event

    checked_workers(args.workers)
    novices = [
        Entrant(f"novice {p1} {p2}", "novice", {"p1": p1, "p2": p2}) for p1, p2 in PAPER_NOVICES
    ]
    event = plan_event(
        "reversi",
        [args.bot, *novices],
        options={"size": 4 if args.size is None else args.size},
        pairs=[(0, 1 + place) for place in range(len(novices))],
        games=GAMES if args.games is None else args.games,
        seed=args.seed,
    )
    folder = args.out or new_results_folder()
    with run_event(event, folder, args.workers):
        lines = closeness_in([folder], [args.bot])
    if args.json:
        print_json(lines)
    else:
        print_closeness(lines)
        print(f"\nResults: {folder}")
