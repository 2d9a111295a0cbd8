"""All the figures of one finished league."""

import inspect
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sparring.core.contracts.bot import Share
from sparring.core.contracts.game import Game
from sparring.core.store import Store
from sparring.core.tournaments import Stage
from sparring.core.tournaments.forfeits import Forfeits, stored_forfeits
from sparring.core.tournaments.leagues import Placing, placings
from sparring.core.tournaments.shares import stored_shares
from sparring.core.tournaments.standings import Series, Standing, Tally, cross_table, standings


@dataclass(frozen=True)
class Duplicates:
    """The games of one pair that only repeated others."""

    labels: tuple[str, str]
    games: int


@dataclass(frozen=True)
class Summary:
    """What `sparring tournament --json` prints for a league."""

    name: str
    rule: str
    """How the league ranks, in words."""
    out: Path
    games: int
    budget_ms: float | None
    placings: list[Placing]
    standings: list[Standing]
    """The bots in the order of their placings, and then the opponents and baselines."""
    cross_table: dict[str, dict[str, Tally]]
    duplicates: list[Duplicates]
    faults: list[Forfeits]
    shares: dict[str, dict[str, Share]]
    """What the bots reported with `report_shares`, by label and then by name."""
    left_out: dict[str, str]
    """Why each broken submission, by label, could not enter."""
    withdrawn: list[str]
    """The bots that have left the event. Their games are kept, and count for nobody."""


def summarise(stage: Stage, store: Store, game: Game, played: Sequence[Series]) -> Summary:
    """The figures of a finished league. `played` is what `all_series` returned for its store."""
    lines = standings(store, played, game.budget_ms)
    ranked = [line for line in lines if line.label in stage.ranked]
    table = placings(stage.league.merits(store, game, ranked))
    order = {placing.label: place for place, placing in enumerate(table)}
    return Summary(
        name=stage.name,
        rule=(inspect.getdoc(stage.league) or "").partition("\n")[0],
        out=store.path.parent,
        games=sum(series.games for series in played),
        budget_ms=game.budget_ms,
        placings=table,
        standings=sorted(lines, key=lambda line: order.get(line.label, len(order))),
        cross_table=cross_table(played),
        duplicates=_duplicates(played),
        faults=stored_forfeits(store) if any(series.culprit for series in played) else [],
        shares=stored_shares(store),
        left_out=dict(stage.left_out),
        withdrawn=store.withdrawn(),
    )


def _duplicates(played: Sequence[Series]) -> list[Duplicates]:
    counts: Counter[tuple[str, str]] = Counter()
    for series in played:
        if series.duplicates:
            counts[min(series.p1, series.p2), max(series.p1, series.p2)] += series.duplicates
    return [Duplicates(*each) for each in counts.most_common()]
