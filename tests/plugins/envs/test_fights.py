"""The fighting environments play the very games that a tournament does."""

import copy
import warnings
from concurrent.futures import ThreadPoolExecutor

import gymnasium
import numpy as np
import pytest
from fights import terms_of
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from learners import by_hash, play_round
from pettingzoo.test import parallel_api_test, parallel_seed_test

from sparring.core import Bot, InputError, Player, Seat
from sparring.core.jit import compiled
from sparring.core.registry import installed
from sparring.core.rng import Rng
from sparring.fightingice import Action, CompiledBot
from sparring.fightingice.engines.native.lockstep import NativeEngine
from sparring.fightingice.features import ACTIONS
from sparring.fightingice.learnt import PolicyBot
from sparring.plugins.envs import FightEnv, FightParallelEnv
from sparring.plugins.envs.opponents import OpponentError
from sparring.plugins.fightingice.game import outcome_of

PAIR = ("KESTREL", "BASALT")


class Hasher(PolicyBot):
    def __init__(self, by="decision"):
        self.by, self.seen = by, []

    def choose(self, features, mask):
        self.seen.append(features.tobytes() + mask.tobytes())
        return by_hash(features, mask)


class Diarist(Bot):
    """A plain Python bot that notes all that it is told."""

    latest = None

    def __init__(self):
        Diarist.latest, self.told = self, []

    def act(self, view):
        self.told.append(hash(bytes(view)))
        return self.rng.choice(view.legal_actions) if view.frame % 7 == 0 else None

    def on_game_end(self, outcome):
        self.told.append((outcome.scores, outcome.steps, outcome.rounds))


def tournament_game(terms, *seats):
    logs = []
    seats = tuple(sorted(seats, key=lambda seat: seat.index))
    NativeEngine().play(terms, seats, logs)
    outcome = outcome_of(terms, logs)
    for seat in seats:
        seat.finish(outcome)
    return outcome


def seen_in(features, info):
    return features.tobytes() + info["action_mask"].tobytes()


@pytest.mark.parametrize(
    ("opponent", "by", "seat", "rules"),
    [
        ("random", "decision", 0, "4.5"),
        ("random", "frame", 1, "7.1"),
        ("rules", "decision", 1, "7.1"),
        (Diarist, "decision", 1, "4.5"),
        (Diarist, "frame", 0, "4.5"),
    ],
)
def test_a_policy_sees_and_plays_the_same_as_in_a_tournament(opponent, by, seat, rules):
    env = FightEnv(opponent, by=by, seat=seat, character=PAIR, rules=rules)
    rounds = [play_round(env, seed) for seed in (5, None, None)]
    met = env.batch.opponents[0]

    mine = Seat(seat, "mine", Player(Hasher, {"by": by}), 0)
    theirs = Seat(1 - seat, "theirs", met.player, met.seed)
    terms = terms_of(*(PAIR[::-1] if seat else PAIR), rule_set=rules)
    outcome = tournament_game(terms, mine, theirs)

    assert [seen_in(f, info) for steps in rounds for f, _, info in steps[:-1]] == mine.bot.seen
    assert getattr(met.bot, "told", None) == getattr(theirs.bot, "told", None)
    for steps, result in zip(rounds, outcome.rounds, strict=True):
        hp = [result.points[seat], result.points[1 - seat]]
        assert steps[-1][2]["hp"].tolist() == hp
        assert sum(info["frames"] for *_, info in steps) == result.steps
        lead = hp[0] - hp[1]
        assert sum(reward for _, reward, _ in steps) == pytest.approx(lead / 100 + np.sign(lead))


@pytest.mark.parametrize("by", ["decision", "frame"])
def test_two_policies_play_the_same_as_in_a_tournament(by):
    env = FightParallelEnv(by=by, character=PAIR)
    features, infos = env.reset()
    seen = {agent: [] for agent in env.agents}
    while env.agents:
        actions = dict.fromkeys(env.agents, ACTIONS.index(Action.JUMP))  # ignored unless asked
        for agent in env.agents:
            if by == "frame" or infos[agent]["action_mask"].sum() > 1:
                seen[agent].append(seen_in(features[agent], infos[agent]))
                actions[agent] = by_hash(features[agent], infos[agent]["action_mask"])
        features, rewards, _, _, infos = env.step(actions)
        assert sum(rewards.values()) == 0

    seats = [Seat(index, "", Player(Hasher, {"by": by}), 0) for index in range(2)]
    outcome = tournament_game(terms_of(*PAIR, rounds=1), *seats)
    assert list(seen.values()) == [seat.bot.seen for seat in seats]
    assert tuple(infos["player_0"]["hp"]) == outcome.rounds[0].points


@pytest.mark.parametrize("by", ["decision", "frame"])
def test_the_libraries_own_checks_pass_without_a_warning(by):
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make("sparring/FightingICE-v0", by=by).unwrapped)
        parallel_api_test(FightParallelEnv(by=by), num_cycles=4000)
        parallel_seed_test(lambda: FightParallelEnv(by=by))


def test_seeds_deal_both_seats_and_every_opponent():
    env, dealt = FightEnv(["random", "rules"]), set()
    for seed in range(30):
        dealt.add((env.reset(seed=seed)[1]["seat"], env.batch.opponents[0].label))
    assert len(dealt) == 4
    first, again, other = (play_round(env, seed)[-1][0].tobytes() for seed in (1, 1, 2))
    assert first == again != other
    assert play_round(copy.deepcopy(env), 1)[-1][0].tobytes() == first


def test_an_opponent_lasts_one_game():
    env, met = FightEnv(Diarist, hp=20, rounds=2), []
    for _ in range(3):
        play_round(env)
        met.append(Diarist.latest)
    env.reset()
    env.reset()  # cuts the second game's second round short
    assert met[0] is met[1] is not met[2] is not Diarist.latest


def test_rewards_can_be_wins_alone_and_time_mode_has_no_knock_out():
    steps = play_round(FightEnv("rules", hp=0, hp_reward=0, win_reward=2), 0, lambda *_: 0)
    assert [reward for _, reward, _ in steps if reward] == [-2]
    assert sum(info["frames"] for *_, info in steps) == 3600
    assert steps[-1][2]["hp"][0] < 0


def test_a_picture_shows_each_fighter_where_it_is():
    env = FightEnv(render_mode="rgb_array")
    env.reset(seed=0)
    picture = env.render()
    assert picture.shape == (336, 480, 3)
    colours = [[0x38, 0xBD, 0xF8], [0xFB, 0x92, 0x3C]]
    for fighter, colour in zip(env.batch.loops[0].state.fight.fighters, colours, strict=True):
        body = fighter.body
        inside = picture[
            body.top // 2 + 2 : body.bottom // 2, body.left // 2 + 2 : body.right // 2 - 2
        ]
        assert (inside == colour).all(axis=2).sum() > 50  # its jacket
    with ThreadPoolExecutor() as threads:
        assert (threads.submit(env.render).result() == picture).all()


@pytest.mark.parametrize("action", [-1, len(ACTIONS), 2.0, None, "STAND_B", Action.STAND_B])
def test_a_bad_action_is_refused_and_changes_nothing(action):
    env, twin = FightEnv(), FightEnv()
    env.reset(seed=0)
    twin.reset(seed=0)
    with pytest.raises(InputError, match=r"fightingice environment has no action .* 0 to 43"):
        env.step(action)
    assert np.array_equal(env.step(3)[0], twin.step(np.array(3))[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"opponent": "randon"}, "Did you mean 'random'"),
        ({"opponent": "novice"}, "plugin 'reversi-bots' does not play fightingice"),
        ({"opponent": "java:MctsAi"}, "only inside its engine"),
        ({"opponent": dict}, "dict is no bot"),
        ({"opponent": Hasher()}, "pass the class Hasher"),
        ({"opponent": []}, "at least one"),
        ({"opponent": None}, "FightParallelEnv"),
        ({"by": "frames"}, "Did you mean 'frame'"),
        ({"seat": 2}, "seat is 0, 1"),
        ({"character": ["KESTREL"]}, "one character, or two"),
        ({"charcter": "ZEN"}, "Did you mean 'character'"),
        ({"win_rewards": 1}, "Did you mean 'win_reward'"),
        ({"hp_reward": float("nan")}, "hp_reward"),
        ({"reward": lambda before, after: 0}, r"function of \(rules, before, after, seat, over"),
        ({"observation": 3}, r"function of \(rules, view"),
        ({"observation": lambda rules, view: {}}, "array of numbers"),
        ({"vary": 2}, "vary is a fraction"),
        ({"engine": "4.5"}, "native simulator"),
        ({"render_mode": "human"}, "rgb_array"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        FightEnv(**options)


def test_stepping_needs_a_running_round():
    env = FightEnv(hp=10)
    with pytest.raises(ResetNeeded):
        env.step(0)
    play_round(env, 0)
    with pytest.raises(ResetNeeded):
        env.step(0)


class Crasher(Bot):
    def act(self, view):
        return 1 / 0 if view.frame > 5 else None


class Babbler(Bot):
    def act(self, view):
        return "kick"


@compiled
def _nonsense(rules, view, memory):
    return 99 if view.frame > 5 else 0


class CompiledBabbler(CompiledBot):
    decide = staticmethod(_nonsense)
    memory = Rng()


@pytest.mark.parametrize(
    ("bot", "cause"),
    [(Crasher, "ZeroDivisionError"), (Babbler, "'kick'"), (CompiledBabbler, "decide must return")],
)
def test_an_opponents_fault_is_raised_and_never_scored(bot, cause):
    env = FightEnv(bot)
    with pytest.raises(OpponentError, match=f"(?s){bot.__name__} failed.*{cause}"):
        play_round(env, 0)
    with pytest.raises(ResetNeeded):
        env.step(0)


def test_bots_that_promise_to_act_only_when_free_keep_it():
    for name in ("random", "rules"):
        kind = installed().bot_class(name, "fightingice")
        watched = type("Watched", (kind,), {"only_when_free": False})
        skipping, asking = (play_round(FightEnv(bot), 3) for bot in (kind, watched))
        assert [seen_in(f, i) for f, _, i in skipping] == [seen_in(f, i) for f, _, i in asking]
