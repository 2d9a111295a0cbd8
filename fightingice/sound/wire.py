"""A frame's audio in the three forms that engines 7.x send."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.jit import inlined
from sparring.fightingice.sound.clips import FRAME_SAMPLES, SAMPLE_RATE

Floats = NDArray[np.float32]

STEREO_SHAPE = 2, FRAME_SAMPLES
RAW_SHAPE = 2, 1024
_ROW = RAW_SHAPE[1]
_MEL_BANDS, _MEL_HOP = 80, 480


@inlined
def write_raw(stereo: Any, raw: Any) -> None:
    """Fill the raw rows. Each has half of the frame, with left and right interleaved, then zeros."""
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
    places, window, filters = _mel_tables()
    spectra = np.fft.rfft(raw.take(places, axis=-1) * window)
    power = spectra.real**2 + spectra.imag**2
    bands = (power.reshape(-1, len(filters)) @ filters).reshape(*power.shape[:-1], _MEL_BANDS)
    return np.ascontiguousarray(bands.swapaxes(-1, -2))


@cache
def _mel_tables() -> tuple[NDArray[np.intp], Floats, Floats]:
    """Each window's places in a row, the Hann window, and each bin's weight in each band."""
    reflected = np.pad(np.arange(_ROW), _ROW // 2, "reflect")
    places = np.lib.stride_tricks.sliding_window_view(reflected, _ROW)[::_MEL_HOP].copy()
    # Slaney's scale has 15 mels up to 1 kHz, and then 27 for each factor of 6.4.
    mels = np.linspace(0, 15 + 27 * np.log(SAMPLE_RATE / 2000) / np.log(6.4), _MEL_BANDS + 2)
    edges = 1000 * np.where(mels < 15, mels / 15, 6.4 ** ((mels - 15) / 27))
    low, middle, high = edges[:-2], edges[1:-1], edges[2:]
    hertz = np.fft.rfftfreq(_ROW, 1 / SAMPLE_RATE)[:, None]
    triangles = np.minimum((hertz - low) / (middle - low), (high - hertz) / (high - middle))
    filters = triangles.clip(0) * 2 / (high - low)
    return places, np.hanning(_ROW + 1)[:-1].astype(np.float32), filters.astype(np.float32)
