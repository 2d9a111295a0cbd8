"""Search a bot's options for the ones that do best, and confirm the gain on fresh seeds.

examples:
  sparring tune my_bot.py:MyBot --vary reach=80..300 caution=0..1 --against rules --trials 50
  sparring tune my_bot.py:MyBot --vary rate=0.01..10:log guard=low,high --against random rules

The exit code is 0 whether or not a gain is confirmed. It is 1 if a bot forfeits a game of the
untuned bot or of the confirmation, or if every trial fails.
"""

import logging
from argparse import ArgumentParser, Namespace

from sparring.core.errors import EngineError, require
from sparring.tools.common import arguments
from sparring.tools.common.output import print_json

log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument("bot", metavar="BOT", help="named as in a tournament")
    usage = "an option and its values: LOW..HIGH, LOW..HIGH:log or ONE,ANOTHER"
    arguments.add_list_argument(parser, "--vary", "NAME=VALUES", usage)
    arguments.add_list_argument(parser, "--against", "BOT", "the opponents")
    for flag, default, usage in (
        ("--trials", 50, "the settings to try"),
        ("--games", 40, "the most games of a trial against each opponent"),
        ("--confirm", 200, "the games of the winner, and of BOT, against each opponent"),
    ):
        usage = f"{usage} (default: {default})"
        parser.add_argument(flag, type=int, default=default, metavar="N", help=usage)
    usage = "judge by the lead in HP, or else in score; or by games won (default: hp)"
    parser.add_argument("--by", default="hp", metavar="hp|wins", help=usage)
    arguments.add_event_arguments(parser)


def run(args: Namespace) -> int:
    """Search, confirm and report."""
    require("tune", "optuna")
    from sparring.core.pool import checked_workers
    from sparring.tools.comparisons import print_lines
    from sparring.tools.report.summary import print_faults
    from sparring.tools.runs import REPORT, new_results_folder
    from sparring.tools.tuning.report import figures_of, lines_of, verdict_of, write_tuning_report
    from sparring.tools.tuning.search import Search, Tuning

    checked_workers(args.workers)
    tuning = Tuning(
        args.game or arguments.DEFAULT_GAME,
        *(args.bot, args.vary, args.against, args.trials, args.games, args.confirm, args.by),
        **arguments.event_keywords(args),
    )
    search = Search(tuning, args.workers, arguments.cluster_of(args))
    folder = args.out or new_results_folder()
    try:
        confirmation = search.run(folder)
    except KeyboardInterrupt:
        log.info("To go on, run the same command with --out %s", folder)
        raise
    untuned, *trials = search.history.trials
    if untuned.fault:
        raise EngineError(
            f"{args.bot} cannot be tuned while a bot forfeits. Mend it, and tune in a new results"
            f" folder.\n{untuned.fault}"
        )
    figures = figures_of(search, confirmation, folder)
    write_tuning_report(search, confirmation, figures)
    if args.json:
        print_json(figures)
    else:
        print(f"{verdict_of(figures)}\n")
        print_lines(lines_of(figures))
        print_faults(figures["faults"])
        print(f"\nResults: {folder}\nReport:  {folder / REPORT}")
    has_failed = any(it.fault for it in trials) and not any(it.scores for it in trials)
    return 1 if figures["faults"] or has_failed else 0
