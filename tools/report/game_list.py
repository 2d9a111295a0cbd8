"""The list of an event's games, which a page filters."""

from collections.abc import Collection
from dataclasses import dataclass

from sparring.core.store import Store
from sparring.tools.report.embedded_replays import pack

_COLUMNS = "number", "p1", "p2", "p1_score", "p2_score", "steps", "ending"


@dataclass(frozen=True)
class GameList:
    """Games, packed for games.js."""

    labels: list[str]
    faults: list[str]
    """The kinds of fault that ended any of them."""
    packed: str
    """A list for each column, in which a bot is its place in `labels`."""
    listed: int
    total: int


def list_games(store: Store, limit: int | None = None, also: Collection[int] = ()) -> GameList:
    """All games, or those with numbers below `limit` or in `also`."""
    labels = sorted(entrant.label for entrant in store.event.entrants)
    places = {label: place for place, label in enumerate(labels)}
    where = f"WHERE number < {limit} OR number IN ({', '.join(map(str, also))})" if limit else ""
    rows = list(store.query(f"SELECT {', '.join(_COLUMNS)} FROM games {where} ORDER BY number"))
    columns = {name: [row[index] for row in rows] for index, name in enumerate(_COLUMNS)}
    for seat in "p1", "p2":
        columns[seat] = [places[label] for label in columns[seat]]
    faults = sorted(set(columns["ending"]) - {"normal"})
    return GameList(labels, faults, pack(columns), len(rows), len(store))
