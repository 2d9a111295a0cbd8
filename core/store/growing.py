"""Moves stored games to the schedule of an event whose entrants have changed.

A game is decided by its two entrants and its repeat, so it only needs a new number. One that has
no place in the schedule goes to the table `withdrawn_games`, numbered from -1 down, together with
the event that it was played in. It comes back when both of its entrants do, unchanged.
"""

import sqlite3
from collections.abc import Collection, Sequence

import msgspec
from msgspec.structs import replace

from sparring.core.contracts.schedule import Event
from sparring.core.store.resuming import changed_bots, changed_settings, continued

_NUMBER = "scheduled(p1, p2, repeat)"
_HAS_ROOM = f"event = ? AND {_NUMBER} >= 0 AND {_NUMBER} NOT IN (SELECT number FROM games)"


def reschedule(
    connection: sqlite3.Connection, columns: Sequence[str], old: Event, new: Event
) -> Event:
    """Leave in `games` those that count in `new`. Return it, with the files that they read.

    `columns` are those of a game, without its number.
    """
    names = ", ".join(columns)
    labels = {it.label for it in old.entrants}
    kept = labels - changed_bots(old, new).keys()
    if kept != labels or _labelled_pairs(old) != _labelled_pairs(new):
        _define_numbers(connection, new, kept)
        _withdraw(connection, names, old)
        # In two steps, since a game's new number may be one that another still has.
        connection.execute(f"UPDATE games SET number = -1 - {_NUMBER}")
        connection.execute("UPDATE games SET number = -1 - number")
    new = continued(old, new, kept)
    for (key,) in connection.execute("SELECT id FROM earlier_events ORDER BY id DESC").fetchall():
        new = _restore(connection, names, key, new)
    connection.execute(
        "DELETE FROM earlier_events WHERE id NOT IN (SELECT event FROM withdrawn_games)"
    )
    return new


def _withdraw(connection: sqlite3.Connection, names: str, old: Event) -> None:
    text = msgspec.json.encode(replace(old, pairs=())).decode()
    key = connection.execute("INSERT INTO earlier_events (json) VALUES (?)", [text]).lastrowid
    (lowest,) = connection.execute("SELECT ifnull(min(number), 0) FROM withdrawn_games").fetchone()
    connection.execute(
        f"INSERT INTO withdrawn_games (number, event, {names})"
        f" SELECT ? - row_number() OVER (ORDER BY number), ?, {names}"
        f" FROM games WHERE {_NUMBER} < 0",
        [lowest, key],
    )
    connection.execute(f"DELETE FROM games WHERE {_NUMBER} < 0")


def _restore(connection: sqlite3.Connection, names: str, key: int, new: Event) -> Event:
    """Bring back the games of one earlier event that `new` would otherwise play again."""
    (text,) = connection.execute("SELECT json FROM earlier_events WHERE id = ?", [key]).fetchone()
    earlier = msgspec.json.decode(text, type=Event)
    if changed_settings(earlier, new):
        return new
    kept = {it.label for it in earlier.entrants} - changed_bots(earlier, new).keys()
    _define_numbers(connection, new, kept)
    query = f"SELECT number, p1, p2 FROM withdrawn_games WHERE {_HAS_ROOM}"
    games = connection.execute(query, [key]).fetchall()
    numbers = [(number,) for number, _, _ in games]
    connection.executemany(
        f"INSERT INTO games (number, {names})"
        f" SELECT {_NUMBER}, {names} FROM withdrawn_games WHERE number = ?",
        numbers,
    )
    connection.executemany("DELETE FROM withdrawn_games WHERE number = ?", numbers)
    return continued(earlier, new, {label for _, *pair in games for label in pair})


def _define_numbers(connection: sqlite3.Connection, event: Event, kept: Collection[str]) -> None:
    """Give SQL a game's number in this event, or -1 unless it has one and both bots are `kept`."""
    pairs = enumerate(_labelled_pairs(event))
    places = {pair: place for place, pair in pairs if all(label in kept for label in pair)}

    def scheduled(p1: str, p2: str, repeat: int) -> int:
        place = places.get((p1, p2), places.get((p2, p1)))
        return -1 if place is None or repeat >= event.games else repeat * len(event.pairs) + place

    connection.create_function("scheduled", 3, scheduled)


def _labelled_pairs(event: Event) -> list[tuple[str, str]]:
    return [(event.entrants[one].label, event.entrants[other].label) for one, other in event.pairs]
