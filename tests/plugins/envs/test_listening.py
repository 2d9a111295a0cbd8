"""Environments whose observation is sound."""

import copy

import numpy as np
import pytest

pytest.importorskip("gymnasium")

from fights import play_bots
from gymnasium.utils.env_checker import check_env
from listeners import Ear

from sparring.core import InputError
from sparring.fightingice.features import ACTIONS
from sparring.plugins.envs import FightEnv, FightParallelEnv, FightVectorEnv
from sparring.plugins.fightingice.game import Fighting


@pytest.mark.parametrize("form", ["stereo", "raw", "fft", "mel"])
def test_a_learner_gets_what_a_blind_bot_gets_and_its_actions_do_the_same(form):
    game = {"hp": 60, "rounds": 1, "music": 0}
    _, (_, seat) = play_bots(Ear, Ear, Fighting(**game).terms("a", "b"))
    env = FightEnv(Ear, observation=form, seat=1, **game)
    (heard, info), over, chooser = env.reset(seed=0), False, Ear()
    chooser.views = []
    for view in seat.bot.views:
        assert not over
        assert np.array_equal(heard, getattr(view, form))
        assert info["action_mask"].tolist() == [1] + [view.ready] * (len(ACTIONS) - 1)
        for name in "control", "facing_right", "opponent_facing_right":
            assert info[name] == getattr(view, name)
        heard, _, over, _, info = env.step(ACTIONS.index(chooser.act(view)))
    assert over


def test_rows_play_as_single_environments_do_and_a_copy_goes_on_alike():
    options = {"observation": "raw", "hp": 10, "rounds": 1, "music": [0, 1], "opponent": "rules"}
    vector, singles = FightVectorEnv(3, **options), [FightEnv(**options) for _ in range(3)]
    vector.reset(seed=5)
    for row, env in enumerate(singles):
        env.reset(seed=5 + row)
    ended, rounds, rng = np.zeros(3, bool), 0, np.random.default_rng(0)
    for step in range(600):
        vector = copy.deepcopy(vector) if step == 50 else vector
        actions = rng.integers(len(ACTIONS), size=3)
        heard, _, over, _, _ = vector.step(actions)
        for row, env in enumerate(singles):
            expected = env.reset() if ended[row] else env.step(actions[row])
            assert np.array_equal(heard[row], expected[0])
        ended, rounds = over, rounds + over.sum()
    assert rounds > 3
    hp = [[it.hp for it in env.true_fight().fighters] for env in singles]
    assert vector.true_fights()["fighters"]["hp"].tolist() == hp


def test_both_seats_hear_the_same():
    env = FightParallelEnv(observation="mel")
    env.reset(seed=0)
    for _ in range(5):
        heard, *_, infos = env.step({"player_0": 20, "player_1": 0})
    assert heard["player_0"].any()
    assert np.array_equal(heard["player_0"], heard["player_1"])
    assert [it["facing_right"] for it in infos.values()] == [True, False]


def test_it_passes_gymnasiums_checks():
    check_env(FightEnv(observation="fft"), skip_render_check=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"observation": "mell"}, "Did you mean 'mel'"),
        ({"music": range(1000)}, "1 to 64 seeds"),
        ({"music": "loud"}, "`music` is a seed"),
        ({"sounds": "absent"}, "There is no folder absent"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        FightEnv(**options)
