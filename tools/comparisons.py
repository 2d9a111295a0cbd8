"""Playing and describing a comparison, for `compare` and for the confirmation that ends `tune`."""

import logging
from collections.abc import Generator, Iterable, Sequence
from typing import Any

from sparring.core.contracts.result import Result
from sparring.core.pool.cluster import Cluster
from sparring.core.pool.pins import Pins
from sparring.core.registry import installed
from sparring.core.runner import play
from sparring.core.stats.comparison import OLD, Comparison
from sparring.core.store import Store
from sparring.core.store.games_csv import GAMES_CSV, write_games_csv
from sparring.core.tournaments import DEFAULT_FORMAT, Stage, find_league
from sparring.core.tournaments.standings import all_series
from sparring.core.tournaments.summaries import summarise
from sparring.tools.report.pages import write_report
from sparring.tools.runs import BOT_LOG, REPORT

log = logging.getLogger(__name__)


def results_of(
    store: Store, workers: int | None, cluster: Cluster | None, pins: Pins | None = None
) -> Generator[Iterable[Result], None, None]:
    """Yield the stored games, and then play and store the rest, until the generator is closed."""
    yield store.results()
    left, log_file = store.missing(), store.path.parent / BOT_LOG
    games = play(store.event, left, workers=workers, log_file=log_file, cluster=cluster, pins=pins)
    try:
        for results in games:
            store.add(results)
            yield results
    finally:
        games.close()


def warn_of_duplicates(comparison: Comparison) -> None:
    """Name the opponents whose games were played but are no part of the verdict."""
    if alike := [matchup.opponent for matchup in comparison.matchups if matchup.held]:
        log.warning(
            f"Against {' and '.join(alike)}, every pair of games was the same: the bots are"
            f" deterministic. {comparison.duplicates} duplicate games do not count."
            " Try a pool of bots that vary, such as random."
        )


def gain_lines(figures: dict[str, Any], confidence: float = 0.95) -> list[tuple[str, str]]:
    """The gain in Elo and in points, each with its name. The one that decides comes first."""
    lines = [
        ("Elo", "{elo:+z.1f} ± {elo_margin:.1f} ({0:.0%})"),
        ("Lead", "{lead:+z.2f} ± {lead_margin:.2f} {lead_unit} ({0:.0%})"),
    ]
    order = 1 if figures["by"] == "wins" else -1
    return [(name, text.format(confidence, **figures)) for name, text in lines[::order]]


def print_lines(lines: Sequence[tuple[str, str]]) -> None:
    """Print figures beside their names."""
    print("\n".join(f"{name:8}{text}" for name, text in lines))


def write_outputs(store: Store, template: str, **values: Any) -> None:
    """Write games.csv, and a report that `template` begins and the league's usual figures end."""
    event, folder = store.event, store.path.parent
    write_games_csv(store, folder / GAMES_CSV)
    league = find_league(DEFAULT_FORMAT, event.game, installed())
    versions = frozenset(entrant.label for entrant in event.entrants[: OLD + 1])
    game, played = installed().game(event.game, event.settings), all_series(store)
    summary = summarise(Stage("comparison", league, event, versions), store, game, played)
    write_report(folder / REPORT, summary, store, game, played, template, **values)
