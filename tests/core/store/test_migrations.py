"""Made-up migrations of the results database, through the real store."""

import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from sparring.core import InputError
from sparring.core.contracts.result import Result
from sparring.core.event import Entrant, Event, Limits
from sparring.core.store import FileFormat, database, read_store, write_store

EVENT = Event(
    "tally",
    {},
    (Entrant("a", "a", own_code=False), Entrant("b", "b", own_code=False)),
    ((0, 1),),
    3,
    0,
    Limits(),
)
GAMES = [Result(n, "a", "b", n, 7, 1, 0, 10 + n, "normal", "", "", n, (), b"x") for n in range(3)]
MIGRATED = [game._replace(steps=2 * game.steps) for game in GAMES[:2]]


def add_column(connection):
    """It comes last in the table, and `seed` moves behind it."""
    connection.execute("ALTER TABLE games RENAME COLUMN seed TO old_seed")
    connection.execute("ALTER TABLE games ADD COLUMN seed")
    connection.execute("UPDATE games SET seed = old_seed, old_seed = NULL")
    return connection


def double_steps(connection):
    connection.execute("UPDATE games SET steps = 2 * steps")
    return connection


def fail(connection):
    connection.execute("DELETE FROM games")
    connection.execute("SELECT nothing_of_the_kind FROM games")


def commit_and_fail(connection):
    connection.executescript("DELETE FROM games; SELECT nothing_of_the_kind FROM games")


@pytest.fixture
def file(tmp_path, monkeypatch):
    """A database of version 1, now that version 3 is current."""
    with write_store(tmp_path, EVENT) as store:
        store.add(GAMES[:2])
        store.query("PRAGMA user_version = 1")
    monkeypatch.setattr(
        database, "FORMAT", FileFormat("results", 3, {2: add_column, 3: double_steps})
    )
    return store.path


@pytest.mark.parametrize("read_only", [False, True])
def test_reading_migrates_a_copy(file, read_only):
    before = file.read_bytes()
    if read_only:
        file.chmod(0o444)
        file.parent.chmod(0o555)
    try:
        with read_store(file.parent) as store:
            assert (store.event, list(store.results())) == (EVENT, MIGRATED)
    finally:
        file.parent.chmod(0o755)
    assert file.read_bytes() == before


def test_writing_migrates_the_file_once(file):
    with write_store(file.parent, EVENT) as store:
        store.add(GAMES[2:])
    for opened in write_store(file.parent, EVENT), read_store(file):
        with opened as store:
            assert list(store.results()) == [*MIGRATED, GAMES[2]]
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (3,)


def test_a_refused_event_leaves_the_file_for_the_release_that_wrote_it(file):
    before = file.read_bytes()
    with (
        pytest.raises(InputError, match="seed changed"),
        write_store(file.parent, replace(EVENT, seed=1)),
    ):
        pass
    assert file.read_bytes() == before


@pytest.mark.parametrize("migration", [fail, commit_and_fail])
def test_a_failed_migration_loses_nothing(file, monkeypatch, migration):
    before = file.read_bytes()
    monkeypatch.setattr(database, "FORMAT", FileFormat("results", 3, {2: add_column, 3: migration}))
    for opened in write_store(file.parent, EVENT), read_store(file):
        with pytest.raises(InputError, match=r"results\.sqlite"), opened:
            pass
        assert file.read_bytes() == before
