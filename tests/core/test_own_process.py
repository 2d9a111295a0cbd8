"""A bot in a process of its own answers for its own faults."""

from contextlib import closing

import pytest
from tally import Faulty, Turn

from sparring.core import Fault, Outcome, Player, Seat
from sparring.core.own_process import ProcessSeat


def play(how, **limits):
    seat = Seat(1, "faulty", Player(Faulty, {"how": how}), 0)
    vars(seat).update(limits)
    with closing(ProcessSeat(seat)) as separate:
        separate.load(repr, None, None)
        separate.start(None)
        answers = [separate.act(Turn(number, (9,))) for number in range(3)]
        while how == "greed":  # memory is looked at a few times a second
            separate.act(Turn(0, (9,)))
        separate.finish(Outcome((0, 0), 3))
    return seat, answers


def test_a_sound_bot_is_timed_on_its_original_seat():
    seat, answers = play("sound")
    assert (answers, len(seat.think_times)) == ([9, 9, 9], 3)


@pytest.mark.parametrize(
    ("how", "limits", "ending", "detail"),
    [
        ("init", {}, "error", "no start"),
        ("raise", {}, "error", "ZeroDivisionError"),
        ("end", {}, "error", "sore loser"),
        ("exit", {}, "exit", "SystemExit"),
        ("hard-exit", {}, "crash", "exit status 3"),
        ("spin", {"call_seconds": 1}, "timeout", "over 1 s"),
        ("greed", {"memory_mb": 100}, "memory", "100 MB"),
    ],
)
def test_a_fault_forfeits_against_that_seat(how, limits, ending, detail):
    with pytest.raises(Fault) as raised:
        play(how, **limits)
    assert (raised.value.seat, raised.value.ending) == (1, ending)
    assert detail in raised.value.detail
