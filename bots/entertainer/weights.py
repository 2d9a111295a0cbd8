"""The network's file."""

from pathlib import Path

import msgspec
import numpy as np

from sparring.bots.entertainer.network import TupleNetwork, empty_network
from sparring.core import InputError
from sparring.core.store import FileFormat, load_arrays, save_arrays

KIND = "entertainer model"
FORMAT = FileFormat(KIND)
_STEP = 1 / 128
"""Weights are rounded to this step, which halves the file and barely changes predictions."""


class EntertainerOrigin(msgspec.Struct, frozen=True):
    """The arguments of `train` that make the same weights again."""

    size: int
    games: int
    seed: int


def shipped(size: int) -> Path:
    """The weights that come with the bot."""
    return Path(__file__).with_name(f"weights-{size}.npz")


def save_network(path: Path, network: TupleNetwork, origin: EntertainerOrigin) -> None:
    """Save a network as a compressed .npz file."""
    rounded = np.round(np.asarray(network.weights) / _STEP) * _STEP
    save_arrays(path, FORMAT, origin, weights=rounded.astype(np.float16))


def load_network(path: Path, size: int) -> TupleNetwork:
    """Read a network. Raises InputError if the file is not a model for this size."""
    origin, (weights,) = load_arrays(path, FORMAT, EntertainerOrigin, "weights")
    if origin.size != size:
        raise InputError(f"{path} is a model for size {origin.size}, and this game has {size}.")
    network = empty_network(size)
    room = np.asarray(network.weights)
    if weights.shape != room.shape or weights.dtype.kind != "f" or not np.isfinite(weights).all():
        raise InputError(f"{path} is damaged: its weights do not fit the network.")
    room[:] = weights
    return network
