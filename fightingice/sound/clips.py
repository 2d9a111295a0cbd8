"""The sounds that a game can start, and their samples as compiled code reads them."""

from collections.abc import Mapping
from enum import IntEnum
from typing import TYPE_CHECKING, Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.core.records import Int64, Record, record
from sparring.fightingice.rules.actions import Action
from sparring.fightingice.rules.tables import ROUND_FRAMES

SAMPLE_RATE = 48_000
"""The number of samples in a second of the game's audio."""
FRAME_SAMPLES = 800
"""The number of samples in a frame of the game's audio."""
FRACTION_BITS = 16
"""A position in a clip is a fixed-point number with this many bits after the point."""
_WHOLE_STEP = 1 << FRACTION_BITS


class Effect(IntEnum):
    """The sounds that are not named after an action. An action's sound has the action's number."""

    WeakGuard = len(Action)
    HitA = WeakGuard + 1
    HitB = WeakGuard + 2
    BorderAlert = WeakGuard + 3
    Heartbeat = WeakGuard + 4
    EnergyCharge = WeakGuard + 5


SILENT = Action.NEUTRAL.value
SOUND_COUNT = len(Action) + len(Effect)
GAITS = Action.FORWARD_WALK, Action.DASH, Action.BACK_STEP
SHOTS = tuple(each for each in Action if "_D_DF_F" in each.name)
VOICED_ONCE = (
    *(Action.JUMP, Action.FOR_JUMP, Action.BACK_JUMP),
    *(each for each in Action if each >= Action.THROW_A and each not in SHOTS),
)
SOUND_NAMES = {
    int(each): each.name
    for each in sorted((*GAITS, *SHOTS, *VOICED_ONCE, Action.CROUCH, Action.LANDING, *Effect))
}
"""Each sound that a game can start, by its number. A name is that of its file, without `.wav`."""
LOOPS = np.isin(np.arange(SOUND_COUNT), (*GAITS, *SHOTS))
"""For each sound's number, whether it repeats until it is stopped."""


class Wave(NamedTuple):
    """A recording."""

    samples: NDArray[np.float32]
    """One row for mono, or two for stereo. Full scale is 1."""
    rate: int


@record
class Clip(Record):
    """A Wave, padded so that the mixer can read a whole frame from any position in it."""

    samples: Int64
    """The address of its rows."""
    row_length: Int64
    channels: int
    end: Int64
    step: Int64
    """`end` is its length and `step` the distance between output samples, as positions."""
    frames: int
    """The number of frames for which it plays, unless it loops."""


@record
class Bank(Record):
    """A set of sounds, and music, for compiled code. Make one with `new_bank`."""

    clips: Annotated[list[Clip], SOUND_COUNT]
    music: Clip

    if TYPE_CHECKING:
        arrays: list[NDArray[np.float32]]
        """What the clips point into."""


def new_bank(waves: Mapping[str, Wave], music: Wave | None = None, step_bits: int = 12) -> Bank:
    """A bank of a Wave for each of SOUND_NAMES.

    The resampling step has `step_bits` bits after the point: 12 in OpenAL Soft 1.19, 16 in 1.23.
    """
    bank = Bank()
    bank.arrays = []
    for sound, name in SOUND_NAMES.items():
        samples, step = _samples_and_step(waves[name], step_bits)
        if not LOOPS[sound]:  # a loop falls on other positions each time round
            samples, step = _resampled(samples, step, loops=False), _WHOLE_STEP
        bank.clips[sound] = _new_clip(bank, samples, step, LOOPS[sound])
    if music:
        samples, step = _samples_and_step(music, step_bits)
        bank.music = _new_clip(bank, _resampled(samples, step, loops=True), _WHOLE_STEP, True)
    return bank


def _samples_and_step(wave: Wave, step_bits: int) -> tuple[NDArray[np.float32], int]:
    samples = np.atleast_2d(wave.samples)
    step = round(wave.rate / SAMPLE_RATE * 2**step_bits) << FRACTION_BITS - step_bits
    if not (len(samples) in (1, 2) and samples.size and step > 0):
        raise ValueError("A Wave needs one or two rows of samples, and a sample rate.")
    return samples, step


def _resampled(samples: NDArray[np.float32], step: int, loops: bool) -> NDArray[np.float32]:
    """As much as a round can play, at 48 kHz, which the mixer adds several times as fast."""
    if step == _WHOLE_STEP:
        return samples
    length, count = samples.shape[1], ROUND_FRAMES * FRAME_SAMPLES
    count = count if loops else min(count, -(-length * _WHOLE_STEP // step))
    places = np.arange(count) * step % (length * _WHOLE_STEP) / _WHOLE_STEP
    rows = np.pad(samples, ((0, 0), (0, 1)), "wrap" if loops else "constant")
    rows = rows[:, : int(places.max()) + 2]
    return np.array([np.interp(places, np.arange(len(row)), row) for row in rows], np.float32)


def _new_clip(bank: Bank, samples: NDArray[np.float32], step: int, loops: bool) -> Clip:
    channels, length = samples.shape
    padding = (0, 0), (0, (FRAME_SAMPLES * step >> FRACTION_BITS) + 2)
    rows = np.pad(samples, padding, "wrap" if loops else "constant").astype(np.float32, order="C")
    bank.arrays.append(rows)
    end = length << FRACTION_BITS
    frames = -(-end // (FRAME_SAMPLES * step))
    return Clip(rows.ctypes.data, rows.shape[1], channels, end, step, frames)
