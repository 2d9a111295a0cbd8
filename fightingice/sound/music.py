"""Varied music of our own, for training a bot to hear a fight through any music."""

from functools import cache
from random import Random

import numpy as np

from sparring.core.errors import InputError
from sparring.fightingice.sound.clips import SAMPLE_RATE, Wave
from sparring.fightingice.sound.synthesis import Signal, Timbre, hertz, noise, synthesise, wave_of

MAX_SECONDS = 600
_SCALES = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10), (0, 2, 3, 5, 7, 9, 10), (0, 3, 5, 7, 10)
_BAR = 16
"""The steps in a bar."""


def compose_music(seed: int, seconds: float = 20) -> Wave:
    """A loop of drums, bass, chords and melody, in whole bars that last about `seconds`.

    The seed decides its tempo, key, instruments, loudness and distortion, and whether it is stereo.
    """
    if not 0 < seconds <= MAX_SECONDS:
        raise InputError(f"Music lasts up to {MAX_SECONDS} seconds, not {seconds}.")
    song = _Song(Random(seed), seconds)
    rng = song.rng
    song.add_drums()
    song.add_part(octave=-2, steps=rng.choice((1, 2, 4)), degrees=(0, 0, 0, 4), density=0.85)
    for degree in 0, 2, 4:
        song.add_part(octave=0, steps=rng.choice((4, 8, 16)), degrees=(degree,), density=1)
    for octave in range(rng.randint(1, 2)):
        song.add_part(octave + 1, rng.choice((1, 2, 4)), degrees=tuple(range(-2, 6)), density=0.7)
    wave = song.wave if rng.random() < 0.7 else song.wave.mean(axis=0)
    # Commercial music is compressed until it is loud all the time.
    wave = np.tanh(wave / wave.std() * rng.uniform(0.2, 1))
    return wave_of(wave / wave.std() * 0.04 * 8 ** rng.random())


class _Song:
    def __init__(self, rng: Random, seconds: float) -> None:
        self.rng = rng
        self.step = round(SAMPLE_RATE * 15 / rng.uniform(80, 190))
        self.steps = _BAR * max(1, round(seconds * SAMPLE_RATE / self.step / _BAR))
        self.key, self.scale = rng.uniform(52, 64), rng.choice(_SCALES)
        self.chords = [rng.randrange(len(self.scale)) for _ in range(rng.choice((2, 4, 8)))]
        self.wave = np.zeros((2, self.steps * self.step))

    def add_drums(self) -> None:
        rng = self.rng
        kick = Timbre(rng.uniform(0.1, 0.3), {1: 1}, glide=0.3, breath=rng.uniform(0, 0.3), peak=1)
        kit = [
            (synthesise(kick, rng.uniform(80, 160)), range(0, _BAR, rng.choice((4, 8)))),
            (self._burst(rng.uniform(0.1, 0.3), rng.randint(2, 8)), range(4, _BAR, 8)),
            (self._burst(rng.uniform(0.02, 0.1), 1) / 2, range(0, _BAR, rng.choice((1, 2, 4)))),
            (self._burst(rng.uniform(0.5, 1.2), rng.randint(1, 3)) / 2, range(0)),
        ]
        for sound, beats in kit:
            gains, fills = self._gains() * 2, rng.uniform(0, 0.15 if beats else 0.03)
            for step in range(self.steps):
                if step % _BAR in beats or rng.random() < fills:
                    self._add(step, sound, gains * rng.uniform(0.6, 1))

    def add_part(self, octave: int, steps: int, degrees: tuple[int, ...], density: float) -> None:
        """Add an instrument that plays these degrees above the chord's root, every few steps."""
        rng = self.rng
        slope, stride = rng.uniform(0.6, 2), rng.choice((1, 1, 2, rng.uniform(1, 2)))
        multiples = (1 + stride * index for index in range(rng.randint(2, 14)))
        timbre = Timbre(
            seconds=min(steps * self.step / SAMPLE_RATE * rng.uniform(0.8, 3), 2.5),
            partials={it: it**-slope * rng.uniform(0.4, 1) for it in multiples},
            glide=rng.choice((1, 1, 1, rng.uniform(0.95, 1.05))),
            breath=rng.choice((0, rng.uniform(0, 0.3))),
        )
        sound_of = cache(lambda note: synthesise(timbre, hertz(note), rng.getrandbits(32)))
        gains = self._gains()
        for step in range(0, self.steps, steps):
            if rng.random() < density:
                degree = self.chords[step // _BAR % len(self.chords)] + rng.choice(degrees)
                above, index = divmod(degree, len(self.scale))
                note = self.key + 12 * (octave + above) + self.scale[index]
                self._add(step, sound_of(note), gains)

    def _burst(self, seconds: float, smoothing: int) -> Signal:
        length = round(seconds * SAMPLE_RATE)
        fading = np.linspace(1, 0, length) ** 3
        return noise(self.rng.getrandbits(32), length, smoothing) * fading / 3

    def _gains(self) -> Signal:
        pan = self.rng.uniform(-0.7, 0.7)
        return np.asarray(np.array([1 - pan, 1 + pan]) * self.rng.uniform(0.2, 1))

    def _add(self, step: int, sound: Signal, gains: Signal) -> None:
        """Mix a sound in. What runs past the end comes round to the start."""
        start = step * self.step
        while len(sound):
            part, sound = np.split(sound, [self.wave.shape[1] - start])
            self.wave[:, start : start + len(part)] += np.outer(gains, part)
            start = 0
