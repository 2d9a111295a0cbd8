"""The noise model: how loud, in each bin, is all that a hypothesis cannot be expected to explain.

That is mostly music. Its variance is a learnt sum of several estimates.
"""

import numpy as np

from sparring.bots.blind.spectra import BINS, Floats, power_of

ESTIMATES = 7
BAND_EDGES = 0, 2, 4, 7, 11, 16, 24, 34, 48, 68, 96, 136, BINS
BAND_OF = np.repeat(np.arange(len(BAND_EDGES) - 1), np.diff(BAND_EDGES))
COEFFICIENTS_SHAPE = ESTIMATES, 2, len(BAND_EDGES) - 1
"""There is a coefficient for each estimate, channel and band."""
HISTORY_SHAPE = 2, 2, BINS
"""A quick and a slow running mean of the residual's power."""
_RATES = np.array([0.6, 0.12], np.float32).reshape(2, 1, 1)
_FLOOR, _FAINT = 1e-7, 0.01


def _smoother(width: float) -> Floats:
    kernel = np.exp(-0.5 * (np.subtract.outer(range(BINS), range(BINS)) / width) ** 2)
    kernel[kernel < 1e-3] = 0
    return np.asarray(kernel / kernel.sum(axis=0), np.float32)


_NARROW, _WIDE = _smoother(1.5), _smoother(6)


def update_history(history: Floats, residual: Floats) -> None:
    """Add a frame's residual to the running means. Both may have leading axes for a batch."""
    history += _RATES * (power_of(residual)[..., None, :, :] + np.float32(_FLOOR) - history)


def estimates_of(history: Floats, residual: Floats, expected: Floats) -> Floats:
    """Estimates of this frame's noise, by estimate, channel and bin."""
    now = power_of(residual)
    narrow = now @ _NARROW
    estimates = (
        history[..., 0, :, :] @ _NARROW,
        history[..., 1, :, :],
        # The present residual tells of a drumbeat at once.
        narrow,
        now @ _WIDE,
        # A small error of place or phase leaves a share of a sound in both channels.
        power_of(expected).sum(axis=-2, keepdims=True) @ _NARROW,
        _FAINT * narrow.sum(axis=-2, keepdims=True),
        _FLOOR,
    )
    out = np.empty((*now.shape[:-2], ESTIMATES, 2, BINS), np.float32)
    for index, estimate in enumerate(estimates):
        out[..., index, :, :] = estimate
    return out


def precision_of(coefficients: Floats, estimates: Floats) -> Floats:
    """The inverse of the noise's variance, by channel and bin."""
    return 1 / (coefficients[..., BAND_OF] * estimates).sum(axis=-3)  # type: ignore[no-any-return]
