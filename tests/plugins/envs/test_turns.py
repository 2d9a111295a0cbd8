"""The turn-based environments."""

import csv
import subprocess
import sys
import warnings
from itertools import islice

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from learners import by_hash, play_round
from pettingzoo.test import api_test, seed_test

from sparring.core import Bot, InputError, Player, Seat
from sparring.core.turns import TurnGame, TurnRules
from sparring.plugins.envs import TurnAECEnv, TurnEnv
from sparring.plugins.envs.opponents import OpponentError
from sparring.plugins.envs.positions import observe
from sparring.plugins.reversi.game import Reversi
from sparring.plugins.reversi.rules import PASS


def _legal(state, out):
    out[:2] = 0, 1
    return min(state[0], 2)


def _play(state, action):
    state[0] -= action + 1
    state[1] ^= 1
    return state[1]


class Nim(TurnGame):
    """Take one or two. Whoever takes the last wins."""

    def __init__(self, heap: int = 7):
        self.rules = TurnRules((heap, 0), 2, _legal, _play, lambda state, seat: state[1] != seat)


class Hasher(Bot):
    def act(self, view):
        return by_hash(*observe(view))


@pytest.mark.filterwarnings("ignore:Observation.* (is not a NumPy|probably should be|all zeros)")
@pytest.mark.parametrize("options", [{}, {"size": 4}, {"game": Nim}])
def test_the_libraries_own_checks_pass(options):
    api_test(TurnAECEnv(**options))
    seed_test(lambda: TurnAECEnv(**options))
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make("sparring/Reversi-v0", **options).unwrapped)


def test_the_first_position_from_each_side():
    env = TurnAECEnv()
    env.reset()
    black, white = map(env.observe, env.agents)
    assert np.argwhere(black["observation"][..., 0]).tolist() == [[3, 4], [4, 3]]  # e4, d5
    assert np.array_equal(black["observation"], white["observation"][..., ::-1])
    assert np.flatnonzero(black["action_mask"]).tolist() == [19, 26, 37, 44]  # d3, c4, f5, e6
    assert not white["action_mask"].any()


@pytest.mark.parametrize("seat", [0, 1])
def test_a_policy_plays_the_same_as_in_a_tournament(seat):
    env = TurnEnv(opponent="random", seat=seat)
    env.reset(seed=3)
    met = env.opponent
    _, reward, info = play_round(env, 3)[-1]
    seats = Seat(seat, "", Player(Hasher), 0), Seat(1 - seat, "", met.player, met.seed)
    outcome = Reversi().play(seats[::-1] if seat else seats, 0)
    assert (info["scores"], env.episode.plies) == (outcome.scores, outcome.steps)
    assert reward == np.sign(outcome.scores[seat] - outcome.scores[1 - seat])


def test_recorded_games_reward_their_winners(shared):
    with (shared / "reversi" / "tournament-games-2020.csv").open() as file:
        games = list(islice(csv.DictReader(file), 20))
    env = TurnAECEnv()
    for game in games:
        env.reset()
        for column, row in zip(game["moves"][::2], game["moves"][1::2], strict=True):
            if env.last()[0]["action_mask"][PASS]:
                env.step(PASS)
            env.step(8 * (int(row) - 1) + "abcdefgh".index(column.lower()))
        lead = np.sign(int(game["black"]) - int(game["white"]))
        assert env.rewards == {"player_0": lead, "player_1": -lead}
        assert all(env.terminations.values())


def test_an_illegal_action_forfeits_and_one_out_of_range_is_refused():
    env = TurnEnv(seat=0)
    env.reset(seed=0)
    with pytest.raises(InputError, match=r"reversi environment has no action 65.* 0 to 64"):
        env.step(65)
    _, reward, over, _, info = env.step(0)
    assert (reward, over, info["ending"]) == (-1, True, "illegal")


def test_a_game_that_the_opponent_ends_at_once_is_lost():
    env = TurnEnv(Nim, seat=1, heap=1)
    env.reset(seed=0)
    assert env.step(0)[1:3] == (-1, True)


def test_an_opponents_illegal_action_is_raised():
    class Cheat(Bot):
        def act(self, view):
            return 0

    with pytest.raises(OpponentError, match=r"Cheat failed .*a1 is not legal"):
        TurnEnv(opponent=Cheat, seat=1).reset()


def test_a_game_without_turns_is_refused():
    with pytest.raises(InputError, match="fightingice is no TurnGame"):
        TurnAECEnv("fightingice")


def test_a_picture_shows_the_discs():
    env = TurnAECEnv(size=4, render_mode="rgb_array")
    env.reset()
    brightness = env.render()[48::96, 48::96, 0]
    assert (brightness[1:3, 1:3] > 128).tolist() == [[True, False], [False, True]]


def test_a_missing_extra_names_its_install_command():
    code = "import sys; sys.modules['pettingzoo'] = None; import sparring.plugins.envs"
    done = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True)
    assert 'pip install "sparring[rl]"' in done.stderr
