from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.core import Bot, InputError, Player
from sparring.tools.tuning.space import Choices, Range, name_with, read_space


class Dials(Bot):
    def __init__(
        self,
        reach: int = 100,
        caution: float = 0,
        plain=0.5,
        whole=3,
        guard: Literal["low", "high"] = "low",
        jumps: bool = False,
    ):
        pass

    def act(self, view):
        pass


@pytest.mark.parametrize(
    ("text", "values", "start"),
    [
        ("reach=-5..300", Range(-5, 300), 120),
        ("caution = 0 .. 1", Range(0.0, 1.0), 0),
        ("caution=1e-3..10:log", Range(0.001, 10.0, log=True), 0),
        ("plain=0..1", Range(0.0, 1.0), 0.5),
        ("whole=1..5", Range(1, 5), 3),
        ("whole=1..5.0", Range(1.0, 5.0), 3),
        ("reach=1,2, 4", Choices([1, 2, 4]), 120),
        ("guard=low,high", Choices(["low", "high"]), "low"),
        ("jumps=True,false", Choices([True, False]), False),
    ],
)
def test_the_bots_own_types_decide(text, values, start):
    space, usual = read_space(Player(Dials, {"reach": 120}), "dials:reach=120", [text])
    assert repr([*space.values(), *usual.values()]) == repr([values, start])


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["raech=1..2"], "Did you mean 'reach'. Choices: caution, guard"),
        (["reach"], "takes NAME=LOW..HIGH"),
        (["reach=5"], "takes NAME=LOW..HIGH"),
        (["reach=1...5"], "takes NAME=LOW..HIGH"),
        (["reach=1..2.5"], "Expected `int`"),
        (["reach=9..1"], "must be below"),
        (["caution=0..inf"], "must be numbers"),
        (["caution=nan..1"], "must be numbers"),
        (["guard=low..high"], "must be numbers"),
        (["guard=low,middle"], "middle"),
        (["caution=0..1:log"], "above 0"),
        (["reach=1..2", "reach=3..4"], "twice"),
    ],
)
def test_bad_values_are_named(texts, message):
    with pytest.raises(InputError, match=message):
        read_space(Player(Dials), "dials", texts)


@given(st.floats(1e-6, 1e6), st.floats(1e-6, 1e6), st.floats(0, 1), st.booleans())
def test_rounding_keeps_a_value_inside_and_near(low, width, share, log):
    values, value = Range(low, low + width, log), low + share * width
    assert values.rounded(value) in values
    assert values.rounded(value) == pytest.approx(value, abs=width / 1000)


def test_a_name_keeps_its_other_options():
    assert name_with("a.py:B:x=1,y=2", {"y": True, "z": "low"}) == "a.py:B:x=1,y=true,z=low"
