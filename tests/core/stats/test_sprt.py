from math import isfinite, sqrt

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.core import InputError
from sparring.core.stats.sprt import MAX_ELO, Sprt, estimate_elo

tallies = st.sampled_from([5, 9]).flatmap(
    lambda size: st.lists(
        st.sampled_from([0, 0, 0, 1, 2, 30, 1000, 10**7]), min_size=size, max_size=size
    )
)


def test_the_values_that_fastchess_gives():
    assert Sprt(0.5, 2.5).llr([223, 9863, 21279, 10037, 246]) == pytest.approx(-3.07, abs=0.03)
    normalised = Sprt(0, 2, model="normalised")
    assert normalised.llr([365, 16618, 36229, 16974, 390]) == pytest.approx(2.25, abs=0.03)
    assert estimate_elo([34, 54, 63, 64, 75]) == pytest.approx((55.58, 27.65), abs=0.1)
    assert Sprt().bounds == pytest.approx((-2.94, 2.94), abs=0.01)


@given(tallies, st.sampled_from(list(MAX_ELO)), st.sampled_from([0.01, 0.2, 1]))
def test_swapping_the_bots_mirrors_every_figure(counts, model, reach):
    elo = MAX_ELO[model] * reach
    llr = Sprt(0, elo, model=model).llr(counts)
    assert -Sprt(-elo, 0, model=model).llr(counts[::-1]) == pytest.approx(llr, rel=1e-3, abs=1e-3)
    gain, margin = estimate_elo(counts)
    assert estimate_elo(counts[::-1]) == pytest.approx((-gain, margin), rel=1e-6, abs=1e-6)
    assert isfinite(gain + llr)
    assert 0 < margin < np.inf


@pytest.mark.parametrize("model", MAX_ELO)
def test_a_pool_measures_the_same_gain_as_head_to_head(model):
    """An exact tally of independent games, where the pool lies midway between the two."""

    def tally(games, elo):
        win = 1 / (1 + 10 ** (-elo / 400))
        chances = np.polynomial.Polynomial([1 - win, 0, win]) ** games
        return [round(10**5 * chance) for chance in chances.coef]

    for counts in tally(2, 30), tally(4, 15):
        assert estimate_elo(counts)[0] == pytest.approx(30, abs=0.1)
        # With no draws, the two kinds of Elo all but agree.
        assert Sprt(20, 38, model=model).llr(counts) > 0 > Sprt(22, 40, model=model).llr(counts)


@given(
    tallies,
    st.sampled_from(list(MAX_ELO)),
    st.sampled_from([(0, 0.02), (0, 1), (-1, 0), (-1, 1), (0.5, 1), (-1, -0.5)]),
    st.sampled_from([0.001, 0.05, 0.45]),
    st.sampled_from([0.001, 0.05, 0.45]),
)
def test_no_verdict_contradicts_the_interval(counts, model, reach, alpha, beta):
    test = Sprt(*(MAX_ELO[model] * it for it in reach), alpha, beta, model)
    (elo, margin), (low, high) = estimate_elo(counts), test.logistic_elos(counts)
    verdict = test.verdict(test.llr(counts), counts)
    assert verdict != "better" or round(elo, 1) - round(margin, 1) > low
    assert verdict != "not better" or elo < high


@pytest.mark.parametrize("size", [5, 9])
def test_winning_every_game_is_surely_a_gain(size):
    for samples in range(6, 200):
        elo, margin = estimate_elo([0] * (size - 1) + [samples])
        assert elo > margin


def test_normalised_bounds_shrink_with_the_spread_of_results():
    test = Sprt(0, 20, model="normalised")
    assert test.logistic_elos([25, 0, 50, 0, 25]) == pytest.approx((0, 20), abs=0.1)
    assert test.logistic_elos([0, 25, 50, 25, 0]) == pytest.approx((0, 10), abs=0.1)
    assert test.logistic_elos([1, 0, 4, 0, 6, 0, 4, 0, 1]) == pytest.approx((0, 20), abs=0.1)


def test_the_interval_covers_the_truth_95_times_in_100():
    chances = np.array([0.1, 0.15, 0.35, 0.2, 0.2])
    score = chances @ np.linspace(0, 1, 5)
    truth = 400 * np.log10(score / (1 - score))
    runs = np.random.default_rng(0).multinomial(200, chances, 4000).tolist()
    covered = np.mean([abs(elo - truth) < margin for elo, margin in map(estimate_elo, runs)])
    assert covered == pytest.approx(0.95, abs=4 * sqrt(0.95 * 0.05 / 4000))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"elo0": 5, "elo1": 5}, "must rise"),
        ({"elo1": float("nan")}, "must rise"),
        ({"elo1": 200, "model": "normalised"}, "within ±100"),
        ({"alpha": 5}, "such as 0.05"),
        ({"beta": 0}, "such as 0.05"),
        ({"model": "normalized"}, "Did you mean 'normalised'"),
    ],
)
def test_bad_settings_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Sprt(**arguments)
