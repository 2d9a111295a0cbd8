"""`blind` as a bot, and its training."""

import json
import re
import shlex
from dataclasses import replace

import numpy as np
import pytest
from fights import play_bots, terms_of

from sparring.bots.blind.bot import Blind
from sparring.bots.blind.noise import COEFFICIENTS_SHAPE
from sparring.bots.blind.training.fitting import learn_coefficients, loss_and_gradient
from sparring.bots.blind.training.prior import learn_prior
from sparring.bots.blind.training.quizzes import Quiz, QuizMaker
from sparring.bots.blind.weights import SHIPPED, load_weights, save_weights, weights_for
from sparring.bots.mcts.bot import Mcts
from sparring.core import Bot, InputError
from sparring.fightingice import Action, find_sounds
from sparring.fightingice.engines.java.install_sounds import FINGERPRINT
from sparring.fightingice.sound.sets import write_sounds
from sparring.tools.cli import main


class Deaf(Blind):
    def __init__(self):
        super().__init__(deaf=True)


class Searcher(Mcts):
    def __init__(self):
        super().__init__(iterations=30, faithful=False)


class Idle(Bot):
    def act(self, view):
        return None


def final_hp(first, second, rounds):
    logs, _ = play_bots(first, second, terms_of("KESTREL", "KESTREL", rounds=rounds, hp=(100, 100)))
    return np.array([log["hp"][-1] for log in logs])


def test_it_beats_a_bot_that_sees_and_does_worse_in_silence():
    hearing, deaf = (final_hp(Searcher, bot, 3) for bot in (Blind, Deaf))
    assert (hearing[:, 0] <= 0).all()
    assert deaf[:, 1].sum() < hearing[:, 1].sum() - 100


def test_it_attacks_an_opponent_that_makes_no_sound():
    assert final_hp(Blind, Idle, 1)[0, 1] <= 0


def test_the_shipped_weights_are_for_our_set_and_the_official_one():
    fingerprints = [load_weights(path).origin.fingerprint for path in SHIPPED]
    assert fingerprints == [find_sounds("own").fingerprint, FINGERPRINT]


def test_another_set_is_refused_with_the_command_that_trains_it(tmp_path, monkeypatch, capsys):
    pytest.importorskip("soundfile")
    monkeypatch.chdir(tmp_path)
    own = find_sounds("own")
    swapped = {**own.waves, "HitA": own.waves["HitB"], "HitB": own.waves["HitA"]}
    write_sounds(replace(own, waves=swapped), tmp_path / "my sounds")
    match = ["--sounds", "my sounds", "--games", "2", "--workers", "1"]
    assert main(["tournament", "--bots", "blind", "rules", *match]) == 2
    error = " ".join(capsys.readouterr().err.split())
    command = shlex.split(re.search("sparring (train blind .*FILE),", error)[1])
    quick = ["--updates", "3", "--songs", "1", "--rounds", "1", "--against", "rules", "--json"]
    assert main([*command, *quick]) == 0
    weights = json.loads(capsys.readouterr().out)["weights"]
    assert weights_for(find_sounds("my sounds"), weights).origin.settings.updates == 3
    with pytest.raises(InputError, match="not trained on the sound set own"):
        weights_for(own, weights)


@pytest.mark.parametrize("damage", [np.nan, -1, np.ones((1, 1, 1, 1), np.float32)])
def test_damaged_weights_are_refused(tmp_path, damage):
    weights = load_weights(SHIPPED[0])
    save_weights(tmp_path / "w.npz", weights._replace(coefficients=weights.coefficients * damage))
    with pytest.raises(InputError, match="is damaged"):
        load_weights(tmp_path / "w.npz")


@pytest.fixture(scope="module")
def maker():
    maker = QuizMaker(find_sounds("own"), np.random.default_rng(0))
    maker.add_song()
    return maker


def test_the_gradient_matches_finite_differences(maker):
    *arrays, answers = maker.make()
    quiz = Quiz(*(each.astype(float) for each in arrays), answers)
    coefficients = np.ones(COEFFICIENTS_SHAPE)
    step = 1e-6 * np.random.default_rng(0).normal(size=COEFFICIENTS_SHAPE)
    loss, gradient = loss_and_gradient(coefficients, quiz)
    change = loss_and_gradient(coefficients * np.exp(step), quiz)[0] - loss
    assert change == pytest.approx((gradient * step).sum(), rel=1e-3)


def test_training_lowers_the_loss_on_new_frames(maker):
    first, _ = learn_coefficients(maker, 1, lambda _: None)
    learnt, _ = learn_coefficients(maker, 50, lambda _: None)
    quizzes = [maker.make() for _ in range(10)]
    before, after = (sum(loss_and_gradient(it, q)[0] for q in quizzes) for it in (first, learnt))
    assert after < 0.9 * before


def test_the_prior_learns_a_habit(tmp_path):
    (tmp_path / "kicker.py").write_text(
        "from sparring.core import Bot\nfrom sparring.fightingice import Action\n"
        "class Kicker(Bot):\n"
        "    def act(self, view):\n"
        "        return Action.STAND_B if view.control else None\n"
    )
    prior = learn_prior(terms_of().rules(), [f"{tmp_path}/kicker.py:Kicker"], 1, 0, lambda _: None)
    assert np.exp(prior).sum(axis=-1) == pytest.approx(1, abs=1e-4)
    assert np.exp(prior[Action.STAND, 0, Action.STAND_B]) > 0.9
