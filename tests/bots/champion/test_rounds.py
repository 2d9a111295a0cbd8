"""What training learns from. None of it needs torch."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from sparring.bots.champion.action_space import CHOICES
from sparring.bots.champion.features import INPUT_SIZE
from sparring.bots.champion.styles import DISCOUNT, HP, WIN
from sparring.bots.champion.training import collect as practice
from sparring.bots.champion.training import league
from sparring.bots.champion.training.league import OpponentPool, Pairing, Snapshot
from sparring.bots.champion.training.rounds import LAST, Sample, advantages_of
from sparring.bots.champion.weights import POLICY_WIDTHS, SHIPPED, layers_in, load_weights
from sparring.fightingice import DELAY, find_tables

WEIGHTS = load_weights(SHIPPED)
FLOATS = np.dtype((np.float32, INPUT_SIZE))


@pytest.fixture
def play():
    ground = practice.Collector([find_tables("KESTREL"), find_tables("BASALT")], 1500)
    return lambda pairing: ground.play(
        WEIGHTS, lambda _: pairing._replace(handicap_share=0), Random(0)
    )


@pytest.mark.parametrize(
    "pairing",
    [
        Pairing("frozen", snapshot=Snapshot("frozen", WEIGHTS)),
        *(Pairing(kind, script=script) for kind, script in league.SCRIPTS.items()),
    ],
    ids=lambda pairing: pairing.kind,
)
def test_a_round_is_one_chain_whose_rewards_add_up_to_its_result(play, pairing):
    samples, results = play(pairing)
    rounds = np.split(samples, np.flatnonzero(samples["following"] == LAST)[:-1] + 1)
    for chain, result in zip(rounds, results, strict=True):
        lead = result.hp - result.their_hp
        assert chain["reward"].sum() == pytest.approx(HP * lead + WIN * np.sign(lead), abs=1e-4)
        assert chain["frames"].sum() == result.frames - DELAY - 1
    assert samples["frames"].max() == DELAY + 1


def test_against_itself_both_seats_learn_and_the_rewards_cancel(play):
    samples, results = play(Pairing(league.ITSELF))
    assert (samples["following"] == LAST).sum() == 2 * len(results)
    assert samples["reward"].sum() == pytest.approx(0, abs=1e-3)
    assert np.abs(samples["state"].view(FLOATS)).max() <= 1


def test_the_chances_kept_are_those_that_numpy_finds(play):
    samples, _ = play(Pairing(league.ITSELF))
    samples = samples[samples["chosen"]]
    units = np.array(samples["obs"].view(FLOATS))
    assert np.abs(units).max() <= 1
    assert not samples["obs"]["their_style"].any()
    for weight, bias in layers_in(WEIGHTS.policy, POLICY_WIDTHS):
        logits = units @ weight.T + bias
        units = np.maximum(logits, 0)
    probs = np.exp(np.where(samples["mask"], logits.astype(float), -np.inf))
    probs = probs[np.eye(CHOICES, dtype=bool)[samples["choice"]]] / probs.sum(axis=1)
    assert samples["prob"] == pytest.approx(probs, abs=1e-3)


def test_a_perfect_value_leaves_no_advantage_and_a_surprise_is_traced_back():
    samples = np.zeros(4, Sample.dtype)
    samples["following"], samples["frames"] = [2, 3, LAST, LAST], [10, 3, 5, 5]
    samples["reward"] = 1, 0, 2, -1
    values = np.array([1 + 2 * DISCOUNT**10, -(DISCOUNT**3), 2, -1], np.float32)
    assert advantages_of(samples, values) == pytest.approx(np.zeros(4), abs=1e-6)
    samples["reward"][2] += 1
    first, other_seat, last, _ = advantages_of(samples, values)
    assert (last, other_seat) == pytest.approx((1, 0), abs=1e-6)
    assert 0.5 < first < 1


def test_the_league_keeps_and_meets_its_greatest_threats():
    pool = OpponentPool()
    for _ in range(league.KEPT):
        pool.admit(league.EXPLOITERS, WEIGHTS)
    weak, strong = pool.snapshots[3], pool.snapshots[5]
    for _ in range(1000):
        league.note_result(Pairing(weak.kind, snapshot=weak), won=1)
        league.note_result(Pairing(strong.kind, snapshot=strong), won=0)
    rng = Random(0)
    pairings = [pool.pair(rng) for _ in range(5000)]
    met = Counter(id(each.snapshot) for each in pairings)
    assert met[id(strong)] > 10 * met[id(weak)]
    assert {each.kind for each in pairings} == {league.ITSELF, league.EXPLOITERS, *league.SCRIPTS}
    pool.admit(league.EXPLOITERS, WEIGHTS)
    assert len(pool.snapshots) == league.KEPT
    assert min(each.win_rate for each in pool.snapshots) == 0.5
