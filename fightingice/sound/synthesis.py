"""Our own sound set, which needs no download.

Each family of moves has a timbre, and each move a pitch of its own. Every sound is at full volume
within its first frame. No step depends on the machine, so a bot trained on it works anywhere.
"""

import zlib
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.fightingice.sound.clips import SAMPLE_RATE, Wave
from sparring.fightingice.sound.sound_set import NAMES, SoundSet
from sparring.fightingice.sound_choice import OWN

Signal = NDArray[np.float64]


class Timbre(NamedTuple):
    """How a family of sounds is made."""

    seconds: float
    partials: dict[float, float]
    """The amplitude of each multiple of the pitch."""
    glide: float = 1
    """The last pitch, as a multiple of the first."""
    breath: float = 0
    """The amplitude of a band of noise around the pitch."""
    pulses: int = 1
    peak: float = 0.8


_STEP = Timbre(0.34, {1: 1, 2.7: 0.5, 6.3: 0.3}, breath=0.8, pulses=2, peak=0.5)
_JUMP = Timbre(0.14, {1: 1, 2: 0.3, 4: 0.15}, glide=2, peak=0.6)
_THUD = Timbre(0.22, {1: 1, 2.3: 0.6, 5.1: 0.4, 9.7: 0.2}, glide=0.5, breath=1)
_PUNCH = Timbre(0.15, {1: 1, 2: 0.4, 3: 0.2}, glide=0.8, breath=0.5)
_KICK = Timbre(0.3, {1: 1, 3: 0.5, 5: 0.25}, glide=0.7, breath=0.7)
_THROW = Timbre(0.3, {1: 1, 1.5: 0.7, 4: 0.3}, glide=1.3, pulses=2)
_SHOT = Timbre(0.36, {1: 1, 1.02: 0.6, 2: 0.4, 3: 0.3}, pulses=3, peak=0.6)
_UPPERCUT = Timbre(0.5, {1: 1, 2: 0.5, 3: 0.3, 4: 0.2}, glide=2.5, breath=0.3)
_SLIDE = Timbre(0.42, {1: 1, 1.25: 0.6, 3: 0.3}, glide=0.5, breath=0.6)
_BELL = Timbre(0.32, {1: 1, 2.76: 0.5, 5.4: 0.2}, peak=0.6)

# Pitches are MIDI notes, in which 69 is 440 Hz.
_FAMILIES: list[tuple[Timbre, dict[str, int]]] = [
    (_STEP, {"FORWARD_WALK": 55, "BACK_STEP": 60}),
    (_STEP._replace(pulses=4), {"DASH": 65}),
    (_JUMP, {"BACK_JUMP": 62, "JUMP": 67, "FOR_JUMP": 72}),
    (_THUD._replace(peak=0.5), {"LANDING": 50, "CROUCH": 58}),
    (_THUD, {"HitB": 54, "THROW_SUFFER": 63, "HitA": 68, "THROW_HIT": 73}),
    (_PUNCH, {"CROUCH_A": 69, "CROUCH_FA": 74, "STAND_A": 77, "STAND_FA": 81}),
    (_PUNCH, {"AIR_DA": 84, "AIR_A": 86, "AIR_FA": 89, "AIR_UA": 91}),
    (_KICK, {"CROUCH_B": 57, "CROUCH_FB": 64, "STAND_B": 70, "STAND_FB": 75}),
    (_KICK, {"AIR_DB": 79, "AIR_B": 82, "AIR_FB": 85, "AIR_UB": 88}),
    (_THROW, {"THROW_B": 59, "THROW_A": 66}),
    (_SHOT, {"STAND_D_DF_FB": 71, "STAND_D_DF_FA": 76, "AIR_D_DF_FB": 80, "AIR_D_DF_FA": 83}),
    (_SHOT._replace(seconds=0.8, pulses=5, breath=0.4, peak=0.9), {"STAND_D_DF_FC": 52}),
    (_UPPERCUT, {"STAND_F_D_DFB": 56, "STAND_F_D_DFA": 61, "AIR_F_D_DFB": 65, "AIR_F_D_DFA": 78}),
    (_SLIDE, {"STAND_D_DB_BB": 67, "STAND_D_DB_BA": 72, "AIR_D_DB_BB": 87, "AIR_D_DB_BA": 90}),
    (_BELL, {"WeakGuard": 93}),
    (_BELL._replace(seconds=0.64, pulses=2), {"BorderAlert": 81}),
    (_BELL._replace(seconds=0.6, glide=1.5, pulses=4), {"EnergyCharge": 84}),
    (Timbre(0.56, {1: 1, 2: 0.5, 3: 0.3}, pulses=2, peak=0.9), {"Heartbeat": 40}),
]
_ATTACK_SAMPLES = 96


def hertz(note: float) -> float:
    """The pitch of a MIDI note, rounded so that machines agree on it."""
    return round(440 * float(2 ** ((note - 69) / 12)), 2)


def noise(seed: int, length: int, smoothing: int = 1) -> Signal:
    """Noise of about unit variance. Averaging `smoothing` samples takes the treble out of it."""
    # Unlike numpy's distributions, its raw bits are the same in every version.
    white = (np.random.PCG64(seed).random_raw(length + smoothing) >> 48).astype(np.int64) - 2**15
    sums = white.cumsum()
    return np.asarray((sums[smoothing:] - sums[:-smoothing]) / 2**15 * np.sqrt(3 / smoothing))


def synthesise(timbre: Timbre, pitch: float, seed: int = 0) -> Signal:
    """One sound. It starts and ends at zero, so it loops without a click."""
    length = round(timbre.seconds * SAMPLE_RATE)
    progress = np.arange(length) / length
    phase = 2 * np.pi * pitch * timbre.seconds * progress * (1 + (timbre.glide - 1) * progress / 2)
    wave = np.zeros(length)
    for multiple, amplitude in timbre.partials.items():
        if multiple * pitch < SAMPLE_RATE / 2:
            wave += amplitude * np.sin(multiple * phase)
    if timbre.breath:
        wave += timbre.breath * noise(seed, length, 40) * np.cos(phase)
    pulse = progress * timbre.pulses % 1
    attack = np.minimum(pulse * (length / timbre.pulses / _ATTACK_SAMPLES), 1)
    wave *= attack * (1 - pulse) * (1 - pulse)
    return np.asarray(wave * (timbre.peak / np.abs(wave).max()))


def wave_of(signal: Signal) -> Wave:
    """The values that a 16-bit file of this signal would hold."""
    steps = np.rint(np.atleast_2d(signal) * 32768).clip(-32768, 32767).astype(np.int16)
    return Wave(steps.astype(np.float32) / np.float32(32768), SAMPLE_RATE)


@cache
def own_sounds() -> SoundSet:
    """Our own set. It has no music."""
    waves = {
        name: wave_of(synthesise(timbre, hertz(note), zlib.crc32(name.encode())))
        for timbre, notes in _FAMILIES
        for name, note in notes.items()
    }
    return SoundSet(OWN, {name: waves[name] for name in NAMES})
