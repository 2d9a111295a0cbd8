"""Stable-Baselines3 over the batched fights. Skipped without the `sb3` extra."""

import numpy as np
import pytest

from sparring.core import InputError
from sparring.fightingice.networks import read_network

MaskablePPO = pytest.importorskip("sb3_contrib").MaskablePPO

from stable_baselines3.common.vec_env import VecMonitor, VecNormalize  # noqa: E402

from sparring.plugins.envs.sb3 import SB3FightEnv, save_policy  # noqa: E402


def test_a_saved_policy_chooses_as_its_model_does(tmp_path):
    env = VecMonitor(SB3FightEnv(16, hp=10))
    model = MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0).learn(1024)
    assert 0 < np.mean(model.ep_success_buffer) < 1
    save_policy(model, tmp_path / "net.npz")

    *hidden, (weight, bias) = read_network(tmp_path / "net.npz").layers
    values = features = model.rollout_buffer.observations
    for inner, offset in hidden:
        values = np.tanh(values @ inner.T + offset)
    expected, _ = model.predict(features, deterministic=True)
    assert np.mean((values @ weight.T + bias).argmax(1) == expected) > 0.99


def test_a_policy_that_a_file_cannot_hold_is_refused(tmp_path):
    model = MaskablePPO("MlpPolicy", VecNormalize(SB3FightEnv(1)))
    with pytest.raises(InputError, match="VecNormalize"):
        save_policy(model, tmp_path / "net.npz")
    model = MaskablePPO("MlpPolicy", SB3FightEnv(1, observation=lambda rules, view: [0] * 186))
    with pytest.raises(InputError, match="your own observation"):
        save_policy(model, tmp_path / "net.npz")


def test_options_and_opponents_pass_through_wrappers():
    env = VecMonitor(SB3FightEnv(2))
    env.set_options({"hp": 1})
    env.env_method("set_opponents", "rules")
    env.reset()
    while not (step := env.step(np.zeros(2, int)))[2][0]:
        pass
    assert (step[3][0]["opponent"], step[3][0]["hp"].tolist()) == ("rules", [0, 1])
