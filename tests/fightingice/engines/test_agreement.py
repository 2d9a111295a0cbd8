"""The simulator against the real engines: live where one is installed, and from recordings."""

import msgspec
import numpy as np
import pytest
from engine_fights import RECORDINGS, needs, numbers_in, play_on
from fights import terms_of

from sparring.core import Bot
from sparring.fightingice import DELAY, Key, Terms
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
    logs, bots = play_on(version, terms)
    native_logs, native_bots = play_on("native", terms)
    assert len(logs) == 2
    for log, native_log in zip(logs, native_logs, strict=True):
        np.testing.assert_array_equal(log, native_log)
    for bot, native in zip(bots, native_bots, strict=True):
        assert len(bot.views) > 100
        assert (bot.rules, bot.rounds) == (native.rules, native.rounds)
        for view, native_view in zip(bot.views, native.views, strict=True):
            assert view == native_view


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
