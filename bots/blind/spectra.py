"""A frame of audio as a spectrum, and the spectrum of every frame of every sound."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.core.jit import compiled
from sparring.fightingice import FLOOR, STAGE_WIDTH, SoundSet
from sparring.fightingice.sound import FRAME_SAMPLES, LOOPS, Clip, add_clip, new_bank, pan

Floats = NDArray[np.float32]
BINS = 192
"""The bins are 60 Hz apart. Higher up, OpenAL's versions disagree too much."""
SIZE = 2 * BINS
"""A spectrum is the real parts of the bins, and then the imaginary parts."""
_STEP_BITS = 12, 16
"""OpenAL's versions round the resampling step differently, so their sounds drift out of phase."""
MOST_FRAMES = 480
"""A sound that has lasted longer than this counts as noise."""
_LISTENER = STAGE_WIDTH // 2, FLOOR // 2
_TAPER = 40
_RAMP = np.sin(np.linspace(0, np.pi / 2, _TAPER + 2)[1:-1]) ** 2
_WINDOW = np.concatenate([_RAMP, np.ones(FRAME_SAMPLES - 1 - 2 * _TAPER), _RAMP[::-1]])
_MID_SIDE = np.array([[1, 1], [1, -1]], np.float32)


class Templates(NamedTuple):
    """The spectra of a set's sounds, with a row for each frame of each."""

    rows: Floats
    first_rows: NDArray[np.int64]
    """By a sound's number, where its rows begin. They end where the next sound's begin."""


def spectrum_of(samples: Floats) -> Floats:
    """The spectra of frames. Differencing and a taper keep loud bass out of the other bins."""
    bins = np.fft.rfft(np.diff(samples) * _WINDOW, FRAME_SAMPLES)[..., 1 : BINS + 1]
    return np.concatenate([bins.real, bins.imag], axis=-1, dtype=np.float32)


def mid_and_side(stereo: Floats) -> Floats:
    """The spectra of the channels' sum and difference. Music is weak or absent in the second."""
    return spectrum_of(_MID_SIDE @ stereo)


def power_of(spectra: Floats) -> Floats:
    """The squared magnitude of each bin."""
    return spectra[..., :BINS] ** 2 + spectra[..., BINS:] ** 2


@lru_cache(maxsize=2)
def templates_of(sounds: SoundSet) -> Templates:
    """The mean over OpenAL's versions. Where their phases differ, it shrinks toward zero."""
    versions = versions_of(sounds)
    return Templates(np.mean([each.rows for each in versions], axis=0), versions[0].first_rows)


def versions_of(sounds: SoundSet) -> list[Templates]:
    """A set's spectra as each version of OpenAL renders them, before panning."""
    banks = [new_bank(sounds.waves, step_bits=bits) for bits in _STEP_BITS]
    frames = np.min([[clip.frames for clip in bank.clips] for bank in banks], axis=0)
    lengths = np.where(LOOPS, MOST_FRAMES, frames.clip(max=MOST_FRAMES))
    gain, versions = 1 / pan(*_LISTENER)[0], []
    for bank in banks:
        clips = zip(bank.clips, lengths, strict=True)
        rows = [spectrum_of(render(clip, length, gain)[:, 0]) for clip, length in clips]
        versions.append(Templates(np.concatenate(rows), np.cumsum([0, *lengths])))
    return versions


def render(clip: Clip, frames: int, gain: float) -> Floats:
    """The first frames of a clip in stereo, as it sounds at the listener's own place."""
    stereo = np.zeros((frames, 2, FRAME_SAMPLES), np.float32)
    _render(clip, gain, stereo)
    return stereo


@compiled
def _render(clip: Clip, gain: float, stereo: Floats) -> None:
    for age in range(len(stereo)):
        add_clip(clip, age, _LISTENER[0], _LISTENER[1], gain, stereo[age, 0], stereo[age, 1])
