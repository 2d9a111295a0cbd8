"""What users put in: observations, rewards, pools, tables, positions and the options of reset."""

from collections import Counter

import numpy as np
import pytest
from fights import terms_of
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from learners import play_on, play_round

from sparring.core import InputError, Player, Seat
from sparring.core.jit import compiled
from sparring.fightingice import FighterPosition, FightPosition, find_tables
from sparring.fightingice.engines.native.lockstep import NativeEngine
from sparring.fightingice.features import FEATURE_NAMES
from sparring.fightingice.learnt import PolicyBot
from sparring.plugins.envs import FightEnv, FightParallelEnv, FightVectorEnv, TurnAECEnv, TurnEnv

CORNERED = FightPosition(
    FighterPosition(60, hp=30), FighterPosition(200, hp=90), frame=3000, seat=1
)


@compiled
def usual_reward(rules, before, after, seat, over):
    was = before.fighters[seat].hp - before.fighters[1 - seat].hp
    lead = max(after.fighters[seat].hp, 0) - max(after.fighters[1 - seat].hp, 0)
    return (lead - was) / 100 + over * ((lead > 0) - (lead < 0))


@compiled
def sight(rules, view):
    return np.array(((view.distance, view.frame), (view.me.hp, rules.hp[0])))


@pytest.mark.parametrize("is_compiled", [True, False])
@pytest.mark.parametrize(
    "options",
    [
        {"position": CORNERED},
        {"opponent": None, "hp": 30},
        {"autoreset_mode": "SameStep", "hp": 30},
    ],
)
def test_the_usual_reward_can_be_written_as_ones_own(is_compiled, options):
    reward = usual_reward if is_compiled else usual_reward.py_func
    rewards = []
    for env in FightVectorEnv(4, **options), FightVectorEnv(4, reward=reward, **options):
        env.reset(seed=0)
        rewards.append(np.array([step[1] for step in play_on(env, 200)]))
    assert rewards[1] == pytest.approx(rewards[0])
    assert (abs(rewards[0]) > 1).sum() > 4


def test_an_own_reward_adds_to_the_weights_that_are_given():
    env = FightEnv("rules", hp=20, reward=lambda *_: 0.5, win_reward=3)
    rewards = [reward for _, reward, _ in play_round(env, 0, lambda *_: 0)[1:]]
    assert rewards == [0.5] * (len(rewards) - 1) + [-2.5]


class Watcher(PolicyBot):
    observation_function = staticmethod(sight)

    def __init__(self):
        self.seen = []

    def choose(self, features, mask):
        self.seen.append(features)
        return 0


@pytest.mark.parametrize("observation", [sight, sight.py_func])
def test_an_own_observation_is_the_same_in_a_tournament(observation):
    env = FightEnv("rules", seat=1, character="KESTREL", observation=observation)
    seen = [features for features, *_ in play_round(env, 0, lambda *_: 0)]
    assert all(features in env.observation_space for features in seen)
    met = env.batch.opponents[0]
    seats = Seat(0, "", met.player, met.seed), Seat(1, "", Player(Watcher), 0)
    NativeEngine().play(terms_of("KESTREL", "KESTREL", rounds=1), seats, [])
    assert data_equivalence(tuple(seen[:-1]), tuple(seats[1].bot.seen), exact=True)


def test_compiled_and_python_observations_agree_in_self_play():
    envs = [FightVectorEnv(4, None, hp=20, observation=it) for it in (sight, sight.py_func)]
    assert data_equivalence(*((env.reset(seed=0), play_on(env, 100)) for env in envs), exact=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"reward": lambda *_: None}, "finite number, not None"),
        ({"observation": lambda rules, view: [0] * (1 + bool(view.frame))}, "one shape"),
    ],
)
def test_a_function_that_goes_wrong_ends_the_round(options, message):
    env = FightEnv(**options)
    with pytest.raises(InputError, match=message):
        play_round(env, 0)
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_a_critic_sees_hits_that_the_policy_does_not_see_yet():
    env, hp, hidden = FightVectorEnv(2, by="frame"), FEATURE_NAMES.index("me.hp"), 0
    env.reset(seed=0)
    for _ in range(600):
        features, *_, info = env.step([0, 0])
        assert env.state() in env.state_space
        assert env.state()[:, hp] == pytest.approx(info["hp"][:, 0] / 400)
        assert env.true_fight(1).fighters[info["seat"][1]].hp == info["hp"][1, 0]
        hidden += (features[:, hp] > env.state()[:, hp]).sum()
    assert hidden


@pytest.mark.parametrize(("kind", "other"), [(FightEnv, "rules"), (TurnEnv, "greedy")])
def test_a_pool_has_weights_that_can_change(kind, other):
    env = kind(opponent={"random": 3, other: 1})
    met = Counter(env.reset(seed=seed)[1]["opponent"] for seed in range(400))
    assert met[other] == pytest.approx(100, abs=25)
    env.set_opponents({"random": 0, other: 1})
    assert env.step(0)[-1]["opponent"] in met
    assert {env.reset(seed=seed)[1]["opponent"] for seed in range(20)} == {other}


def test_rows_finish_their_games_before_they_meet_the_new_pool():
    env = FightVectorEnv(3, "random", hp=10)
    env.reset(seed=0)
    env.set_opponents("rules")
    steps = play_on(env, 300)
    rounds = sum(over & (info["opponent"] == "random") for _, _, over, _, info in steps)
    assert rounds.tolist() == [3, 3, 3]
    assert set(steps[-1][-1]["opponent"]) == {"rules"}


def test_tables_vary_by_episode_and_by_seed():
    def tables(env, seed):
        play_round(env, seed)
        first, second = map(bytes, env.batch.loops[0].rules.characters)
        assert first == second
        return first

    env = FightEnv(hp=10, vary=0.3)
    drawn = [tables(env, seed) for seed in (0, None, None, 0)]
    assert len({*drawn, tables(FightEnv(hp=10), 0)}) == 4
    assert drawn[0] == drawn[3]
    swapped = FightEnv(hp=10, character="KESTREL", vary=lambda *_: find_tables("BASALT"))
    assert tables(swapped, 0) == bytes(find_tables("BASALT").character())


def test_the_options_of_reset_hold_for_one_episode():
    env = FightEnv(seat=0, hp=20)
    options = {
        "seat": 1,
        "hp": np.int64(10),
        "opponent": "rules",
        "character": ("BASALT", "KESTREL"),
    }
    _, info = env.reset(seed=0, options=options)
    assert (info["seat"], info["hp"].tolist(), info["opponent"]) == (1, [10, 10], "rules")
    assert env.batch.loops[0].rules.names == ("KESTREL", "BASALT")
    while not env.step(0)[2]:
        pass
    _, info = env.reset()
    assert (info["seat"], info["hp"].tolist(), info["opponent"]) == (0, [20, 20], "random")


def test_an_episode_starts_from_a_position(tmp_path):
    CORNERED.save(tmp_path / "cornered.toml")
    features, info = FightEnv().reset(options={"position": tmp_path / "cornered.toml"})
    assert (info["seat"], info["hp"].tolist(), info["frames"]) == (1, [90, 30], 14)
    assert features[FEATURE_NAMES.index("seen_distance")] == pytest.approx(140 / 960)
    assert FightParallelEnv().reset(options={"position": CORNERED})[1]["player_0"]["hp"][0] == 30

    saved = FightPosition(characters=("BASALT", "KESTREL"), seat=1, full_hp=50)
    env = FightVectorEnv(16, position=[CORNERED, saved])
    hp = env.reset(seed=0)[1]["hp"][:, 0].tolist()
    assert set(hp) == {90, 50}
    assert env.batch.loops[hp.index(50)].rules.names == saved.characters


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        (FightEnv, {"sead": 1}, "Did you mean 'seat'. Choices: character, hp, opponent, position"),
        (FightEnv, {"seat": 2}, "seat is 0, 1"),
        (FightEnv, {"hp": -1}, "HP must be"),
        (FightEnv, {"opponent": {"rules": -1}}, "weights are numbers"),
        (FightEnv, {"position": 3}, "FightPosition"),
        (FightVectorEnv, {"opponent": "rulez"}, "Did you mean 'rules'"),
        (FightParallelEnv, {"seat": 1}, "Unknown option of reset 'seat'"),
        (TurnEnv, {"hp": 1}, "Choices: opponent, position, seat"),
        (TurnEnv, {"position": [0]}, "a1 is not legal"),
        (TurnAECEnv, {"position": TurnAECEnv(size=4).episode.position}, "not one of reversi"),
    ],
)
def test_bad_options_of_reset_are_named(kind, options, message):
    with pytest.raises(InputError, match=message):
        kind().reset(options=options)


def discs_gained(before, after, seat):
    return after.scores[seat] - before.scores[seat]


def test_turn_based_games_are_as_open():
    own = {"size": 6, "reward": discs_gained, "observation": lambda it, seat: it.scores}
    env = TurnEnv(**own)
    opening = env.episode.position.legal_actions[:1]
    features, info = env.reset(seed=0, options={"position": opening})
    assert (features.tolist(), info["seat"]) == ([4, 1], 1)
    steps = play_round(env, 0)
    assert 2 + sum(reward for _, reward, _ in steps) == steps[-1][0][steps[-1][2]["seat"]]

    both, totals = TurnAECEnv(**own), Counter()
    both.reset()
    for agent in both.agent_iter():
        seen, reward, over, _, info = both.last()
        totals[agent] += reward
        both.step(None if over else seen["action_mask"].argmax())
    assert tuple(2 + total for total in totals.values()) == info["scores"]
