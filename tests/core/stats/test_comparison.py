from math import sqrt
from random import Random

import pytest
from simulated_comparisons import Played, error_rates, event_with, games_of

from sparring.core.stats.comparison import ALIKE_ENOUGH, Comparison
from sparring.core.stats.sprt import Sprt


def judged(event, games):
    comparison = Comparison(event, Sprt())
    comparison.add(games)
    return comparison.verdict, comparison.games, comparison.counts, comparison.duplicates


@pytest.mark.parametrize(
    ("test", "opponents"),
    [
        (Sprt(0, 100), 0),
        (Sprt(-50, 50, alpha=0.02, beta=0.2), 0),
        (Sprt(0, 100, model="normalised"), 0),
        (Sprt(0, 150), 2),
    ],
)
def test_it_errs_no_more_than_it_says(test, opponents):
    runs = 300
    *rates, _ = error_rates(test, opponents, runs)
    for rate, stated in zip(rates, (test.alpha, test.beta), strict=True):
        assert rate <= stated + 2 * sqrt(stated / runs)
    assert sum(rates) > (test.alpha + test.beta) / 3  # nor does it waste games on being surer


@pytest.mark.parametrize("opponents", [0, 3])
def test_the_order_in_which_games_finish_changes_nothing(opponents):
    event = event_with(opponents, 3000)
    games = list(games_of(event, 0.1, Random(0)))
    in_order = judged(event, games)
    assert in_order[0] == "better"
    assert in_order[1] < len(games)
    Random(0).shuffle(games)
    assert judged(event, games) == in_order


@pytest.mark.parametrize("opponents", [0, 2])
@pytest.mark.parametrize("shuffled", [False, True])
def test_only_a_forfeit_before_the_verdict_prevents_it(opponents, shuffled):
    event = event_with(opponents, 3000)
    clean = list(games_of(event, 0.1, Random(0)))
    needed = judged(event, clean)[1]
    for number, verdict in (0, None), (needed - 1, None), (needed, "better"):
        games = [game._replace(culprit="old" * (game.number == number)) for game in clean]
        if shuffled:
            Random(0).shuffle(games)
        comparison = Comparison(event, Sprt())
        comparison.add(games)
        assert (comparison.verdict, comparison.forfeited) == (verdict, not verdict)


def test_it_is_inconclusive_at_its_cap():
    event = event_with(max_games=21)
    assert judged(event, games_of(event, 0.1, Random(0)))[:2] == ("inconclusive", 20)


def test_one_pair_won_again_and_again_counts_once():
    games = (Played(number, "new", 1, 0, number % 2) for number in range(10_000))
    expected = "inconclusive", 2 * ALIKE_ENOUGH, [0, 0, 0, 0, 1], 2 * ALIKE_ENOUGH - 2
    assert judged(event_with(), games) == expected


def test_a_deterministic_opponent_in_a_pool_cannot_outvote_the_rest():
    event = event_with(2)
    rigged = {0: Played(0, "new", 1, 0, 0), 1: Played(0, "old", 0, 1, 1)}
    games = (
        rigged.get(game.number % 4, game)._replace(number=game.number)
        for game in games_of(event, -0.05, Random(0))
    )
    verdict, played, _, duplicates = judged(event, games)
    assert (verdict, duplicates) == ("not better", played // 2 - 4)


def test_a_bot_that_mostly_wins_by_one_line_is_better():
    """Counting only distinct games would see one win, and many losses."""
    rng = Random(0)
    games = (
        Played(number, "new", *((1, 0, 0) if rng.random() < 0.8 else (0, 1, number + 1)))
        for number in range(10_000)
    )
    assert judged(event_with(), games)[0] == "better"
