"""The matrix game that the search solves."""

import numpy as np
import pytest

from sparring.bots.champion.shortlist import Shortlist, fill_shortlist, prune, solve

ROCK_PAPER_SCISSORS = np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0]], float)
"""By the opponent's throw, the value of each of ours."""


def shortlist_of(priors, rows):
    shortlist = Shortlist()
    fill_shortlist(shortlist, np.array(priors, np.float32))
    for row in rows:
        for each in shortlist.candidates[: shortlist.count]:
            shortlist.values[shortlist.guesses][each.column] = row[each.choice]
        shortlist.guesses += 1
    return shortlist


def solution(priors, rows):
    solve(shortlist := shortlist_of(priors, rows))
    probs = np.zeros(len(priors))
    for each in shortlist.candidates[: shortlist.count]:
        probs[each.choice] = each.prob
    return probs


def test_with_no_guess_it_keeps_the_policy():
    assert solution([1, 0.5, 0.5, 0], []) == pytest.approx([0.5, 0.25, 0.25, 0])


def test_it_takes_a_choice_that_is_always_better():
    assert solution([1, 0.01], [[0, 1], [-3, -2]] * 20)[1] > 0.99


def test_it_does_not_stake_everything_on_a_slight_habit():
    """The opponent throws rock a little more often. Paper alone would lose all to scissors."""
    probs = solution([1, 1, 1], 2 * ROCK_PAPER_SCISSORS[[0] * 36 + [1] * 30 + [2] * 30])
    assert probs.sum() == pytest.approx(1)
    assert (ROCK_PAPER_SCISSORS @ probs).min() > -0.35


def test_a_guess_in_which_nothing_helps_changes_nothing():
    rows = [[0.02, 0], [0, 0.01]] * 20
    hopeless, harmless = (solution([1, 1], rows + [[each, each]] * 20) for each in (-5, 0))
    assert hopeless == pytest.approx(harmless, abs=1e-3)


def test_pruning_keeps_the_choices_that_a_mix_needs():
    rows = np.c_[2 * ROCK_PAPER_SCISSORS, [-3] * 3][[0, 1, 2] * 8]
    prune(shortlist := shortlist_of([1, 0.9, 0.8, 0.7], rows))
    assert [each.choice for each in shortlist.candidates[: shortlist.count]] == [0, 1, 2]
