"""Find out whether NEW is better than OLD, and stop as soon as that is known.

examples:
  sparring compare mcts:iterations=50 mcts:iterations=23
  sparring compare new.py:Bot old.py:Bot --game reversi --pool greedy novice --elo 0 10
  sparring compare new.py:Bot old.py:Bot --pool mcts --by hp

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
from sparring.core.stats.sprt import MAX_ELO, Sprt
from sparring.tools.common import arguments
from sparring.tools.common.output import print_json, progress_bar

if TYPE_CHECKING:
    from sparring.core.stats.comparison import Comparison
    from sparring.core.store import Store
    from sparring.core.tournaments.forfeits import Forfeits

MAX_GAMES = 20_000
MAX_POINTS_DRAWN = 500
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
    usage = "judge by games won, or by the lead in HP, or else in score (default: wins)"
    parser.add_argument("--by", default="wins", metavar="wins|hp", help=usage)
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
    from sparring.core.stats.comparison import Comparison, schedule_for, with_shared_seeds
    from sparring.core.store import write_store
    from sparring.core.store.games_csv import GAMES_CSV
    from sparring.core.tournaments.forfeits import stored_forfeits
    from sparring.tools.comparisons import warn_of_duplicates
    from sparring.tools.runs import REPORT, check_results_folder, new_results_folder

    test = Sprt(args.elo[0], args.elo[1], **arguments.given(args, _TEST_FLAGS))
    checked_workers(args.workers)
    pairs, games = schedule_for(len(args.pool), args.max_games)
    game, bots = args.game or arguments.DEFAULT_GAME, [args.new, args.old, *args.pool]
    event = plan_event(game, bots, pairs=pairs, games=games, **arguments.event_keywords(args))
    comparison = Comparison(with_shared_seeds(event), test, args.by)
    folder = args.out or new_results_folder()
    check_results_folder(folder)
    with write_store(folder, comparison.event, outputs=[GAMES_CSV, REPORT]) as store:
        _play(comparison, store, args)
        faults = stored_forfeits(store)
        figures = _figures(comparison, faults, folder)
        _write_report(comparison, store, figures)
    if not comparison.forfeited:
        warn_of_duplicates(comparison)
        for fault in faults:
            log.warning("After the games that the verdict rests on, %s", fault)
    if args.json:
        print_json(figures)
    else:
        _print(figures)
        print(f"\nResults: {folder}\nReport:  {folder / REPORT}")
    return 0 if comparison.verdict == "better" else 1


def _play(comparison: "Comparison", store: "Store", args: Namespace) -> None:
    from sparring.tools.comparisons import results_of

    games, total = results_of(store, args.workers, arguments.cluster_of(args)), store.event.total
    lower, upper = comparison.test.bounds
    try:
        with closing(games), progress_bar("Evidence", 100, relative=False) as show:
            for results in games:
                comparison.add(results)
                # The bar shows how near the test is to any of its ends, so it can move back.
                way = comparison.llr / lower, comparison.llr / upper, comparison.games / total
                show(100 if comparison.verdict else min(int(100 * max(way)), 99))
                if comparison.finished:
                    break
    except KeyboardInterrupt:
        log.info("To go on, run the same command with --out %s", store.path.parent)
        raise


def _figures(comparison: "Comparison", faults: list["Forfeits"], out: Path) -> dict[str, Any]:
    new, old, *pool = (entrant.label for entrant in comparison.event.entrants)
    return {
        "verdict": comparison.verdict,
        "new": new,
        "old": old,
        "pool": pool,
        "games": comparison.games,
        "duplicates": comparison.duplicates,
        "counts": comparison.counts,
        **comparison.gains(),
        "elo_bounds": comparison.test.logistic_elos(comparison.counts),
        "lead_bounds": None if comparison.forfeited else comparison.lead_bounds,
        "llr": comparison.llr,
        "llr_bounds": comparison.test.bounds,
        "test": asdict(comparison.test),
        "faults": faults if comparison.forfeited else [],
        "out": out,
    }


def _heading(figures: dict[str, Any]) -> str:
    through = f", through {', '.join(figures['pool'])}" if figures["pool"] else ""
    return f"{figures['new']} against {figures['old']}{through}"


def _lines(figures: dict[str, Any]) -> list[tuple[str, str]]:
    from sparring.tools.comparisons import gain_lines

    if figures["faults"]:
        return []
    llr = (
        "{llr:.2f}, to leave ({llr_bounds[0]:.2f}, {llr_bounds[1]:.2f}),"
        " for {test[model]} Elo [{test[elo0]:g}, {test[elo1]:g}]"
    )
    if figures["by"] == "hp":
        llr += ", which here is a lead of [{lead_bounds[0]:z.2f}, {lead_bounds[1]:z.2f}]"
    elif figures["test"]["model"] != "logistic":
        llr += ", which here is logistic Elo [{elo_bounds[0]:.1f}, {elo_bounds[1]:.1f}]"
    rest = {"LLR": llr, "Games": "{games:,}", "Counts": "{counts}, from worst for {new} to best"}
    return gain_lines(figures) + [(name, text.format(**figures)) for name, text in rest.items()]


def _print(figures: dict[str, Any]) -> None:
    from sparring.tools.comparisons import print_lines
    from sparring.tools.report.summary import print_faults

    print(f"{_heading(figures)}: {figures['verdict'] or 'no verdict'}\n")
    if faults := figures["faults"]:
        culprits = " and ".join(dict.fromkeys(fault.label for fault in faults))
        print(
            f"A forfeit says nothing about strength. Fix {culprits}, and compare again in a new"
            " results folder."
        )
        print_faults(faults)
    else:
        print_lines(_lines(figures))


def _write_report(comparison: "Comparison", store: "Store", figures: dict[str, Any]) -> None:
    from sparring.tools.comparisons import write_outputs
    from sparring.tools.report.axes import linear_axis

    llrs, bounds = comparison.llrs, comparison.test.bounds
    drawn = [*llrs[: -1 : len(llrs) // MAX_POINTS_DRAWN + 1], llrs[-1]]
    write_outputs(
        store,
        "comparison",
        heading=_heading(figures),
        verdict=comparison.verdict or "no verdict",
        lines=_lines(figures),
        llrs=[] if comparison.forfeited else drawn,
        bounds=bounds,
        x=linear_axis([0, comparison.games]),
        y=linear_axis([*bounds, *(llr for _, llr in drawn)]),
    )
