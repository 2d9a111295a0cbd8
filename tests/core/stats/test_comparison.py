from math import sqrt
from random import Random

import pytest
from simulated_comparisons import Played, error_rates, event_with, fights_of, games_of, shift_for

from sparring.core import Round
from sparring.core.stats.comparison import ALIKE_ENOUGH, Comparison, with_shared_seeds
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


@pytest.mark.parametrize(("test", "opponents"), [(Sprt(0, 80), 0), (Sprt(-60, 60, 0.02, 0.2), 2)])
def test_by_hp_it_errs_no_more_than_it_says(test, opponents):
    runs = 200
    *rates, _ = error_rates(test, opponents, runs, by="hp")
    for rate, stated in zip(rates, (test.alpha, test.beta), strict=True):
        assert rate <= stated + 2 * sqrt(stated / runs)
    assert sum(rates) > (test.alpha + test.beta) / 3


@pytest.mark.parametrize("opponents", [0, 2])
def test_the_bounds_in_hp_are_the_leads_that_give_that_elo(opponents):
    event = event_with(opponents, 4000)
    comparison = Comparison(event, Sprt(-30, 50), "hp", stops=False)
    comparison.add(fights_of(event, 25, Random(0)))
    links = 2 if opponents else 1
    truth = [links * shift_for(elo, opponents) for elo in (-30, 50)]
    assert comparison.lead_bounds == pytest.approx(truth, rel=0.02)
    gain, margin = comparison.leads.estimate()
    assert margin == pytest.approx(1.96 * links * 100 / sqrt(3 * 4000), rel=0.06)
    assert gain == pytest.approx(links * 25, abs=margin)


@pytest.mark.parametrize(("gain", "verdict"), [(30, "better"), (0, "not better")])
def test_hp_tells_apart_two_versions_that_always_lose(gain, verdict):
    def loss(number):
        left = 200 + Random(number // 2).randrange(100) - gain * (number % 2 == 0)
        return Played(number, "pool0", 1, 0, number, "", (Round((left, 0), 1),))

    verdicts = {}
    for by in "wins", "hp":
        comparison = Comparison(event_with(1), Sprt(), by)
        comparison.add(map(loss, range(10_000)))
        verdicts[by] = comparison.verdict, comparison.gains()["lead"]
    assert verdicts == {"wins": ("not better", gain), "hp": (verdict, gain)}


def test_both_versions_meet_a_pool_with_the_same_seeds_and_seats():
    event = with_shared_seeds(event_with(2, 40))
    met = {"new": [], "old": []}
    for fixture in map(event.fixture, range(event.total)):
        labels = [entrant.label for entrant in fixture.entrants]
        seat = int(labels[1] in met)
        met[labels[seat]].append((labels[1 - seat], seat, fixture.seed))
    assert met["new"] == met["old"]
    assert len({seed for *_, seed in met["new"]}) == 20 == 2 * sum(it[1] for it in met["new"])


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
