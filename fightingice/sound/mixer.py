"""The mixer: a frame of stereo audio, as OpenAL Soft renders it."""

import math

import numpy as np
from numpy.typing import NDArray

from sparring.core.intrinsics import floats_at
from sparring.core.jit import compiled, inlined
from sparring.fightingice.rules.tables import FLOOR, STAGE_WIDTH
from sparring.fightingice.sound.clips import FRACTION_BITS, FRAME_SAMPLES, SILENT, Bank, Clip
from sparring.fightingice.sound.generator import SOURCES, Generator

Samples = NDArray[np.float32]
MUSIC_GAIN = 0.6
"""The factor by which music is scaled."""
_LISTENER_X, _LISTENER_Y = STAGE_WIDTH // 2, FLOOR // 2
_ROLLOFF, _FRONT_SPREAD, _FRONT_GAIN = 0.01, 1.5, 0.0957
_ONE = 1 << FRACTION_BITS


@compiled
def mix(bank: Bank, generator: Generator, left: Samples, right: Samples) -> None:
    """Overwrite the first FRAME_SAMPLES of two arrays with the generator's latest frame."""
    for index in range(FRAME_SAMPLES):
        left[index] = right[index] = 0
    if bank.music.channels:
        add_clip(bank.music, generator.frame, _LISTENER_X, _LISTENER_Y, MUSIC_GAIN, left, right)
    for seat in range(2):
        for role in range(SOURCES):
            source = generator.fighters[seat].sources[role]
            if source.sound != SILENT:
                add_clip(bank.clips[source.sound], source.age, source.x, source.y, 1.0, left, right)


@inlined
def pan(x: int, y: int) -> tuple[float, float]:
    """The left and right gains of a mono sound at a place on the stage."""
    across, ahead = x - _LISTENER_X, _LISTENER_Y - y
    distance = math.sqrt(across * across + ahead * ahead)
    if ahead >= 0:
        angle = min(max(_FRONT_SPREAD * math.atan2(across, ahead), -math.pi / 2), math.pi / 2)
        sine, cosine = math.sin(angle), math.cos(angle)
    else:
        sine, cosine = across / distance, ahead / distance
    gain = 1 / (1 + _ROLLOFF * (max(distance, 1) - 1))
    both = 0.5 + _FRONT_GAIN * cosine
    return gain * (both - sine / 2), gain * (both + sine / 2)


@compiled
def add_clip(
    clip: Clip, age: int, x: int, y: int, gain: float, left: Samples, right: Samples
) -> None:
    """Add one frame of a clip. A stereo one is neither panned nor weakened by distance."""
    rows = floats_at(clip.samples, clip.channels * clip.row_length)
    position = age * FRAME_SAMPLES * clip.step % clip.end
    for channel in range(clip.channels):
        to_left, to_right = pan(x, y) if clip.channels == 1 else (1.0 - channel, 1.0 * channel)
        to_left, to_right = np.float32(gain * to_left), np.float32(gain * to_right)  # type: ignore[assignment]
        row = rows[channel * clip.row_length :]
        step, whole = clip.step, row[position >> FRACTION_BITS :]
        for index in range(FRAME_SAMPLES):
            # At 48 kHz nothing is interpolated, and the compiler makes a loop of vectors for that.
            value = whole[index] if step == _ONE else _interpolate(row, position + index * step)
            left[index] += to_left * value
            right[index] += to_right * value


@inlined
def _interpolate(row: Samples, position: int) -> np.float32:
    at = np.uint64(position >> FRACTION_BITS)  # unsigned, so that numba does not test its sign
    share = np.float32(position & _ONE - 1) * np.float32(1 / _ONE)
    return row[at] + share * (row[at + np.uint64(1)] - row[at])  # type: ignore[no-any-return]
