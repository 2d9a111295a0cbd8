"""The batched environment against Gymnasium's own batching of single ones."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics
from learners import by_hash

from sparring.core import Bot, InputError
from sparring.plugins.envs import FightEnv, FightParallelEnv, FightVectorEnv


class Coin(Bot):
    def act(self, view):
        return self.rng.choice(view.legal_actions) if view.control else None


def actions_for(features, info):
    return np.array([by_hash(*row) for row in zip(features, info["action_mask"], strict=True)])


def plain(value):
    """Infos, with the dtypes and the rows that a `_key` rules out left aside."""
    if isinstance(value, dict):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, list):
        return [plain(each) for each in value]
    return np.asarray(value).tolist()


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_each_row_plays_as_a_single_environment_does(mode):
    options = {"opponent": ["random", "rules", Coin], "hp": 30, "rounds": 2}
    ours = DictInfoToList(FightVectorEnv(5, autoreset_mode=mode, **options))
    theirs = DictInfoToList(SyncVectorEnv([lambda: FightEnv(**options)] * 5, autoreset_mode=mode))
    step, expected = ours.reset(seed=7), theirs.reset(seed=7)
    ends = 0
    for _ in range(300):
        assert data_equivalence(step[:-1], expected[:-1], exact=True)
        assert plain(step[-1]) == plain(expected[-1])
        assert step[0] in ours.observation_space
        actions = actions_for(step[0], {"action_mask": ours.unwrapped.action_masks()})
        step, expected = ours.step(actions), theirs.step(actions)
        ends += step[2].sum()
    assert ends > 20


def test_without_an_opponent_a_pair_of_rows_plays_as_the_parallel_environment_does():
    batch, single = FightVectorEnv(4, opponent=None, hp=60), FightParallelEnv(hp=60)
    features, info = batch.reset()
    single.reset()
    assert info["seat"].tolist() == [0, 1, 0, 1]
    while single.agents:
        actions = actions_for(features, info)
        actions[:2] = 0
        features, rewards, over, _, info = batch.step(actions)
        expected = single.step(dict(zip(single.agents, actions[2:], strict=True)))
        for ours, theirs in zip((features, rewards, over), expected, strict=False):
            assert np.array_equal(ours[2:], list(theirs.values()))
    assert not over[:2].any()


def test_make_vec_gives_the_native_batch_and_wrappers_fit():
    env = gymnasium.make_vec("sparring/FightingICE-v0", 3, hp=10, render_mode="rgb_array")
    assert type(env) is FightVectorEnv
    env = RecordEpisodeStatistics(env)
    features, info = env.reset(seed=0)
    assert len(env.render()) == 3
    while "episode" not in info:
        features, _, over, _, info = env.step(actions_for(features, info))
    lead = -np.diff(info["hp"][over])[:, 0]
    assert info["episode"]["r"][over] == pytest.approx(lead / 100 + np.sign(lead))


@pytest.mark.parametrize(
    ("actions", "message"),
    [([0, 44], "action 44"), ([-1, 0], "action -1"), ([0.5, 1], "action 0.5"), ([0], "Give 2")],
)
def test_bad_actions_are_refused(actions, message):
    env = FightVectorEnv(2)
    env.reset()
    with pytest.raises(InputError, match=message):
        env.step(actions)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"num_envs": 0}, "from 1 to"),
        ({"num_envs": 10**9}, "from 1 to"),
        ({"num_envs": 3, "opponent": None}, "must be even"),
        ({"num_envs": 2, "opponent": None, "seat": 0}, "both seats"),
        ({"autoreset_mode": AutoresetMode.DISABLED}, "NextStep, SameStep"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        FightVectorEnv(**options)
