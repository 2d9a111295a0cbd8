"""The compiled network against numpy, and its file."""

import numpy as np
import pytest
from fights import play_bots, terms_of
from learners import play_round, random_layers

from sparring.bots.baselines.rule_fighter import RuleFighter
from sparring.bots.network.bot import NetworkBot
from sparring.core import InputError
from sparring.core.event import plan_event
from sparring.fightingice.bot_api.round_loop import first_view
from sparring.fightingice.features import ACTIONS, observe
from sparring.fightingice.learnt import PolicyBot
from sparring.fightingice.networks import read_network, save_network
from sparring.plugins.envs import FightEnv


def logits_of(layers, activation, features, mask):
    for weight, bias in layers[:-1]:
        sums = weight @ features + bias
        features = np.tanh(sums) if activation == "tanh" else np.maximum(sums, 0)
    return np.where(mask, layers[-1][0] @ features + layers[-1][1], -np.inf)


@pytest.fixture
def file(tmp_path):
    save_network(tmp_path / "net.npz", random_layers(8))
    return tmp_path / "net.npz"


@pytest.mark.parametrize(
    ("hidden", "activation", "stepping"),
    [((), "relu", "decision"), ((33,), "relu", "frame"), ((64, 17, 20), "tanh", "decision")],
)
def test_it_plays_the_game_that_numpy_would(file, hidden, activation, stepping):
    layers = random_layers(*hidden)
    save_network(file, layers, activation, stepping)

    class InNumpy(PolicyBot):
        by = stepping

        def choose(self, features, mask):
            return logits_of(layers, activation, features, mask).argmax()

    class Greedy(NetworkBot):
        def __init__(self):
            super().__init__(file, temperature=0)

    assert np.array_equal(*(play_bots(bot, RuleFighter)[0][0] for bot in (InNumpy, Greedy)))


@pytest.mark.parametrize("temperature", [1.0, 3.0])
def test_it_draws_legal_actions_by_their_softmax(file, temperature):
    view, bot = first_view(terms_of().rules()), NetworkBot(file, temperature)
    bot.memory.rng.state = 1
    drawn = [ACTIONS.index(bot.act(view) or 0) for _ in range(20_000)]
    shares = np.bincount(drawn, minlength=len(ACTIONS)) / len(drawn)
    odds = np.exp(logits_of(random_layers(8), "relu", *observe(view)) / temperature)
    assert shares == pytest.approx(odds / odds.sum(), abs=0.01)
    assert not shares[odds == 0].any()


def test_it_is_an_opponent_and_a_new_file_is_noticed(file):
    env = FightEnv(f"network:weights={file}")
    before = play_round(env, 0)[-1][0]
    save_network(file, random_layers(8, seed=1))
    assert not np.array_equal(play_round(env, 0)[-1][0], before)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format 2: upgrade"),
        ({"features": 2}, "features has format 2: upgrade"),
        ({"activation": "gelu"}, "Unknown activation"),
        ({"by": "round"}, "way of stepping"),
        ({"weight0": np.zeros((8, 144))}, r"needs \(n, 186\)"),
        ({"weight1": np.zeros((5, 8)), "bias1": np.zeros(5)}, "5 outputs"),
        ({"bias0": np.full(8, np.nan)}, "NaN"),
        ({"bias0": np.array([print])}, "no network file"),
        ({"weight2": np.zeros(1)}, "no network file"),
    ],
)
def test_a_wrong_file_is_refused_before_any_game(file, change, message):
    with np.load(file) as arrays:
        changed = {**arrays, **change}
    np.savez(file, **changed)
    with pytest.raises(InputError, match=message):
        plan_event("fightingice", [f"network:weights={file}", "random"])


def test_a_damaged_or_missing_file_is_named(file):
    whole = file.read_bytes()
    for content in (b"", b"text", whole[:-200], whole[:2000] + bytes(50) + whole[2050:]):
        file.write_bytes(content)
        with pytest.raises(InputError, match=r"net\.npz is no network file"):
            read_network(file)
    with pytest.raises(InputError, match="cannot be read"):
        NetworkBot(file.with_name("other.npz"))


def test_a_refused_network_leaves_the_old_file(file):
    before = file.read_bytes()
    with pytest.raises(InputError):
        save_network(file, random_layers(8)[:1])
    assert file.read_bytes() == before
