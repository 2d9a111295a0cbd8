"""A copied or pickled environment goes on exactly as the original does."""

import copy
import pickle
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from learners import play_on, random_layers

from sparring.core import Bot, InputError
from sparring.fightingice.networks import save_network
from sparring.plugins.envs import FightEnv, FightParallelEnv, FightVectorEnv, TurnAECEnv, TurnEnv

COUNTER = """
from sparring.core import Bot

class Counter(Bot):
    def on_game_start(self, info):
        self.calls, self.motions = 0, info.rules.characters[info.seat].motions

    def act(self, view):
        self.calls += self.rng.randrange(self.motions[1].frames)
        return view.legal_actions[self.calls % len(view.legal_actions)] if view.control else None
"""
COPIERS = [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]


def energy_gained(rules, before, after, seat, over):
    return after.fighters[seat].energy - before.fighters[seat].energy


def distance(rules, view):
    return [view.distance]


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize(
    "make",
    [
        lambda: FightEnv("rules", hp=60),
        lambda: FightEnv({"random": 1, "rules": 2}, hp=60, vary=0.2, by="frame"),
        lambda: FightVectorEnv(4, hp=30, observation=distance, reward=energy_gained),
        lambda: FightVectorEnv(2, None, hp=30),
        lambda: TurnEnv(size=6),
    ],
)
def test_a_copy_goes_on_alike_and_apart(make, copier):
    env = make()
    copier(env).reset(seed=0)
    env.reset(seed=0)
    for steps in 1, 7, 150:
        twin = copier(env)
        assert data_equivalence(play_on(env, steps), play_on(twin, steps), exact=True)


@pytest.mark.parametrize("copier", COPIERS)
def test_pettingzoos_environments_too(copier):
    fight, board = FightParallelEnv(), TurnAECEnv()
    fight.reset()
    board.reset()
    actions = dict.fromkeys(fight.agents, 2)
    fight.step(actions)
    board.step(19)
    assert data_equivalence(copier(fight).step(actions), fight.step(actions), exact=True)
    assert data_equivalence(copier(board).last(), board.last(), exact=True)


def test_a_pickle_goes_on_in_another_process(tmp_path):
    """These opponents hold addresses, or come from a file that must be imported first."""
    save_network(tmp_path / "net.npz", random_layers(8))
    (tmp_path / "counter.py").write_text(COUNTER)
    opponents = [f"network:weights={tmp_path / 'net.npz'}", f"{tmp_path / 'counter.py'}:Counter"]
    start = f"""
envs = FightVectorEnv(4, {opponents!r}, hp=60), TurnEnv(opponent="uct:simulations=5")
assert len(set(envs[0].reset(seed=0)[1]["opponent"])) == 2
envs[1].reset(seed=0)
for env in envs:
    play_on(env, 5)
Path("envs").write_bytes(pickle.dumps(envs))
"""

    def run(code):
        script = f"""
import pickle, sys
from pathlib import Path
sys.path.append({str(Path(play_on.__code__.co_filename).parent)!r})
from learners import play_on
from sparring.plugins.envs import FightVectorEnv, TurnEnv
{code}
sys.stdout.buffer.write(pickle.dumps([play_on(env, 40) for env in envs]))
"""
        command = [sys.executable, "-P", "-c", script]
        return pickle.loads(subprocess.check_output(command, cwd=tmp_path, timeout=500))

    expected = run(start)
    assert data_equivalence(run('envs = pickle.loads(Path("envs").read_bytes())'), expected, True)


def test_a_copys_network_does_not_read_the_originals_weights(tmp_path):
    save_network(tmp_path / "net.npz", random_layers(8))
    env = FightEnv(f"network:weights={tmp_path / 'net.npz'}")
    env.reset(seed=0)
    ours, theirs = (it.batch.opponents[0].bot.memory for it in (env, copy.deepcopy(env)))
    differences = np.frombuffer(ours, np.int64) != np.frombuffer(theirs, np.int64)
    assert differences.sum() == 1


class Locker(Bot):
    def __init__(self):
        self.lock = threading.Lock()

    def act(self, view):
        return None


def test_an_opponent_that_cannot_be_copied_is_named():
    env = copy.deepcopy(FightEnv(Locker))
    env.reset(seed=0)
    with pytest.raises(InputError, match=r"Locker cannot be copied .*lock"):
        copy.deepcopy(env)
    env.step(0)
