"""A frame's audio in the three forms that engines 7.x send."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.jit import compiled, inlined
from sparring.fightingice.sound.clips import FRAME_SAMPLES, SAMPLE_RATE

Floats = NDArray[np.float32]

STEREO_SHAPE = 2, FRAME_SAMPLES
RAW_SHAPE = 2, 1024
_ROW = RAW_SHAPE[1]
_MEL_BANDS, _MEL_WINDOWS, _MEL_HOP = 80, 3, 480


@inlined
def write_raw(stereo: Any, raw: Any) -> None:
    """Fill the raw rows. Each has half of the frame, left and right in turn, and then zeros."""
    half = FRAME_SAMPLES // 2
    for row in range(2):
        left, right, out = stereo[0, row * half :], stereo[1, row * half :], raw[row]
        for index in range(half):
            out[2 * index], out[2 * index + 1] = left[index], right[index]
        out[FRAME_SAMPLES:] = 0


def stereo_in(raw_bytes: bytes) -> Floats:
    """The left and right channels in the raw field. A field of another size counts as silence."""
    if len(raw_bytes) != 4 * 2 * _ROW:
        return np.zeros(STEREO_SHAPE, np.float32)
    return np.frombuffer(raw_bytes, "<f4").reshape(RAW_SHAPE)[:, :FRAME_SAMPLES].reshape(-1, 2).T


def fft_of(raw: Floats) -> Floats:
    """The DFT of raw rows, by row, real or imaginary part, and bin."""
    half = np.fft.rfft(raw)
    out = np.empty((*raw.shape[:-1], 2, _ROW), np.float32)
    bins = half.shape[-1]
    out[..., 0, :bins], out[..., 1, :bins] = half.real, half.imag
    # The upper bins of a real signal are the lower ones' conjugates.
    out[..., 0, bins:], out[..., 1, bins:] = half.real[..., -2:0:-1], -half.imag[..., -2:0:-1]
    return out


def mel_of(raw: Floats) -> Floats:
    """The mel power of raw rows, by row, band and window."""
    rows = raw.reshape(-1, _ROW)
    windowed = np.empty((len(rows), _MEL_WINDOWS, _ROW), np.float32)
    _apply_windows(rows, windowed)
    mel = np.empty((len(rows), _MEL_BANDS, _MEL_WINDOWS), np.float32)
    _sum_bands(np.fft.rfft(windowed), mel)
    return mel.reshape(*raw.shape[:-1], *mel.shape[1:])


def _mel_filters() -> tuple[NDArray[np.intp], NDArray[np.intp], Floats]:
    """Each band's first bin and number of bins, and the weights of those bins."""
    # Slaney's scale has 15 mels up to 1 kHz, and then 27 for each factor of 6.4.
    mels = np.linspace(0, 15 + 27 * np.log(SAMPLE_RATE / 2000) / np.log(6.4), _MEL_BANDS + 2)
    edges = 1000 * np.where(mels < 15, mels / 15, 6.4 ** ((mels - 15) / 27))[:, None]
    low, middle, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.arange(_ROW // 2 + 1) * SAMPLE_RATE / _ROW
    triangles = np.minimum((hertz - low) / (middle - low), (high - hertz) / (high - middle))
    inside, weights = triangles > 0, triangles * 2 / (high - low)
    return inside.argmax(axis=1), inside.sum(axis=1), weights[inside].astype(np.float32)


_FIRST_BINS, _BIN_COUNTS, _WEIGHTS = _mel_filters()
_HANN = np.hanning(_ROW + 1)[:-1].astype(np.float32)
_REFLECTED = np.pad(np.arange(_ROW, dtype=np.uint16), _ROW // 2, "reflect")
"""The place in a row of each value of the padded row."""


@compiled
def _apply_windows(rows: Any, out: Any) -> None:
    for row in range(len(rows)):
        for window in range(_MEL_WINDOWS):
            places = _REFLECTED[window * _MEL_HOP :]
            for index in range(_ROW):
                out[row, window, index] = rows[row, places[index]] * _HANN[index]


@compiled
def _sum_bands(spectra: Any, out: Any) -> None:
    """A matrix product would be slower, and would round differently for each size of batch."""
    for row in range(len(spectra)):
        for window in range(_MEL_WINDOWS):
            weight = 0
            for band in range(_MEL_BANDS):
                power = np.float32(0)
                for index in range(_BIN_COUNTS[band]):
                    value = spectra[row, window, _FIRST_BINS[band] + index]
                    power += _WEIGHTS[weight] * (value.real * value.real + value.imag * value.imag)
                    weight += 1
                out[row, band, window] = power
