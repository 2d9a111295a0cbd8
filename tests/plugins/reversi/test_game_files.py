from pathlib import Path

import pytest

from sparring.core import InputError
from sparring.core.event import Entrant, Event, Limits
from sparring.core.match import Referee
from sparring.core.store import write_store
from sparring.plugins.reversi.game_files import read_games
from sparring.plugins.reversi.rules import name_of
from sparring.tools.cli import main

WIPEOUT = "e6f4e3f6g5d6e7f5c5"
"""A shortest game: Black has all 13 discs."""


@pytest.fixture(autouse=True)
def _in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def replay(*words):
    return main(["replay", *map(str, words)])


def test_tournament_games_survive_a_round_trip(shared):
    """A move list has no scores, so those are counted again."""
    source = original = shared / "reversi/tournament-games-2020.csv"
    for target in "a.pgn", "b.txt", "c.pgn", "d.csv":
        assert replay("convert", source, "--out", target) == 0
        source = target
    assert Path("a.pgn").read_text() == Path("c.pgn").read_text()
    assert Path("a.pgn").read_text().count("[Result") == 880
    assert Path("d.csv").read_text() == original.read_text()


def test_stored_games_come_back_with_their_passes_names_and_size():
    entrants = tuple(Entrant(label, "random", own_code=False) for label in "ab")
    event = Event("reversi", {"size": 4}, entrants, ((0, 1),), 20, 0, Limits())
    results = [it._replace(p1='a "b" \\ ]') for it in map(Referee(event).play, range(20))]
    with write_store(Path("out"), event) as store:
        store.add(results)
    assert replay("convert", "out", "--out", "games.pgn") == 0
    games = list(read_games(Path("games.pgn")))
    assert [it.replay() for it in games] == [it.replay for it in results]
    assert {it.tags["Black"] for it in games} == {results[0].p1}
    assert any(len(game.moves) < result.steps for game, result in zip(games, results, strict=True))
    assert replay("verify", "games.pgn") == 0
    assert replay("view", "games.pgn", "--number", 19, "--out", "game.html") == 0
    assert replay("view", "games.pgn", "--number", 19, "--frame", 7, "--out", "ply.html") == 0
    assert Path("ply.html").read_bytes() != Path("game.html").read_bytes()
    assert replay("view", "games.pgn", "--frame", 200, "--out", "none.html") == 2
    assert replay("convert", "out", "--out", "games.pgn") == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.pgn", '[Result "64-0"]\n1. E6 F4\n2. E3 F6\n3. G5 D6\n4. E7 F5\n5. C5\n\n'),
        ("a.PGN", "1.e6! f4 {a1} 2.e3 (2.c3 (c4)) 2...f6 $1 ; b2\r\ng5 d6 e7 f5 c5 -- 13-0\r\n"),
        ("a.txt", f"# one\n{WIPEOUT.upper()}\r\n\r\n"),
        ("a.txt", "1. e6 f4, e3 f6 g5 d6 e7 f5 c5 pass 64-0\n"),
        ("a.csv", None),
    ],
)
def test_files_as_people_save_them(name, text):
    table = " White ;Name;MOVES;Black\r\n" + f';;;\r\n0;"a;b";{WIPEOUT};64\r\n' * 2
    Path(name).write_bytes((text * 2 if text else table).encode("utf-8-sig"))
    games = list(read_games(Path(name)))
    assert ["".join(map(name_of, it.moves)) for it in games] == [WIPEOUT] * 2
    assert not any(it.verify().difference for it in games)


@pytest.mark.parametrize(
    ("text", "difference"),
    [("f5d6\nf5a1", "game 1, move 2: a1 is not legal"), (f"{WIPEOUT} 40-24", "64-0, not 40-24")],
)
def test_a_wrong_game_is_found(capsys, text, difference):
    Path("a.txt").write_text(text)
    assert replay("verify", "a.txt") == 1
    assert difference in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.pgn", "1. e4 e5 2. Nf3", "'Nf3' is no move"),
        ("a.pgn", "f5 (d6", "never closed"),
        ("a.pgn", '[Size "10"] f5', "not 10"),
        ("a.pgn", '[FEN "8/8"] f5', "position of its own"),
        ("a.txt", "\n", "holds no games"),
        ("a.csv", "a,b\n1,2", "column `moves`"),
        ("a.wtb", "", "those end in"),
    ],
)
def test_other_files_are_refused_with_the_cause(name, text, message):
    Path(name).write_text(text)
    with pytest.raises(InputError, match=message):
        list(read_games(Path(name)))
