"""Find out whether NEW is better than OLD, and stop as soon as that is known.

examples:
  sparring compare mcts:iterations=50 mcts:iterations=23
  sparring compare new.py:Bot old.py:Bot --game reversi --pool greedy novice --elo 0 10

The exit code is 0 for "better", and 1 for "not better" or "inconclusive". If any bot forfeits
a game, the comparison stops with no verdict, shows the fault, and exits with 1.
"""

import logging
from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sparring.core.event import plan_event
from sparring.core.stats.sprt import MAX_ELO, Sprt, estimate_elo
from sparring.tools.common import arguments
from sparring.tools.common.output import print_json, progress_bar

if TYPE_CHECKING:
    from sparring.core.stats.comparison import Comparison
    from sparring.core.store import Store
    from sparring.core.tournaments.forfeits import Forfeits

MAX_GAMES = 20_000
_TEST_FLAGS = {
    "model": ("|".join(MAX_ELO), "the kind of Elo"),
    "alpha": ("P", 'the chance of "better" at LOW'),
    "beta": ("P", 'the chance of "not better" at HIGH'),
}
log = logging.getLogger(__name__)


def configure(parser: ArgumentParser) -> None:
    """Declare the flags."""
    usual = Sprt()
    parser.add_argument("new", metavar="NEW", help="a bot, named as in a tournament")
    parser.add_argument("old", metavar="OLD", help="the bot that it should improve on")
    arguments.add_list_argument(parser, "--pool", "BOT", "both play these, not each other")
    elo = usual.elo0, usual.elo1
    usage = "a gain too small to want, and one not to miss (default: {} {})".format(*elo)
    parser.add_argument(
        "--elo", nargs=2, type=float, default=elo, metavar=("LOW", "HIGH"), help=usage
    )
    arguments.add_settings_arguments(parser, usual, _TEST_FLAGS)
    usage = f'then it is "inconclusive" (default: {MAX_GAMES})'
    parser.add_argument("--max-games", type=int, default=MAX_GAMES, metavar="N", help=usage)
    arguments.add_event_arguments(parser)


def run(args: Namespace) -> int:
    """Play until the test decides."""
    from sparring.core.pool import checked_workers
    from sparring.core.stats.comparison import Comparison, schedule_for
    from sparring.core.store import write_store
    from sparring.core.store.games_csv import GAMES_CSV, write_games_csv
    from sparring.core.tournaments.forfeits import stored_forfeits
    from sparring.tools.runs import check_results_folder, new_results_folder

    test = Sprt(args.elo[0], args.elo[1], **arguments.given(args, _TEST_FLAGS))
    checked_workers(args.workers)
    pairs, games = schedule_for(len(args.pool), args.max_games)
    game, bots = args.game or arguments.DEFAULT_GAME, [args.new, args.old, *args.pool]
    event = plan_event(game, bots, pairs=pairs, games=games, **arguments.event_keywords(args))
    comparison = Comparison(event, test)
    folder = args.out or new_results_folder()
    check_results_folder(folder)
    with write_store(folder, event, outputs=[GAMES_CSV]) as store:
        comparison.add(store.results())
        if not comparison.finished:
            _play_on(comparison, store, args)
        write_games_csv(store, store.path.parent / GAMES_CSV)
        faults = stored_forfeits(store)
    if not comparison.forfeited:
        _warn(comparison, faults)
    figures = _figures(comparison, faults, store.path.parent)
    (print_json if args.json else _print)(figures)
    return 0 if comparison.verdict == "better" else 1


def _warn(comparison: "Comparison", faults: list["Forfeits"]) -> None:
    """Name the games that were played but are no part of the verdict."""
    if alike := [matchup.opponent for matchup in comparison.matchups if matchup.held]:
        log.warning(
            f"Against {' and '.join(alike)}, every pair of games was the same: the bots are"
            f" deterministic. {comparison.duplicates} duplicate games do not count."
            " Try a --pool of bots that vary, such as random."
        )
    for fault in faults:
        log.warning("After the games that the verdict rests on, %s", fault)


def _play_on(comparison: "Comparison", store: "Store", args: Namespace) -> None:
    from sparring.core.runner import play
    from sparring.tools.runs import BOT_LOG

    event, folder, cluster = store.event, store.path.parent, arguments.cluster_of(args)
    left, log_file = store.missing(), folder / BOT_LOG
    games = play(event, left, workers=args.workers, log_file=log_file, cluster=cluster)
    lower, upper = comparison.test.bounds
    try:
        with closing(games), progress_bar("Evidence", 100, relative=False) as show:
            for results in games:
                store.add(results)
                comparison.add(results)
                # The bar shows how near the test is to any of its ends, so it can move back.
                way = comparison.llr / lower, comparison.llr / upper, comparison.games / event.total
                show(100 if comparison.verdict else min(int(100 * max(way)), 99))
                if comparison.finished:
                    break
    except KeyboardInterrupt:
        log.info("To go on, run the same command with --out %s", folder)
        raise


def _figures(comparison: "Comparison", faults: list["Forfeits"], out: Path) -> dict[str, Any]:
    new, old, *pool = (entrant.label for entrant in comparison.event.entrants)
    elo, margin = (None, None) if comparison.forfeited else estimate_elo(comparison.counts)
    return {
        "verdict": comparison.verdict,
        "new": new,
        "old": old,
        "pool": pool,
        "games": comparison.games,
        "duplicates": comparison.duplicates,
        "counts": comparison.counts,
        "elo": elo,
        "elo_margin": margin,
        "elo_bounds": comparison.test.logistic_elos(comparison.counts),
        "llr": comparison.llr,
        "llr_bounds": comparison.test.bounds,
        "test": asdict(comparison.test),
        "faults": faults if comparison.forfeited else [],
        "out": out,
    }


_REPORT = """\
{new} against {old}{through}: {verdict}

Elo     {elo:+.1f} ± {elo_margin:.1f} (95%)
LLR     {llr:.2f}, to leave ({llr_bounds[0]:.2f}, {llr_bounds[1]:.2f}), \
for {test[model]} Elo [{test[elo0]:g}, {test[elo1]:g}]{converted}
Games   {games:,}
Counts  {counts}, from worst for {new} to best"""
_CONVERTED = ", which here is logistic Elo [{:.1f}, {:.1f}]"
_NO_VERDICT = """\
{new} against {old}{through}: no verdict

A forfeit says nothing about strength. Fix {culprits}, and compare again in a new results folder."""


def _print(figures: dict[str, Any]) -> None:
    from sparring.tools.report.summary import print_faults

    through = f", through {', '.join(figures['pool'])}" if figures["pool"] else ""
    if faults := figures["faults"]:
        culprits = " and ".join(dict.fromkeys(fault.label for fault in faults))
        print(_NO_VERDICT.format(**figures, through=through, culprits=culprits))
        print_faults(faults)
    else:
        is_logistic = figures["test"]["model"] == "logistic"
        converted = "" if is_logistic else _CONVERTED.format(*figures["elo_bounds"])
        print(_REPORT.format(**figures, through=through, converted=converted))
    print(f"\nResults: {figures['out']}")
