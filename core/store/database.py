"""The results database: one SQLite file that holds an event and its finished games."""

import logging
import shlex
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import product
from pathlib import Path
from sqlite3 import SQLITE_DENY, SQLITE_TRANSACTION
from typing import Any

import filelock
import msgspec

from sparring.core.contracts.bot import Round
from sparring.core.contracts.notes import join_notes, split_notes
from sparring.core.contracts.result import Result
from sparring.core.contracts.schedule import Event
from sparring.core.errors import InputError
from sparring.core.files.versions import FileFormat
from sparring.core.store.growing import reschedule
from sparring.core.store.resuming import changed_bots, changes_between, continued, with_files_read


def _add_shares(connection: sqlite3.Connection) -> sqlite3.Connection:
    for column in "p1_shares", "p2_shares":
        connection.execute(f"ALTER TABLE games ADD COLUMN {column} DEFAULT ''")
    return connection


def _add_withdrawn_games(connection: sqlite3.Connection) -> sqlite3.Connection:
    """Add a table with the columns of `games`, and one for the events that its rows come from."""
    _, *columns = (name for _, name, *_ in connection.execute("PRAGMA table_info(games)"))
    own = "number INTEGER PRIMARY KEY, event"
    connection.execute(f"CREATE TABLE withdrawn_games ({own}, {', '.join(columns)})")
    connection.execute("CREATE TABLE earlier_events (id INTEGER PRIMARY KEY, json TEXT NOT NULL)")
    return connection


def _add_clock_times(connection: sqlite3.Connection) -> sqlite3.Connection:
    for table, column in product(("games", "withdrawn_games"), ("started", "ended")):
        connection.execute(f"ALTER TABLE {table} ADD COLUMN {column} DEFAULT ''")
    return connection


DATABASE = "results.sqlite"
FORMAT = FileFormat(
    "results database", 4, {2: _add_shares, 3: _add_withdrawn_games, 4: _add_clock_times}
)
"""A migration gets the connection and returns it. It runs in a transaction that it cannot end.

A new column goes into both `games` and `withdrawn_games`.
"""
APPLICATION_ID = int.from_bytes(b"SPAR")

_COLUMNS = Result._fields[: Result._fields.index("files")]
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT.version};
CREATE TABLE event (json TEXT NOT NULL);
CREATE TABLE games (number INTEGER PRIMARY KEY, {", ".join(_COLUMNS[1:])});
"""
_INSERT = f"INSERT INTO games ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
_ROUNDS = Result._fields.index("rounds")
decode_rounds = msgspec.json.Decoder(tuple[Round, ...]).decode
log = logging.getLogger(__name__)


class Store:
    """An open results database. Get one from `read_store` or `write_store`."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self.path = path
        self._connection = connection
        self.event = msgspec.json.decode(self._value("SELECT json FROM event"), type=Event)

    def __len__(self) -> int:
        return int(self._value("SELECT count(*) FROM games"))

    def query(self, sql: str, *parameters: object) -> Iterator[tuple[Any, ...]]:
        """Rows of any query. The table `games` has each field of Result before `files`."""
        return self._connection.execute(sql, parameters)

    def results(self, where: str = "1", *parameters: object) -> Iterator[Result]:
        """The games that meet an SQL condition, in schedule order."""
        return self._results_in("games", where, *parameters)

    def result(self, number: int) -> Result:
        """The game with this number, below 0 if withdrawn. Raises InputError if there is none."""
        table = "games" if number >= 0 else "withdrawn_games"
        for result in self._results_in(table, "number = ?", number):
            return result
        raise InputError(f"{self.path} has no game {number}: it holds {len(self):,}, from 0.")

    def missing(self) -> Iterator[int]:
        """The numbers of the scheduled games that are not stored yet."""
        stored = bytearray(self.event.total)
        for (number,) in self.query("SELECT number FROM games WHERE number < ?", len(stored)):
            stored[number] = True
        return (number for number, done in enumerate(stored) if not done)

    def withdrawn(self) -> list[str]:
        """The labels of the bots that have left the event, and whose games are kept."""
        rows = self.query("SELECT p1 FROM withdrawn_games UNION SELECT p2 FROM withdrawn_games")
        return sorted({label for (label,) in rows} - {it.label for it in self.event.entrants})

    def add(self, results: Iterable[Result]) -> None:
        """Store games in one transaction."""
        results = list(results)
        event = with_files_read(self.event, results)
        with self._connection:
            self._connection.executemany(_INSERT, map(_row_of, results))
            if event is not self.event:
                self._connection.execute("UPDATE event SET json = ?", [_json(event)])
        self.event = event

    def continue_as(self, event: Event, grow: bool = False, replace: Collection[str] = ()) -> None:
        """Resume with an event that may differ from the stored one in its number of games.

        If it may `grow`, bots may also join and leave, and those in `replace` may be new versions.
        The stored games are then numbered as if the event had always had these entrants.
        """
        old, changed = self.event, changed_bots(self.event, event)
        changes = changes_between(old, event, grow)
        repeats = (self._value("SELECT max(number) FROM games") or 0) // len(old.pairs) + 1
        if not changes and repeats > event.games:
            changes = [f"--games must be at least {repeats} to keep them all"]
        if changes or (changed and not grow):
            raise InputError(
                f"{self.path.parent} holds another event's results:"
                f" {'; '.join([*changed.values(), *changes])}."
                " Choose a new --out folder, or run the same event to resume it."
            )
        if unasked := {label: how for label, how in changed.items() if label not in replace}:
            raise InputError(
                f"{self.path.parent} holds games of another version: {'; '.join(unasked.values())}."
                " Restore it, or play the new version in its place with"
                f" --replace {shlex.join(unasked)}"
            )
        with self._connection:
            if grow:
                event = reschedule(self._connection, _COLUMNS[1:], old, event)
            else:
                event = continued(old, event, [it.label for it in event.entrants])
            self._connection.execute("UPDATE event SET json = ?", [_json(event)])
        self.event = event
        _announce_entrants(old, event, changed)

    def _results_in(self, table: str, where: str, *parameters: object) -> Iterator[Result]:
        sql = f"SELECT {', '.join(_COLUMNS)} FROM {table} WHERE {where} ORDER BY number"
        for row in self.query(sql, *parameters):
            rounds, replay, repeatable, *rest = row[_ROUNDS:]
            replay, notes = split_notes(replay)
            decoded = decode_rounds(rounds), replay, bool(repeatable)
            yield Result._make((*row[:_ROUNDS], *decoded, *rest, (), notes))

    def _value(self, sql: str) -> Any:
        return next(self.query(sql))[0]


def is_store(path: Path) -> bool:
    """Whether a path could hold results: it is a folder or an SQLite file."""
    if path.is_dir():
        return True
    with path.open("rb") as file:
        return file.read(6) == b"SQLite"


@contextmanager
def read_store(path: Path) -> Iterator[Store]:
    """Open a results folder, or its database, for reading. The file is never migrated."""
    file = path / DATABASE if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"There are no results at {file}.")
    uri = f"{file.resolve().as_uri()}?mode=rw"  # SQLite falls back to read-only by itself
    with _explained(file), ExitStack() as stack:
        connection = stack.enter_context(closing(sqlite3.connect(uri, uri=True)))
        if _version_of(connection, file) < FORMAT.version:
            copy = stack.enter_context(closing(sqlite3.connect("")))  # SQLite's temporary file
            connection.backup(copy)
            connection = _migrated(copy, file)
        connection.execute("PRAGMA query_only = ON")
        yield Store(connection, file)


@contextmanager
def write_store(
    folder: Path,
    event: Event,
    outputs: Sequence[str] = (),
    grow: bool = False,
    replace: Collection[str] = (),
) -> Iterator[Store]:
    """Start or resume an event in a folder, as its only runner.

    `outputs` are the names of other files that will be written there. `grow` and `replace` are as
    in `Store.continue_as`.
    """
    file = folder / DATABASE
    if folder.is_file():
        raise InputError(f"{folder} is a file: --out takes a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(
            f"Another run is writing to {folder}: wait, or use another --out."
        ) from None
    for name in outputs:
        if (folder / name).exists() and not file.exists():
            lock.lock.release()
            raise InputError(f"{folder / name} exists already: choose a new --out folder.")
    with lock, _explained(file), closing(sqlite3.connect(file, timeout=60)) as connection:
        if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            connection.executescript(_SCHEMA)
            _add_withdrawn_games(connection)
            connection.execute("INSERT INTO event VALUES (?)", [_json(event)])
            connection.commit()
        store = Store(_migrated(connection, file), file)
        # This commits the migrations, so a refused event changes nothing.
        store.continue_as(event, grow, replace)
        # WAL would need memory shared through a file, which a network file system cannot give.
        connection.execute("PRAGMA journal_mode = TRUNCATE")
        connection.execute("PRAGMA synchronous = NORMAL")
        try:
            yield store
        finally:
            with suppress(sqlite3.OperationalError):  # someone is reading it
                connection.execute("PRAGMA busy_timeout = 0")
                connection.execute("PRAGMA journal_mode = DELETE")  # which removes the journal


def _announce_entrants(old: Event, new: Event, changed: Collection[str]) -> None:
    before, now = ({entrant.label for entrant in it.entrants} for it in (old, new))
    for news, labels in (
        ("Joining", now - before),
        ("Withdrawn", before - now),
        ("Replaced", changed),
    ):
        if labels:
            log.info("%s: %s", news, ", ".join(sorted(labels)))


def _version_of(connection: sqlite3.Connection, file: Path) -> int:
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError(f"{file} is not a results database of sparring.")
    return FORMAT.check(connection.execute("PRAGMA user_version").fetchone()[0], file)


def _migrated(connection: sqlite3.Connection, file: Path) -> sqlite3.Connection:
    """Apply the migrations in one transaction, which is left open for the caller to commit."""
    connection.execute("BEGIN")
    # A migration that commits, as `executescript` does, could leave the file half converted.
    connection.set_authorizer(lambda action, *_: SQLITE_DENY if action == SQLITE_TRANSACTION else 0)
    FORMAT.migrate(connection, _version_of(connection, file), file)
    connection.set_authorizer(None)
    connection.execute(f"PRAGMA user_version = {FORMAT.version}")
    return connection


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        full = error.sqlite_errorcode & 0xFF in {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}
        advice = " If the disk is full, make room and run the same command again." * full
        raise InputError(f"{file}: {error}.{advice} No stored game is lost.") from None
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise InputError(f"{file} is damaged, or no results database: {error}.") from None


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _row_of(result: Result) -> tuple[object, ...]:
    encoded = _json(result.rounds), join_notes(result.replay, result.notes)
    return (*result[:_ROUNDS], *encoded, *result[_ROUNDS + 2 : len(_COLUMNS)])
