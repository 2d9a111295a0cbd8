"""A trained multi-layer perceptron as plain arrays, and the file that holds one."""

import zipfile
import zlib
from collections import ChainMap
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparring.core.errors import InputError, unknown
from sparring.core.files import replacing
from sparring.core.files.versions import FileFormat
from sparring.fightingice.features import ACTIONS, FEATURE_NAMES, FEATURES_VERSION
from sparring.fightingice.learnt import Stepping, checked_stepping

FORMAT = FileFormat("network file")
FEATURES = FileFormat("set of features", FEATURES_VERSION)
"""The migrations of both formats get a mapping of the file's arrays by name."""
ACTIVATIONS = ("relu", "tanh")
MAX_LAYERS = 16
MAX_WIDTH = 4096
MAX_BYTES = 256 << 20

Floats = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Network:
    """A network from the features to a logit for each action. Its shapes are checked when made."""

    layers: list[tuple[Floats, Floats]]
    """Each layer is `weight @ x + bias`, as in torch. The activation follows all but the last."""
    activation: str
    by: Stepping

    def __post_init__(self) -> None:
        checked_stepping(self.by)
        if self.activation not in ACTIVATIONS:
            raise unknown("activation", self.activation, ACTIVATIONS)
        if not 1 <= len(self.layers) <= MAX_LAYERS:
            raise InputError(f"A network has 1 to {MAX_LAYERS} layers, not {len(self.layers)}.")
        width = len(FEATURE_NAMES)
        for number, (weight, bias) in enumerate(self.layers):
            if bias.ndim != 1 or weight.shape != (len(bias), width) or len(bias) > MAX_WIDTH:
                raise InputError(
                    f"Layer {number} has weights {weight.shape} and biases {bias.shape}: it needs"
                    f" (n, {width}) and (n,), with n up to {MAX_WIDTH}."
                )
            if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
                raise InputError(f"Layer {number} holds NaN or infinity: did training diverge?")
            width = len(bias)
        if width != len(ACTIONS):
            raise InputError(f"The last layer has {width} outputs, for {len(ACTIONS)} actions.")


def save_network(
    path: str | Path,
    layers: Iterable[tuple[ArrayLike, ArrayLike]],
    activation: str = "relu",
    by: Stepping = "decision",
) -> None:
    """Write (weight, bias) pairs as a file that the bot `network:weights=PATH` plays."""
    pairs = [
        (np.asarray(weight, np.float32), np.asarray(bias, np.float32)) for weight, bias in layers
    ]
    arrays: dict[str, Any] = {"version": FORMAT.version, "features": FEATURES.version}
    for number, (weight, bias) in enumerate(Network(pairs, activation, by).layers):
        arrays |= {f"weight{number}": weight, f"bias{number}": bias}
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with replacing(Path(path)) as draft, draft.open("wb") as file:
        np.savez(file, activation=activation, by=by, **arrays)


def read_network(path: Path) -> Network:
    """Read a network from a file. Nothing in it is unpickled."""
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_BYTES:
                raise InputError(f"It holds more than {MAX_BYTES >> 20} MB.")
        with np.load(path) as arrays:
            return _network_in(arrays)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except (KeyError, TypeError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        fix = "write one with save_policy or save_network"
        raise InputError(f"{path} is no network file ({error.args[0]}): {fix}.") from None


def _network_in(arrays: Any) -> Network:
    arrays = FORMAT.migrate(ChainMap({}, arrays), int(arrays["version"]), "It")
    arrays = FEATURES.migrate(arrays, int(arrays["features"]), "Its set of features")
    layers = [
        (arrays[f"weight{number}"].astype(np.float32), arrays[f"bias{number}"].astype(np.float32))
        for number in range(sum(name.startswith("weight") for name in arrays))
    ]
    return Network(layers, str(arrays["activation"]), checked_stepping(str(arrays["by"])))
