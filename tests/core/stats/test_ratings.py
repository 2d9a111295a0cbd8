"""Ratings against known values, and their intervals against a truth that is simulated."""

import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulated_ratings import coverage

from sparring.core.stats.ratings import rate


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
    assert 0 < winner.low < winner.elo < winner.high < 4000
    assert winner.high - winner.elo > 2 * (winner.elo - winner.low)


def test_only_the_end_that_no_game_limits_is_far():
    ratings = rate([("a", "b", 50, 0, 50), ("a", "c", 100, 0, 0), ("b", "c", 100, 0, 0)])
    a, c = ratings["a"], ratings["c"]
    assert a.elo - a.low < 200 < 1000 < a.high - a.elo
    assert c.high - c.elo < 400 < 2000 < c.elo - c.low
    # One draw is enough to limit the gap, also for a bot that did not play in it.
    ratings = rate([("a", "b", 50, 0, 50), ("a", "c", 100, 0, 0), ("b", "c", 99, 1, 0)])
    assert all(it.high - it.low < 800 for it in ratings.values())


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
    ("bots", "games", "spread", "draws", "shape", "events", "width"),
    [
        (2, 100, 100, 0, "round-robin", 2000, 80),
        (3, 10, 200, 0, "round-robin", 1000, 300),
        (8, 2, 200, 0.3, "round-robin", 400, 420),
        (4, 100, 50, 0.8, "round-robin", 1000, 40),
        (8, 20, 200, 0, "gauntlet", 400, 380),
        (300, 2, 300, 0.1, "round-robin", 8, 80),
    ],
)
def test_ordinary_fields_are_covered_95_times_in_100_by_narrow_intervals(
    bots, games, spread, draws, shape, events, width
):
    covered, median_width = coverage(bots, games, spread, draws, shape, events)
    assert 0.935 <= covered <= 0.97
    assert median_width < width


@pytest.mark.parametrize(
    ("bots", "games", "spread", "shape"),
    [
        (2, 10, 1000, "round-robin"),
        (3, 100, 2000, "round-robin"),
        (5, 10, 700, "round-robin"),
        (8, 2, 700, "round-robin"),
        (30, 2, 2000, "round-robin"),
        (8, 10, 700, "gauntlet"),
        (8, 10, 2000, "outlier"),
    ],
)
def test_wide_fields_are_covered_too(bots, games, spread, shape):
    assert coverage(bots, games, spread, 0, shape, events=1500 // bots)[0] >= 0.94
