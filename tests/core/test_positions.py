"""Positions take numpy's integers, and refuse what would crash compiled code."""

import numpy as np
import pytest

from sparring.core.perft import perft
from sparring.plugins.reversi.rules import rules_for


def test_numpys_integers_are_actions_and_depths():
    first = rules_for(8).first
    for action in np.int64(19), np.uint8(19), np.array(19):
        assert first.after(action) == first.after(19)
    assert perft(first, np.int8(3)) == 56


@pytest.mark.parametrize(
    "state", [None, [1] * 5, np.ones(2, int), np.ones((5, 1), int), np.ones(5)]
)
def test_a_state_of_the_wrong_form_is_refused(state):
    position = rules_for(8).first._replace(state=state)
    for call in lambda: position.after(19), lambda: position.scores, lambda: perft(position, 2):
        with pytest.raises(ValueError, match="int64 array of length 5"):
            call()


def test_impossible_actions_and_depths_are_refused():
    first = rules_for(8).first
    with pytest.raises(ValueError, match="not legal"):
        first._replace(legal_actions=(10**8,)).after(10**8)
    with pytest.raises(TypeError, match="integer"):
        first.after(19.0)
    with pytest.raises(ValueError, match="depth"):
        perft(first, 10**10)
