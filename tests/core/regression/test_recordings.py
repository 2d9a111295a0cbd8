import lzma
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.core import Game, InputError, Outcome
from sparring.core.contracts.result import result_of
from sparring.core.contracts.schedule import Entrant, Fixture
from sparring.core.regression import recordings
from sparring.core.regression.recordings import first_difference, playthrough_of, read_recording
from sparring.core.regression.suite import recording_path

GAMES = ["== game 0: a against b", "one", "two", "== game 1: b against a", "three", "hp=10"]


def test_a_difference_is_shown_with_its_own_games_steps():
    assert first_difference(GAMES, GAMES) is None
    assert first_difference(GAMES, [*GAMES[:-1], "hp=15"]).splitlines() == [
        "First difference in game 1: b against a",
        "          three",
        "recorded  hp=10",
        "played    hp=15",
        "              ^",
    ]
    for one, other in (GAMES, GAMES[:3]), (GAMES[:3], GAMES), ([], GAMES):
        assert "not those that were recorded" in first_difference(one, other)


def test_a_game_without_playthroughs_is_held_to_its_replays():
    class Terse(Game):
        play = None

    fixture = Fixture(0, (Entrant("a", "a"), Entrant("b", "b")), 0, 0)
    one, other = (
        list(playthrough_of(Terse(), result_of(fixture, Outcome((1, 0), 5, replay), 1)))
        for replay in (b"x", b"y")
    )
    assert "recorded  replay " in first_difference(one, other)


def test_recordings_that_cannot_be_read(tmp_path, monkeypatch):
    path = tmp_path / "a.txt.xz"
    recordings.write_recording(path, GAMES)
    assert read_recording(path) == GAMES
    for damaged in path.read_bytes()[:-9], b"", b"text", lzma.compress(b"other\n"):
        path.write_bytes(damaged)
        assert read_recording(path) is None
    path.write_bytes(lzma.compress(b"sparring playthrough 2\n"))
    with pytest.raises(InputError, match="upgrade sparring"):
        read_recording(path)
    monkeypatch.setattr(recordings, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        read_recording(path)


@given(st.sets(st.text("aA./\\ -<é", max_size=4), min_size=2))
def test_any_name_gets_a_file_of_its_own_in_the_folder(names):
    paths = [recording_path(Path("s.toml"), name) for name in names]
    assert {path.parent for path in paths} == {Path("recordings/s").absolute()}
    assert len({path.name.lower() for path in paths}) == len(names)
