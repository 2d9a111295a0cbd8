"""What `blind` learns for a sound set, and the file that holds it."""

import shlex
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from sparring.bots.blind.beam import PRIOR_SHAPE
from sparring.bots.blind.noise import COEFFICIENTS_SHAPE
from sparring.bots.blind.settings import BlindSettings
from sparring.bots.blind.spectra import Floats
from sparring.core import InputError, read_once
from sparring.core.store import FileFormat, load_arrays, save_arrays
from sparring.fightingice import SoundSet

KIND = "blind's weights file"
FORMAT = FileFormat(KIND, 1)
SHIPPED = tuple(Path(__file__).with_name(f"{name}.npz") for name in ("own", "official"))


class BlindOrigin(msgspec.Struct, frozen=True):
    """How a set of weights was trained."""

    fingerprint: str
    """That of the sound set."""
    settings: BlindSettings


class Weights(NamedTuple):
    """The noise model's coefficients, and the prior of the opponent's actions."""

    origin: BlindOrigin
    coefficients: Floats
    log_prior: Floats


def save_weights(path: Path, weights: Weights) -> None:
    """Write a weights file."""
    origin, coefficients, log_prior = weights
    save_arrays(path, FORMAT, origin, coefficients=coefficients, log_prior=log_prior)


@read_once
def load_weights(path: Path) -> Weights:
    """Read a weights file. Raises InputError if it is damaged or cannot be read."""
    origin, arrays = load_arrays(path, FORMAT, BlindOrigin, "coefficients", "log_prior")
    limits = (COEFFICIENTS_SHAPE, 1e-9, 1e9), (PRIOR_SHAPE, -20, 0)
    for array, (shape, low, high) in zip(arrays, limits, strict=True):
        if array.dtype != np.float32 or array.shape != shape:
            raise InputError(f"{path} is damaged: an array has the wrong shape or type.")
        if not ((low <= array) & (array <= high)).all():
            raise InputError(f"{path} is damaged: it holds NaN, or a number that is out of range.")
    return Weights(origin, *arrays)


def weights_for(sounds: SoundSet, given: Path | None) -> Weights:
    """The given weights, or else shipped ones. Raises InputError unless they are for this set."""
    for path in [Path(given)] if given else SHIPPED:
        if (weights := load_weights(path)).origin.fingerprint == sounds.fingerprint:
            return weights
    raise InputError(
        f"{given or 'blind'} was not trained on the sound set {sounds.name}. Run"
        f" sparring train blind --sounds {shlex.quote(sounds.name)} --out FILE,"
        " and play blind:weights=FILE."
    )
