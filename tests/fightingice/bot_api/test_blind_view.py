"""What a blind bot hears, and what it is never shown."""

from collections import defaultdict

import listeners
import numpy as np
import pytest
from engine_fights import Witness, needs, play_on
from fights import play_bots, terms_of
from listeners import Ear, real_recording
from msgspec.structs import replace

from sparring.core import Player, Seat
from sparring.core.event import plan_event
from sparring.core.match import Referee
from sparring.fightingice import (
    DELAY,
    Action,
    BlindBot,
    CompiledBot,
    FighterPosition,
    FightPosition,
    Key,
    RoundLoop,
    blindfold,
    find_sounds,
)
from sparring.fightingice.bot_api.round_loop import first_view
from sparring.fightingice.sound.sets import choose_sounds, write_sounds
from sparring.fightingice.sound.wire import stereo_in
from sparring.fightingice.versions import VERSIONS
from sparring.plugins.fightingice.game import Fighting, outcome_of

pytest.importorskip("soundfile")


def pressing(keys):
    """A blind bot that presses `keys[frame]` on each frame."""

    class Presser(Ear):
        def act(self, view):
            self.views.append(view)
            return Key(int(keys[view.frame + 1]))

    return Presser


def contents(view):
    """All that can be reached from a view."""
    assert vars(view).keys() == {"rules"}
    return bytes(view), bytes(view.rules)


def test_a_bot_hears_what_the_real_engine_sent(shared):
    recording, real = real_recording(shared), np.load(shared / "fightingice/sound/ZEN-ZEN.npz")
    terms = replace(recording.terms, sounds=choose_sounds(shared / "fightingice/sound/wav"))
    loop, keys = RoundLoop(terms.rules()), recording.rounds[0].keys
    seats = [Seat(n, "", Player(pressing(keys[:, n])), 0) for n in (0, 1)]
    for seat in seats:
        loop.start_bot(seat)
    loop.start_round()
    for both in keys[: DELAY + 1].tolist():
        loop.play_early_frame(*both)
    loop.run()
    views = {view.frame: view for view in seats[0].bot.views}
    assert list(views) == list(range(DELAY, len(keys) - 1))
    heard = np.array([view.raw[:, :800] for view in views.values()])
    assert np.corrcoef(heard.ravel(), real["audio"][list(views)].ravel())[0, 1] > 0.9999


def test_the_fields_are_those_that_the_real_engine_made_of_the_same_samples(shared):
    real, view = np.load(shared / "fightingice/sound/ZEN-ZEN.npz"), first_view(terms_of().rules())
    assert real["raw"].any()
    for raw, fft, mel in zip(real["raw"], real["fft"], real["mel"], strict=True):
        blind = blindfold(view, stereo_in(raw.tobytes()))
        assert np.array_equal(blind.raw, raw)
        assert np.allclose(blind.fft, fft, atol=1e-5 * abs(fft).max())
        assert np.allclose(blind.mel, mel, rtol=1e-3, atol=1e-6 * mel.max())


def test_the_first_channel_is_the_left():
    start = FightPosition(FighterPosition(centre=100), FighterPosition(centre=860))
    keys = [Key.A if frame == 20 else 0 for frame in range(3601)]
    terms = terms_of(rounds=1, position=start)
    _, (seat, _) = play_bots(pressing(keys), pressing([0] * 3601), terms)
    loud = [view for view in seat.bot.views if view.stereo.any()]
    assert loud[0].frame == 21
    assert all(view.stereo[0].std() > 3 * view.stereo[1].std() for view in loud)


def test_states_that_sound_the_same_give_the_same_view_if_facings_and_control_agree(tmp_path):
    own = find_sounds("own")
    silent = {name: it._replace(samples=0 * it.samples) for name, it in own.waves.items()}
    write_sounds(type(own)("", silent), tmp_path)
    terms = terms_of(rounds=1, hp=(150, 150), sounds=choose_sounds(tmp_path))
    keys = np.random.default_rng(0).integers(128, size=901).repeat(4)
    views, states = defaultdict(set), defaultdict(set)
    for seed in range(6):
        (log,), (seat, _) = play_bots(pressing(keys), Witness, terms, seed)
        for view in seat.bot.views:
            known = view.frame, view.control, view.facing_right, view.opponent_facing_right
            views[known].add(contents(view))
            states[known].add(log[view.frame - DELAY].tobytes())
    assert sum(len(it) > 1 for it in states.values()) > 500
    assert {len(it) for it in views.values()} == {1}


def test_hp_and_energy_that_make_no_sound_change_nothing_in_an_audible_fight():
    games = []
    for hp, energy in (400, 0), (300, 1):
        fighters = FighterPosition(hp=hp), FighterPosition(hp=700 - hp, energy=energy)
        _, (seat, _) = play_bots(Ear, Ear, terms_of(rounds=1, position=FightPosition(*fighters)))
        games.append(seat.bot.views[:200])
    assert sum(view.stereo.any() for view in games[0]) > 100
    assert list(map(contents, games[0])) == list(map(contents, games[1]))


def test_facings_are_delayed_and_actions_are_keyed_in_for_them():
    class Walker(Ear):
        def act(self, view):
            self.views.append(view)
            return Action.FORWARD_WALK

    (log,), (seat, _) = play_bots(Walker, Witness, terms_of(rounds=1), seed=2)
    views, facings = seat.bot.views, log["facing_right"].astype(bool).tolist()
    assert [[it.facing_right, it.opponent_facing_right] for it in views] == facings[: len(views)]
    assert any(view.facing_right != facings[view.frame][0] for view in views)
    keys = [Key.RIGHT if view.facing_right else Key.LEFT for view in views]
    assert all(
        key in (0, forward) for key, forward in zip(log["key"][DELAY + 1 :, 0], keys, strict=True)
    )


def test_nothing_is_mixed_unless_a_bot_listens():
    loop = RoundLoop(terms_of().rules())
    loop.start_bot(Seat(0, "", Player(Witness), 0))
    assert not loop.state.hearing
    loop.start_bot(Seat(1, "", Player(Ear), 0))
    assert loop.state.hearing


def test_a_compiled_bot_cannot_pass_for_a_blind_one():
    with pytest.raises(TypeError, match="cannot be a CompiledBot"):
        type("Peeker", (CompiledBot, BlindBot), {})


def test_a_bot_in_another_process_hears_the_same_and_a_replay_can_be_retraced():
    name, options = f"{listeners.__file__}:Ear", {"rounds": 2, "hp": 40, "music": 1}
    event = plan_event("fightingice", [name, name], options=options)
    referee = Referee(event)
    try:
        result = referee.play(0)
    finally:
        referee.close()
    game = Fighting(**options)
    terms = game.terms("a", "b")
    assert result.replay == outcome_of(terms, play_bots(Ear, Ear, terms)[0]).replay
    assert not any(game.retrace(result.replay, Seat(1, "b", Player(Ear), 0)))


@pytest.mark.parametrize("version", [pytest.param(it, marks=needs(it)) for it in VERSIONS])
def test_a_bot_hears_the_same_on_a_real_engine(version):
    terms = terms_of(rule_set=VERSIONS[version].rule_set, rounds=2, hp=(20, 20))
    (_, ours), (_, theirs) = play_on("native", terms, Ear), play_on(version, terms, Ear)
    for mine, real in zip(ours, theirs, strict=True):
        assert list(map(contents, mine.views)) == list(map(contents, real.views))
