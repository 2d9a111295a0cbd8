"""Following a fight by its sound."""

from random import Random

import numpy as np
import pytest
from fights import play_bots, terms_of

from sparring.bots.baselines.random_fighter import RandomFighter
from sparring.bots.baselines.rule_fighter import RuleFighter
from sparring.bots.blind.likelihood import Evidence, log_likelihood, use_templates
from sparring.bots.blind.spectra import mid_and_side, templates_of
from sparring.bots.blind.tracker import Tracker
from sparring.bots.blind.weights import weights_for
from sparring.fightingice import DELAY, BlindView, Fight, compose_music, find_sounds, step
from sparring.fightingice.positions import first_state
from sparring.fightingice.replays.dat import read_dat
from sparring.fightingice.sound import (
    SOUND_NAMES,
    Generator,
    Source,
    mix,
    new_bank,
    trigger_sounds,
)
from sparring.fightingice.sound.echoes import update_echoes

FRAMES = 600


def states_of(rules, keys):
    fight, states = first_state(rules, None), []
    for both in keys:
        step(rules, fight, *map(int, both))
        states.append(fight.copy())
    return states


def audio_of(rules, states, bank, stalls=()):
    """What bots get after each frame. A generator that is late at a frame misses the next."""
    generator, audio = Generator(), np.zeros((len(states) + 1, 2, 800), np.float32)
    for frame, state in enumerate(states):
        before = states[frame - 1] if frame else Fight()
        if frame - 1 in stalls:  # the echoes are the engine's, so they go on
            for seat, sounds in enumerate(generator.fighters):
                update_echoes(rules, before, state, seat, sounds.echoes)
        else:
            trigger_sounds(rules, bank, before, state, generator)
        mix(bank, generator, *audio[frame + 1])
    for frame in stalls:
        audio[frame + 1] = audio[frame]
    return audio


def followed(rules, sounds, states, audio, seat=0, missed=()):
    """For each view, whether the likeliest hypothesis has both fighters' actions and places."""
    tracker, right = Tracker(rules, sounds, weights_for(sounds, None)), []
    for frame in sorted(set(range(DELAY, len(states))) - set(missed)):
        me, them = (states[frame - DELAY].fighters[it] for it in (seat, 1 - seat))
        view = BlindView(frame=frame, round=1, seat=seat)
        view.facing_right, view.opponent_facing_right = me.facing_right, them.facing_right
        view.control = states[frame].fighters[seat].control
        view.keys[:] = [it.fighters[seat].pad.held for it in states[frame - DELAY + 1 : frame + 1]]
        view.stereo[:] = audio[frame]
        tracker.follow(view)
        right.append(all(map(alike, tracker.likeliest.fighters, states[frame - 1].fighters)))
    return np.array(right)


def alike(guess, truth):
    """Standing and guarding sound the same, so any two actions that keep control count as one."""
    same = guess.action == truth.action or (guess.control and truth.control)
    return same and abs(guess.x - truth.x) <= 20


@pytest.fixture(scope="module")
def game():
    terms = terms_of(rounds=1)
    (log,), _ = play_bots(RuleFighter, RandomFighter, terms)
    return terms.rules(), find_sounds("own"), states_of(terms.rules(), log["key"][:FRAMES])


@pytest.mark.parametrize("seat", [0, 1])
def test_it_follows_the_recording_of_the_official_generator(shared, seat):
    folder = shared / "fightingice"
    recording = read_dat(folder / "sound/ZEN-ZEN.dat", "7.1", folder / "characters")
    rules, rows = recording.terms.rules(), np.load(folder / "sound/ZEN-ZEN.npz")["audio"]
    audio = rows.reshape(-1, 800, 2).transpose(0, 2, 1)
    states = states_of(rules, recording.rounds[0].keys)
    # The players pressed random keys. Many moves sound alike, and a shot is silent at first.
    assert followed(rules, find_sounds(folder / "sound/wav"), states, audio, seat).mean() > 0.8


def test_it_follows_through_new_music_but_not_through_silence(game):
    rules, sounds, states = game
    audio = audio_of(rules, states, new_bank(sounds.waves, compose_music(1, 4)))
    assert followed(rules, sounds, states, audio).mean() > 0.9
    assert followed(rules, sounds, states[:300], 0 * audio).mean() < 0.3


def test_it_follows_either_version_of_openal(game, shared):
    """Only the official set is resampled, so only its phase differs between them."""
    (rules, _, states), sounds = game, find_sounds(shared / "fightingice/sound/wav")
    audio = audio_of(rules, states, new_bank(sounds.waves, step_bits=16))
    assert followed(rules, sounds, states, audio).mean() > 0.9


def test_it_follows_through_missed_frames_and_a_late_generator(game):
    rules, sounds, states = game
    audio = audio_of(rules, states, sounds.bank, stalls=range(30, FRAMES - 1, 23))
    assert followed(rules, sounds, states, audio, missed=range(20, FRAMES, 17)).mean() > 0.8


def test_it_finds_the_fight_again_after_damaged_audio(game):
    rules, sounds, states = game
    audio = audio_of(rules, states, sounds.bank)
    audio[50:250] = np.nan
    right = followed(rules, sounds, states, audio)
    assert right[150:230].mean() < 0.3
    assert right[-200:].mean() > 0.8


def test_the_likelihood_is_that_of_the_mixers_output_under_gaussian_noise():
    sounds, evidence, rng = find_sounds("own"), Evidence(), Random(0)
    use_templates(evidence, templates_of(sounds))
    heard, precision = map(np.ctypeslib.as_array, (evidence.heard, evidence.precision))
    heard[:], precision[:] = np.random.default_rng(0).random((2, *heard.shape))
    for _ in range(20):
        generator, stereo = Generator(), np.zeros((2, 800), np.float32)
        for fighter in generator.fighters:
            for role in range(3):
                sound, place = rng.choice(list(SOUND_NAMES)), rng.sample(range(640), 2)
                fighter.sources[role] = Source(sound, rng.randrange(3), *place)
        mix(sounds.bank, generator, *stereo)
        errors = heard**2 - (heard - mid_and_side(stereo)) ** 2
        expected = (precision * errors).sum() / 2
        assert log_likelihood(evidence, generator) == pytest.approx(expected, abs=0.01, rel=1e-4)
