"""The generator and the mixer, against a recording of the official generator."""

import csv
import wave

import numpy as np
import pytest

from sparring.fightingice import Fight, step
from sparring.fightingice.replays.dat import read_dat
from sparring.fightingice.rules.step import start_round
from sparring.fightingice.sound import SOUND_NAMES, Generator, Wave, mix, new_bank, trigger_sounds
from sparring.fightingice.sound.generator import Role


def read_wave(path):
    with wave.open(str(path)) as file:
        samples = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
        return Wave(samples.astype(np.float32), file.getframerate())


@pytest.fixture(scope="module")
def replayed(shared):
    """The starts and the audio of the recorded round, as we make them from its keys."""
    folder = shared / "fightingice"
    recording = read_dat(folder / "sound/ZEN-ZEN.dat", "7.1", folder / "characters")
    rules, keys = recording.terms.rules(), recording.rounds[0].keys.tolist()
    bank = new_bank({it: read_wave(folder / f"sound/wav/{it}.wav") for it in SOUND_NAMES.values()})
    fight, generator, starts = Fight(), Generator(), []
    audio = np.zeros((len(keys), 2, 800), np.float32)
    start_round(rules, fight)
    for frame, both in enumerate(keys):
        before = fight.copy()
        step(rules, fight, *both)
        trigger_sounds(rules, bank, before, fight, generator)
        mix(bank, generator, *audio[frame])
        for it in generator.starts[: generator.start_count]:
            role = Role(min(it.role, Role.PROJECTILE)).name.lower()
            starts.append(
                [*map(str, (frame, it.seat + 1, role, SOUND_NAMES[it.sound], it.x, it.y))]
            )
    return starts, audio


def test_it_starts_exactly_the_recorded_sounds(replayed, shared):
    lines = (shared / "fightingice/sound/ZEN-ZEN-starts.csv").read_text().splitlines()
    assert replayed[0] == list(csv.reader(lines))[1:]


def test_the_mix_correlates_with_the_recording(replayed, shared):
    recorded = np.load(shared / "fightingice/sound/ZEN-ZEN.npz")["audio"][1:]
    interleaved = replayed[1][: len(recorded)].transpose(0, 2, 1)
    assert np.corrcoef(interleaved.ravel(), recorded.ravel())[0, 1] > 0.9999
