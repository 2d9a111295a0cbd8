"""Ratings against known values, and their intervals against a truth that is simulated."""

import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.core.ratings import rate


def test_a_long_match_gives_the_textbook_difference_and_interval():
    ratings = rate([("a", "b", 7500, 0, 2500)])
    assert ratings["a"].elo - ratings["b"].elo == pytest.approx(400 * math.log10(3), abs=0.1)
    error = 400 / math.log(10) / math.sqrt(10_000 * 0.75 * 0.25)
    assert ratings["a"].high - ratings["a"].low == pytest.approx(1.96 * error, rel=0.01)


def test_exact_proportions_give_back_the_strengths():
    ratings = rate([("a", "b", 20_000, 0, 10_000), ("c", "b", 10_000, 0, 40_000)])
    assert ratings["a"].elo - ratings["c"].elo == pytest.approx(400 * math.log10(8), abs=0.1)


def test_a_bot_that_wins_everything_is_finite_and_surely_better():
    winner = rate([("a", "b", 10, 0, 0)])["a"]
    # For two bots, Jeffreys' prior adds half a win to each.
    assert 2 * winner.elo == pytest.approx(400 * math.log10(10.5 / 0.5), abs=0.1)
    assert 0 < winner.low < winner.elo < winner.high < 1000
    assert winner.high - winner.elo > 2 * (winner.elo - winner.low)


def test_a_strict_order_of_many_bots_is_kept():
    ratings = rate((one, other, 2, 0, 0) for one, other in combinations(range(100), 2))
    assert (np.diff([rating.elo for rating in ratings.values()]) < 0).all()


counts = st.sampled_from([0, 0, 1, 2, 10, 1000, 10_000_000])


@settings(max_examples=200)
@given(st.lists(st.tuples(counts, counts, counts).filter(any), min_size=1, max_size=10))
def test_any_results_give_finite_ratings_around_zero(results):
    pairs = combinations(range(5), 2)
    ratings = rate((*pair, *each) for pair, each in zip(pairs, results, strict=False)).values()
    assert sum(rating.elo for rating in ratings) == pytest.approx(0, abs=0.1)
    assert all(-20_000 < it.low < it.elo < it.high < 20_000 for it in ratings)


@pytest.mark.parametrize(
    ("bots", "games", "spread", "draws", "gauntlet", "events"),
    [
        (2, 100, 100, 0, False, 2000),
        (3, 10, 200, 0, False, 1000),
        (3, 10, 350, 0, False, 1000),
        (8, 2, 200, 0.3, False, 400),
        (4, 100, 50, 0.8, False, 1000),
        (8, 20, 200, 0, True, 400),
        (300, 2, 300, 0.1, False, 8),
    ],
)
def test_intervals_cover_the_truth_about_95_times_in_100(
    bots, games, spread, draws, gauntlet, events
):
    """`spread` is the deviation of the true Elo, and `draws` their rate between equal bots."""
    rng, covered = np.random.default_rng(0), []
    one, other = (side[: bots - 1 if gauntlet else None] for side in np.triu_indices(bots, 1))
    for _ in range(events):
        truth = rng.normal(0, spread, bots)
        truth -= truth.mean()
        expected = 1 / (1 + 10 ** ((truth[other] - truth[one]) / 400))
        half = draws * np.minimum(expected, 1 - expected)
        results = rng.multinomial(games, np.c_[expected - half, 2 * half, 1 - expected - half])
        ratings = rate(zip(one.tolist(), other.tolist(), *results.T.tolist(), strict=True))
        covered += [it.low <= truth[bot] <= it.high for bot, it in ratings.items()]
    print(f"{bots=} {games=} {spread=} {draws=} {gauntlet=}: {np.mean(covered):.1%}")
    assert 0.93 <= np.mean(covered) <= 0.97
