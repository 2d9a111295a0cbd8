"""A multi-layer perceptron, compiled. Its sums keep one order, so they agree on every machine."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np

from sparring.core.intrinsics import floats_at, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Float32, Int64, Record, record
from sparring.core.rng import Rng, random_unit
from sparring.fightingice.networks import MAX_LAYERS, MAX_WIDTH, Floats

Layers = Sequence[tuple[Floats, Floats]]
"""Each layer is a pair for `weight @ x + bias`, as in torch."""
_CACHE_LINE = 64


@record
class Perceptron(Record):
    """A network as compiled code takes it. It points into a PackedLayers, which must outlive it."""

    weights: Int64
    weight_count: Int64
    inputs: int
    layers: int
    widths: Annotated[list[int], MAX_LAYERS]
    tanh: bool
    """Whether the activation is tanh and not ReLU. It follows every layer but the last."""


@record
class Scratch(Record):
    """Working memory for `forward`."""

    units: Annotated[list[Float32], 2 * MAX_WIDTH]


@record
class _ActiveInputs(Record):
    places: Annotated[list[int], MAX_WIDTH + 1]


class PackedLayers:
    """Layers as compiled code reads them: each one's biases, then the weights from each input."""

    def __init__(self, layers: Layers, tanh: bool = False) -> None:
        parts = [part for weight, bias in layers for part in (bias, weight.T.ravel())]
        count = sum(map(len, parts))
        room = np.empty(count + _CACHE_LINE, np.float32)
        start = -room.ctypes.data % _CACHE_LINE // room.itemsize
        self._weights = np.concatenate(parts, out=room[start : start + count])
        widths = tuple(len(bias) for _, bias in layers)
        inputs = layers[0][0].shape[1]
        self.perceptron = Perceptron(
            self._weights.ctypes.data, count, inputs, len(layers), widths, tanh
        )


@compiled
def forward(network: Perceptron, features: Record, scratch: Scratch) -> Floats:
    """Run the network on a record of floats. The result lies in `scratch` until the next run."""
    weights = floats_at(network.weights, network.weight_count)
    inputs: Floats = floats_at(features, network.inputs)
    for layer in range(network.layers):
        outputs = _room_for(network, layer, scratch)
        apply_layer(weights, inputs, outputs)
        if layer < network.layers - 1:
            _activate(outputs, network.tanh)
        weights, inputs = weights[(len(inputs) + 1) * len(outputs) :], outputs
    return inputs


@inlined
def last_hidden(network: Perceptron, scratch: Scratch) -> Floats:
    """Return the last hidden layer of the latest `forward` that used this `scratch`."""
    return _room_for(network, network.layers - 2, scratch)


@inlined
def _room_for(network: Perceptron, layer: int, scratch: Scratch) -> Floats:
    return scratch.units[layer % 2 * MAX_WIDTH :][: network.widths[layer]]  # type: ignore[return-value]


@compiled
def apply_layer(weights: Floats, inputs: Floats, outputs: Floats) -> None:
    """Apply a linear layer. It skips inputs of 0, and takes the rest four at a time, for speed."""
    width, sources, count = len(outputs), uninitialised(_ActiveInputs).places, 0
    for source, value in enumerate(inputs):
        sources[count] = source
        count += value != 0
    for unit in range(width):
        outputs[unit] = weights[unit]
    for first in range(0, count - 3, 4):
        a, from_a = _input(weights, inputs, sources[first], width)
        b, from_b = _input(weights, inputs, sources[first + 1], width)
        c, from_c = _input(weights, inputs, sources[first + 2], width)
        d, from_d = _input(weights, inputs, sources[first + 3], width)
        for unit in range(width):
            half = outputs[unit] + a * from_a[unit] + b * from_b[unit]
            outputs[unit] = half + c * from_c[unit] + d * from_d[unit]
    for place in range(count - count % 4, count):
        a, from_a = _input(weights, inputs, sources[place], width)
        for unit in range(width):
            outputs[unit] += a * from_a[unit]


@inlined
def _input(weights: Floats, inputs: Floats, source: int, width: int) -> tuple[float, Floats]:
    return inputs[source], weights[(source + 1) * width :]


@inlined
def _activate(units: Floats, tanh: bool) -> None:
    if tanh:
        for unit in range(len(units)):
            units[unit] = math.tanh(units[unit])
    else:
        for unit in range(len(units)):
            units[unit] = max(units[unit], np.float32(0))


@inlined
def to_probabilities(logits: Floats, mask: Any, temperature: float) -> None:
    """Turn logits into unnormalised probabilities, in place. Temperature 0 keeps only the best."""
    best = 0
    for choice in range(len(logits)):
        if mask[choice] and (logits[choice] > logits[best] or not mask[best]):
            best = choice
    top = logits[best]
    for choice in range(len(logits)):
        if mask[choice] and temperature:
            logits[choice] = math.exp((logits[choice] - top) / temperature)
        else:
            logits[choice] = choice == best


@inlined
def sample_index(probs: Floats, rng: Rng) -> int:
    """Sample an index from unnormalised probabilities."""
    drawn, total = random_unit(rng) * probs.sum(), np.float32(0)
    for choice in range(len(probs)):
        total += probs[choice]
        if drawn < total:
            return choice
    return int(probs.argmax())
