"""`closeness` on fights whose rounds are known."""

import json

import pytest

from sparring.core import Round
from sparring.core.contracts.result import Result
from sparring.core.event import Entrant, Event, Limits
from sparring.core.store import write_store
from sparring.tools.cli import main

GAMES = [
    ("a", "b", "normal", [(10, 0), (0, 20)]),
    ("b", "a", "normal", [(0, 41), (7, 7)]),
    ("a", "b", "exit", [(400, 100)]),
]


def stored(folder, hp=400):
    entrants = tuple(Entrant(it, it, own_code=False) for it in "ab")
    event = Event("fightingice", {"hp": hp}, entrants, ((0, 1),), len(GAMES), 0, Limits())
    with write_store(folder, event) as store:
        for number, (p1, p2, ending, points) in enumerate(GAMES):
            rounds = tuple(Round(it, 100) for it in points)
            store.add([Result(number, p1, p2, 0, 0, 1, 0, 9, ending, "", "", 0, rounds, b"")])
    return str(folder)


@pytest.mark.parametrize(
    ("margin", "within", "gap"), [(0, [50, 75, 75], 71 / 4), (20, [25, 50, 75], 111 / 4)]
)
def test_figures(tmp_path, capsys, margin, within, gap):
    flags = ["--players", "a", "--margin", str(margin), "--json"]
    assert main(["closeness", stored(tmp_path), *flags]) == 0
    (line,) = json.loads(capsys.readouterr().out)
    assert (line["games"], line["forfeits"], line["rounds"]) == (2, 1, 4)
    assert [*line["closeness"].values()] == [50, *within, gap, 31 / 4]


def test_unlike_fights_are_not_pooled(tmp_path, capsys):
    assert main(["closeness", stored(tmp_path / "one"), stored(tmp_path / "two", hp=100)]) == 2
    assert "has fights of 100 HP" in capsys.readouterr().err
