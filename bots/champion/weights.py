"""The champion's networks as plain arrays, and the file that holds them."""

from itertools import pairwise, repeat
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np

from sparring.bots.champion.features import INPUT_SIZE
from sparring.bots.champion.styles import StyleName
from sparring.bots.common.action_space import CHOICES
from sparring.bots.common.perceptron import Layers, PackedLayers
from sparring.core import InputError, read_once
from sparring.core.errors import unknown
from sparring.core.store import FileFormat, load_arrays, save_arrays
from sparring.fightingice.networks import Floats

KIND = "champion's weights file"
VERSION = 2
"""Raise it with any change to the networks' input, the choices or the layers' widths."""
FORMAT = FileFormat(KIND, VERSION, {2: lambda content: content | {"exploiter": content["policy"]}})
SHIPPED = Path(__file__).with_name("weights.npz")
HIDDEN = (256, 256, 128)
POLICY_WIDTHS = (INPUT_SIZE, *HIDDEN, CHOICES)
VALUE_WIDTHS = (INPUT_SIZE, *HIDDEN, 1)
_WIDTHS = {"policy": POLICY_WIDTHS, "value": VALUE_WIDTHS, "exploiter": POLICY_WIDTHS}
_LARGEST = 10_000


class ChampionOrigin(msgspec.Struct, frozen=True):
    """How a set of weights was trained."""

    characters: tuple[str, ...]
    updates: int
    seed: int


class Weights:
    """The networks, each as one vector: for each layer, `weight` row by row and then `bias`."""

    def __init__(self, policy: Floats, value: Floats, exploiter: Floats | None = None) -> None:
        """`exploiter` is a policy trained to beat `policy`, which stands in if there is none."""
        self.policy, self.value = policy, value
        self.exploiter = policy if exploiter is None else exploiter
        self.packed_policy = self.packed_exploiter = PackedLayers(layers_in(policy, POLICY_WIDTHS))
        if exploiter is not None:
            self.packed_exploiter = PackedLayers(layers_in(exploiter, POLICY_WIDTHS))
        self.packed_value = PackedLayers(layers_in(value, VALUE_WIDTHS))


def layers_in(vector: Floats, widths: tuple[int, ...]) -> Layers:
    """Return views of the layers in a network's vector."""
    layers = []
    for inputs, outputs in pairwise(widths):
        weight, bias, vector = np.split(vector, [inputs * outputs, (inputs + 1) * outputs])
        layers.append((weight.reshape(outputs, inputs), bias))
    return layers


def size_of(widths: tuple[int, ...]) -> int:
    """Return the number of parameters in a network."""
    return sum((inputs + 1) * outputs for inputs, outputs in pairwise(widths))


def checked_vector(vector: Floats, widths: tuple[int, ...], path: Path) -> Floats:
    """Return a stored network as float32, or raise InputError if it is damaged."""
    size = size_of(widths)
    if vector.dtype.kind != "f" or vector.shape != (size,):
        raise InputError(f"{path} is damaged: a network should be {size:,} floating-point numbers.")
    if not (np.abs(vector) < _LARGEST).all():
        raise InputError(f"{path} is damaged: it holds NaN, or a number that is too large.")
    return vector.astype(np.float32)


def save_weights(path: Path, weights: Weights, origin: ChampionOrigin) -> None:
    """Save the weights as float16, which is more precise than training's bfloat16."""
    arrays = {name: getattr(weights, name).astype(np.float16) for name in _WIDTHS}
    save_arrays(path, FORMAT, origin, **arrays)


def weights_file(style: str, given: Path | str | None) -> Path:
    """Return the given file, or else the one that is shipped for the style."""
    if style not in get_args(StyleName):
        raise unknown("style", style, get_args(StyleName))
    return Path(given or (SHIPPED if style == "standard" else SHIPPED.with_name(f"{style}.npz")))


@read_once
def load_weights(path: Path) -> Weights:
    """Read a weights file. Raises InputError if it is damaged or cannot be read."""
    _, vectors = load_arrays(path, FORMAT, ChampionOrigin, *_WIDTHS)
    return Weights(*map(checked_vector, vectors, _WIDTHS.values(), repeat(path)))
