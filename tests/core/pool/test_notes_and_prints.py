"""Notes and printed lines carry their bot and step, whichever process the bot plays in."""

import copy
from contextlib import closing

import pytest

from sparring.core import Bot, Player, Seat
from sparring.core.contracts.seat import MAX_NOTE, MAX_NOTES
from sparring.core.event import Entrant, plan_event
from sparring.core.pool.host import HostProcesses, Job
from sparring.core.pool.supervisor import Supervisor
from sparring.core.store import read_store, write_store

TALKER = """
from sparring.core import Bot

class Talker(Bot):
    def act(self, view):
        print("discs", end=" ")
        print(sum(view.scores), "\\nagain")
        self.note(sum(view.scores))
        return view.legal_actions[0]
"""


@pytest.mark.parametrize("way", ["together", "mirrored", "apart"])
def test_they_are_the_same_in_every_way_of_playing(tmp_path, way):
    (tmp_path / "talker.py").write_text(TALKER)
    bots = [Entrant(label, f"{tmp_path}/talker.py:Talker") for label in "ab"]
    event = plan_event("reversi", [bots[0], "random"] if way == "together" else bots)
    job = Job(event, log_file=tmp_path / "log")
    if way == "apart":
        with closing(HostProcesses(job)) as hosts:
            (result,) = hosts.get(None).stream("play_apart", [1], True)
    else:
        with closing(Supervisor(job)) as supervisor:
            (result,) = supervisor.play([1])
    own = [(it.time.step, it.text) for it in result.notes if it.seat == 1]
    assert own[:3] == [(2, "5"), (4, "7"), (6, "9")]
    assert len(result.notes) == (len(own) if way == "together" else result.steps)
    lines = [it for it in (tmp_path / "log").read_text().splitlines() if not it.startswith("[b, ")]
    assert lines[:2] == ["[a, game 1, ply 2] discs 5 ", "[a, game 1, ply 2] again"]
    assert len(lines) == 2 * len(own)
    with write_store(tmp_path / "out", event) as store:
        store.add([result])
    with read_store(tmp_path / "out") as store:
        assert store.result(1) == result._replace(files=())


class Chatty(Bot):
    def act(self, view):
        self.note(view)
        return copy.deepcopy(self)


def test_notes_are_bounded_and_need_no_game():
    Chatty().act("outside a game")
    seat = Seat(0, "chatty", Player(Chatty), 0)
    seat.start(None)
    for _ in range(2 * MAX_NOTES // MAX_NOTE):
        seat.bot.note("\ud800" * 2 * MAX_NOTE)
    seat.act("too late")
    assert len(seat.notes) == MAX_NOTES // MAX_NOTE
    assert seat.notes[0].text == "?" * MAX_NOTE
    assert seat.notes[-1].text == "[Further notes are left out.]"
