"""A bot's own figures reach the summary and the report, however its games are played."""

import json
from contextlib import closing
from pathlib import Path

import pytest

from sparring.core import Bot, Fault, Outcome, Player, Seat
from sparring.core.event import plan_event
from sparring.core.match import Referee
from sparring.tools.cli import main

BOT = """
from sparring.core import Bot, Share

class Counter(Bot):
    def act(self, view):
        return view.legal_actions[0]

    def report_shares(self):
        return {{"[b]<i>book": Share({part}, 8)}}
"""
BOTS = ["a.py:Counter", "b.py:Counter"]


@pytest.fixture(autouse=True)
def _bots(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.py").write_text(BOT.format(part=1))
    Path("b.py").write_text(BOT.format(part=2))


def test_they_are_added_up_and_shown(capsys):
    flags = "--game reversi --games 2 --workers 1 --out run"
    command = ["tournament", "--bots", *BOTS, "random", *flags.split()]
    assert main(command) == 0
    printed, page = capsys.readouterr().out, Path("run/report.html").read_text(encoding="utf-8")
    assert "[b]<i>book" in printed
    assert "[b]&lt;i&gt;book" in page
    for text in printed, page:
        assert "4 of 32 (12.5%)" in text
    assert main([*command, "--json"]) == 0
    shares = json.loads(capsys.readouterr().out)["shares"]
    assert sorted(it["[b]<i>book"] for it in shares.values()) == [[4, 32], [8, 32]]


def test_they_come_back_from_a_bot_in_another_process():
    with closing(Referee(plan_event("reversi", BOTS))) as referee:
        result = referee.play(0)
    assert {result.p1_shares, result.p2_shares} == {'{"[b]<i>book":[1,8]}', '{"[b]<i>book":[2,8]}'}


@pytest.mark.parametrize(
    "shares", [None, {"a": 1}, {"a": (0.5, 1)}, {"a": (2, 1)}, {"a" * 30_000: (1, 2)}]
)
def test_nonsense_is_the_bots_fault(shares):
    class Odd(Bot):
        def act(self, view):
            return None

        def report_shares(self):
            return shares

    seat = Seat(0, "odd", Player(Odd), 0)
    seat.start(None)
    with pytest.raises(Fault):
        seat.finish(Outcome((0, 0), 0))
