"""The shipped champion in play, and its weights file."""

import zipfile
from functools import partial
from random import Random

import numpy as np
import pytest
from fights import terms_of
from learners import play_round

from sparring.bots.baselines.rule_fighter import RuleFighter
from sparring.bots.champion import weights as stored
from sparring.bots.champion.bot import Champion
from sparring.bots.champion.opponent_model import Hypothesis
from sparring.bots.mcts.bot import Mcts
from sparring.core import Bot, InputError, Player, Seat
from sparring.core.event import plan_event
from sparring.core.store import FileFormat, save_arrays
from sparring.fightingice import Action, Terms, find_tables
from sparring.fightingice.bot_api.round_loop import first_view
from sparring.fightingice.characters.variants import vary
from sparring.fightingice.engines.native.lockstep import NativeEngine
from sparring.fightingice.features import ACTIONS
from sparring.fightingice.replays.recording import RecordedRound, Recording
from sparring.plugins.envs import FightEnv
from sparring.plugins.fightingice.leagues import style as counting
from sparring.plugins.fightingice.states import round_states

QUICK = {"guesses": 8}


def fight(options, opponent, terms, seat=0, bot=Champion, **theirs):
    """The champion's lead at the end of each round, the logs, and the bot."""
    players = [Player(bot, options), Player(opponent, theirs)][:: -1 if seat else 1]
    seats, logs = tuple(Seat(n, f"P{n}", player, n) for n, player in enumerate(players)), []
    NativeEngine().play(terms, seats, logs)
    leads = [int(log["hp"][-1, seat]) - int(log["hp"][-1, 1 - seat]) for log in logs]
    return leads, logs, seats[seat].bot


@pytest.mark.parametrize(
    ("seat", "terms"),
    [
        (0, {}),
        (1, {"rule_set": "7.1"}),
        (1, {"hp": (1000, 1000), "rounds": 1}),
        (0, {"hp": (0, 0), "rounds": 1}),
    ],
)
def test_it_routs_mcts_on_tables_that_it_never_saw(seat, terms):
    tables = [vary(find_tables(name), 0.25, Random(seat)) for name in ("KESTREL", "BASALT")]
    leads, *_ = fight(QUICK, Mcts, Terms(tuple(tables), **terms), seat, iterations=23)
    assert min(leads) > 100


def test_search_beats_the_policy_that_it_sharpens():
    leads, *_ = fight(
        {"guesses": 24}, Champion, terms_of("KESTREL", "KESTREL", rounds=16), guesses=0
    )
    assert np.mean(leads) > 20


def test_one_seed_gives_one_game():
    first, second = (fight(QUICK, RuleFighter, terms_of(rounds=2))[1] for _ in range(2))
    assert all(map(np.array_equal, first, second))


@pytest.mark.parametrize("part", ["their-moves", "model", "early-keys"])
def test_leaving_a_part_out_changes_its_play(part):
    game = partial(fight, opponent=RuleFighter, terms=terms_of(rounds=1))
    assert not np.array_equal(game(QUICK)[1][0], game({**QUICK, "without": part})[1][0])


@pytest.mark.parametrize("habit", [Action.CROUCH_B, Action.STAND_FA])
def test_it_learns_what_this_opponent_does(habit):
    class Creature(Bot):
        def act(self, view):
            return habit if view.control else None

    forecasts = []

    class Watched(Champion):
        def act(self, view):
            model = self.memory.model
            probs = np.array(model.pending[np.argmax(model.evidence)].probs)
            if probs[ACTIONS.index(habit)]:
                forecasts.append(probs[ACTIONS.index(habit)] / probs.sum())
            super().act(view)  # unanswered, or the opponent would hardly get to choose

    seats = Seat(0, "us", Player(Watched, QUICK), 0), Seat(1, "them", Player(Creature), 0)
    NativeEngine().play(terms_of(), seats, [])
    assert forecasts[0] < 0.2 < 0.6 < np.median(forecasts[-200:])


@pytest.mark.parametrize("network", ["policy", "exploiter"])
def test_it_recognises_its_own_policy_and_that_policys_exploiter(tmp_path, network):
    save(tmp_path / "it.npz", policy=getattr(stored.load_weights(stored.SHIPPED), network))
    theirs = {"guesses": 0, "weights": tmp_path / "it.npz"}
    *_, bot = fight({"guesses": 1}, Champion, terms_of("KESTREL", "KESTREL"), **theirs)
    assert np.argmax(bot.memory.model.evidence) == Hypothesis[network.upper()]


def test_it_still_wins_when_it_is_not_shown_some_frames():
    class Late(Champion):
        def act(self, view):
            return super().act(view) if self.rng.random() > 0.03 else None

    leads, *_ = fight(QUICK, RuleFighter, terms_of(), bot=Late)
    assert min(leads) > 100


def test_it_is_an_opponent_in_an_environment():
    *_, info = play_round(FightEnv("champion:guesses=2"), 0)[-1]
    assert info["hp"][0] == 0 < info["hp"][1]


def test_past_its_deadline_it_answers_without_a_guess():
    view = first_view(terms_of().rules())
    view.deadline_ns = 1
    bots = Champion(guesses=10_000), Champion(guesses=0)
    for bot in bots:
        bot.memory.actor.rng.state = 7
        bot.act(view)
    assert bots[0].memory.actor.rng == bots[1].memory.actor.rng


@pytest.mark.parametrize(
    ("style", "counter"),
    [("rushdown", "Combos"), ("zoning", "Distance"), ("zoning", "Projectiles")],
)
def test_a_style_raises_its_counters(style, counter):
    terms, count = (
        terms_of("KESTREL", "KESTREL", rule_set="7.1", rounds=20),
        getattr(counting, style),
    )

    def total(own):
        _, logs, _ = fight({"guesses": 0, "style": own}, Champion, terms, guesses=0)
        rounds = [RecordedRound(log["key"], np.arange(len(log)), log) for log in logs]
        states = round_states(Recording(terms, rounds))
        return sum(count(*each["fighters"].T)[counter] for each in states)

    assert total(style) > total("standard")


def test_speedrunning_is_quicker():
    def frames(style):
        terms = terms_of("KESTREL", "KESTREL", rounds=20)
        return sum(map(len, fight({"guesses": 0, "style": style}, Mcts, terms, iterations=23)[1]))

    assert frames("speedrunning") < frames("standard")


def test_the_shipped_weights_are_small():
    assert 0 < sum(file.stat().st_size for file in stored.SHIPPED.parent.glob("*.npz")) < 10_000_000


def test_an_entry_has_the_weights_and_nothing_of_training(sparring, tmp_path):
    pytest.importorskip("py4j")
    sparring("export", "champion", "--engine", "4.5")
    with zipfile.ZipFile(tmp_path / "ChampionAI.zip") as entry:
        assert "ChampionAI/sparring/bots/champion/weights.npz" in entry.namelist()
        assert not any("training" in name for name in entry.namelist())
        assert b"torch" not in entry.read("ChampionAI/requirements.txt")


def save(path, kind=stored.KIND, version=stored.VERSION, **changes):
    shipped = stored.load_weights(stored.SHIPPED)
    arrays = {name: getattr(shipped, name) for name in ("policy", "value", "exploiter")} | changes
    save_arrays(path, FileFormat(kind, version), stored.ChampionOrigin(("ZEN",), 1, 0), **arrays)


def cut_short(path):
    path.write_bytes(stored.SHIPPED.read_bytes()[:50_000])


def flip_a_byte(path):
    content = bytearray(stored.SHIPPED.read_bytes())
    content[len(content) // 3] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda path: None, "There is no"),
        (cut_short, "damaged"),
        (flip_a_byte, "damaged"),
        (partial(save, version=3), "format 3"),
        (partial(save, kind="recipe"), "its kind is 'recipe'"),
        (partial(save, policy=np.zeros(5, "f")), "should be"),
        (partial(save, value=np.array(["text"])), "should be"),
        (partial(save, value=np.full(stored.size_of(stored.VALUE_WIDTHS), np.nan)), "NaN"),
        (partial(save, value=np.full(stored.size_of(stored.VALUE_WIDTHS), 1e30)), "too large"),
    ],
)
def test_bad_weights_are_an_error_before_any_game(tmp_path, write, message):
    write(tmp_path / "bad.npz")
    with pytest.raises(InputError, match=message):
        plan_event("fightingice", [f"champion:weights={tmp_path / 'bad.npz'}", "random"])
