"""What training learns from. None of it needs torch."""

from collections import Counter
from random import Random

import numpy as np
import pytest

from sparring.bots.champion.features import INPUT_SIZE
from sparring.bots.champion.styles import DISCOUNT, HP, REWARDS, WIN, Style
from sparring.bots.champion.training import collect, league
from sparring.bots.champion.training.league import OpponentPool, Pairing, Snapshot
from sparring.bots.champion.training.randomisation import RosterEntry, draw_rules
from sparring.bots.champion.training.rounds import LAST, STOPPED, Sample, advantages_of
from sparring.bots.champion.weights import POLICY_WIDTHS, SHIPPED, layers_in, load_weights
from sparring.bots.common.action_space import CHOICES
from sparring.core import InputError
from sparring.fightingice import DELAY, find_tables

WEIGHTS = load_weights(SHIPPED)
FLOATS = np.dtype((np.float32, INPUT_SIZE))


ROSTER = [RosterEntry(find_tables(name)) for name in ("KESTREL", "BASALT")]
PYTHON_BOTS = """
from sparring.core import Bot

class Walker(Bot):
    seen = -1

    def act(self, view):
        assert view.frame in (0, self.seen + 1), "a frame was skipped"
        self.seen = view.frame
        return self.rng.choice(view.legal_actions)

class Broken(Bot):
    def act(self, view):
        return 1 / 0
"""


@pytest.fixture
def play(monkeypatch, tmp_path):
    monkeypatch.setattr(collect, "HANDICAP_SHARE", 0)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rivals.py").write_text(PYTHON_BOTS)
    collector = collect.Collector(ROSTER, 1500)
    return lambda pairing: collector.play(WEIGHTS, lambda _: pairing, Random(0))


@pytest.mark.parametrize(
    "pairing",
    [
        Pairing("frozen", snapshot=Snapshot("frozen", WEIGHTS)),
        *(Pairing(kind, bot=bot) for kind, bot in league.SCRIPTS.items()),
        Pairing("python", bot="rivals.py:Walker"),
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


def test_a_bot_that_fails_is_named(play):
    with pytest.raises(InputError, match=r"(?s)rivals.py:Broken failed.*ZeroDivisionError"):
        play(Pairing("python", bot="rivals.py:Broken"))


def test_a_round_that_stops_early_ends_on_a_value_and_is_no_result(play, monkeypatch):
    monkeypatch.setattr(collect, "STOPPED_SHARE", 1)
    monkeypatch.setattr(collect, "STOP_LEADS", (1, 1))
    samples, results = play(Pairing(league.ITSELF, stops_early=True))
    ends = samples["following"] == STOPPED
    assert not results
    assert ends.sum() > 4
    assert not samples["chosen"][ends].any()
    assert samples["state"]["lead"][ends].all()
    values = np.random.default_rng(0).random(len(samples), np.float32)
    assert not advantages_of(samples, values)[ends].any()


def test_a_character_keeps_the_rule_set_that_it_names():
    rng, tables = Random(0), ROSTER[0].tables
    for rule_set, expected in ("4.5", {False}), ("7.1", {True}), (None, {False, True}):
        roster = [RosterEntry(tables, rule_set)]
        assert {draw_rules(roster, rng).version_7_1 for _ in range(30)} == expected


@pytest.mark.parametrize("style", Style)
def test_no_style_is_paid_for_letting_time_pass(style):
    worth = REWARDS[style]
    assert max(worth.near, worth.far) + worth.cornered <= 0


@pytest.mark.parametrize("stun_reward", [0, 0.01])
def test_against_itself_both_seats_learn_and_the_rewards_cancel(play, stun_reward):
    samples, results = play(Pairing(league.ITSELF, stun_reward=stun_reward))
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
    pairings = [pool.pair(Style.STANDARD, rng) for _ in range(5000)]
    met = Counter(id(each.snapshot) for each in pairings)
    assert met[id(strong)] > 10 * met[id(weak)]
    assert {each.kind for each in pairings} == {league.ITSELF, league.EXPLOITERS, *league.SCRIPTS}
    pool.admit(league.EXPLOITERS, WEIGHTS)
    assert len(pool.snapshots) == league.KEPT
    assert min(each.win_rate for each in pool.snapshots) == 0.5
