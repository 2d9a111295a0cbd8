"""The simulator against the real engines: live where one is installed, and from recordings."""

import msgspec
import numpy as np
import pytest
from engine_fights import RECORDINGS, Witness, needs, numbers_in, on_engine, play_on
from fights import terms_of

from sparring.core import Bot
from sparring.fightingice import DELAY, Action, Key, Terms
from sparring.fightingice.versions import VERSIONS


@pytest.mark.parametrize(
    ("version", "first", "second", "hp"),
    [
        pytest.param("4.5", "ZEN", "GARNET", 400, marks=needs("4.5")),
        pytest.param("4.5", "KESTREL", "LUD", 0, marks=needs("4.5")),
        pytest.param("7.0", "BASALT", "ZEN", 40, marks=needs("7.0")),
        pytest.param("7.1", "GARNET", "KESTREL", 40, marks=needs("7.1")),
    ],
)
def test_an_engine_plays_and_shows_what_the_simulator_does(version, first, second, hp):
    terms = terms_of(first, second, rule_set=VERSIONS[version].rule_set, hp=(hp, hp), rounds=2)
    play_on_both(version, terms, Witness)


class Specialist(Witness):
    """Also uses the super whenever it can, and other special moves often."""

    def act(self, view):
        usual = super().act(view)
        if Action.STAND_D_DF_FC in view.legal_actions:
            return Action.STAND_D_DF_FC
        specials = [action for action in view.legal_actions if "_D_" in action.name]
        return self.rng.choice(specials) if specials and self.rng.random() < 0.2 else usual


@on_engine("7.1")
def test_the_characters_of_2026_agree_through_supers_and_projectiles():
    terms = terms_of("GARNET", "NEZ", rule_set="7.1", rounds=1)
    (log,), (bot, _) = play_on_both("7.1", terms, Specialist)
    assert (log["action"] == Action.STAND_D_DF_FC).any(axis=0).all()
    assert any(view.fight.projectile_count for view in bot.views)


def play_on_both(version, terms, kind):
    """The engine's logs and bots, once the simulator is seen to give the same."""
    logs, bots = play_on(version, terms, kind)
    native_logs, native_bots = play_on("native", terms, kind)
    assert len(logs) == terms.rounds
    for log, native_log in zip(logs, native_logs, strict=True):
        np.testing.assert_array_equal(log, native_log)
    for bot, native in zip(bots, native_bots, strict=True):
        assert len(bot.views) > 100
        assert (bot.rules, bot.rounds) == (native.rules, native.rounds)
        for view, native_view in zip(bot.views, native.views, strict=True):
            assert view == native_view
    return logs, bots


@pytest.mark.parametrize("version", ["4.5", "7.0", "7.1"])
@pytest.mark.parametrize("characters", ["KESTREL-BASALT", "BASALT-KESTREL"])
def test_the_simulator_agrees_with_a_recording_of_our_characters(version, characters):
    recording = np.load(RECORDINGS / f"{version}-{characters}.npz")
    keys, shown = recording["keys"].tolist(), []

    class Replayer(Bot):
        def act(self, view):
            if view.seat == 0:
                shown.extend(numbers_in(view.fight))
            return Key(keys[view.frame + DELAY + 1][view.seat])

    terms = msgspec.json.decode(recording["terms"].tobytes(), type=Terms)
    (log,), _ = play_on("native", terms, Replayer)
    assert len(log) == len(keys)
    np.testing.assert_array_equal(shown, recording["states"])
