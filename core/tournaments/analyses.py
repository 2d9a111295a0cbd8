"""The analysis of one bot's stored games: what holds for any game, and what its game adds."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from itertools import islice
from typing import Any

from sparring.core.contracts.analysis import Analysis, Appearance, Breakdown, Weakness
from sparring.core.contracts.game import Game
from sparring.core.contracts.result import Result
from sparring.core.errors import unknown
from sparring.core.store import Store


def games_of(store: Store, label: str, where: str = "1") -> Iterator[Result]:
    """A bot's games that meet an SQL condition, in which `?1` is its label."""
    labels = [entrant.label for entrant in store.event.entrants]
    if label not in labels:
        raise unknown("bot", label, labels)
    return store.results(f"?1 IN (p1, p2) AND ({where})", label)


def analyse_bot(
    store: Store, game: Game, label: str, limit: int, watchable: Container[int] | None = None
) -> tuple[int, Analysis]:
    """The number of games analysed, which are the first `limit`, and their analysis.

    Examples are taken from the `watchable` games, by default from all.
    """
    records: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    forfeits: dict[str, list[int]] = defaultdict(list)

    def appearances() -> Iterator[Appearance]:
        for result in islice(games_of(store, label), limit):
            seat = int(result.p2 == label)
            own, other = (result.p1_score, result.p2_score)[:: -1 if seat else 1]
            outcome = "won" if own > other else "lost" if own < other else "drawn"
            opponent = result.p1 if seat else result.p2
            records[opponent, f"P{seat + 1}"].update({outcome: 1, "score": own, "conceded": other})
            if result.culprit == label:
                forfeits[result.ending].append(result.number)
            if result.replay:
                shown = watchable is None or result.number in watchable
                yield Appearance(result.number, seat, result.replay, shown)

    played = appearances()
    found = game.analyse(played)
    for _ in played:  # the game need not have read them all
        pass
    findings = [_forfeited(*each) for each in forfeits.items()]
    findings += sorted(found.findings, key=lambda it: -it.cost)
    rows: list[dict[str, Any]] = [
        {"opponent": opponent, "seat": seat}
        | {name: counts[name] for name in ("won", "drawn", "lost", "score", "conceded")}
        for (opponent, seat), counts in sorted(records.items())
    ]
    games = sum(row["won"] + row["drawn"] + row["lost"] for row in rows)
    tables = [Breakdown("opponents", "Its games", rows), *found.tables]
    return games, Analysis(found.unit, findings, [table for table in tables if table.rows])


def _forfeited(ending: str, numbers: list[int]) -> Weakness:
    text = (
        f"It forfeited {len(numbers):,} of the games ({ending}). To see why, run sparring debug"
        f" with --number {numbers[0]}."
    )
    return Weakness(f"forfeit {ending}", text, math.inf)
