"""A network's choice, compiled. Its sums keep one order, so they agree on every machine."""

import math
from typing import Annotated, Any

import numpy as np
from numba import carray, types
from numba.extending import intrinsic

from sparring.core.jit import compiled, inlined
from sparring.core.records import Float32, Int64, Record, record
from sparring.core.rng import Rng, random_unit
from sparring.fightingice import NOTHING, Rules, View
from sparring.fightingice.features import (
    ACTION_CODES,
    FEATURE_NAMES,
    Observation,
    write_observation,
)
from sparring.fightingice.learnt import is_asked
from sparring.fightingice.networks import MAX_LAYERS, MAX_WIDTH, Floats

_FEATURES = len(FEATURE_NAMES)


@record
class Brain(Record):
    """A network, and room to run it."""

    weights: Int64
    """The address of `Network.packed`."""
    weight_count: Int64
    layers: int
    widths: Annotated[list[int], MAX_LAYERS]
    tanh: bool
    by_frame: bool
    temperature: float
    rng: Rng
    seen: Observation
    scratch: Annotated[list[Float32], 2 * MAX_WIDTH]


@intrinsic  # type: ignore[untyped-decorator]
def _floats_at(_: Any, place: Any) -> Any:
    """A pointer to the floats at an address, or in a record."""
    pointer = types.CPointer(types.float32)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        cast = builder.inttoptr if isinstance(place, types.Integer) else builder.bitcast
        return cast(arguments[0], context.get_value_type(pointer))

    return pointer(place), generate


@compiled
def decide(rules: Rules, view: View, brain: Brain) -> int:
    """The network's action, on the frames on which its environment would have asked it."""
    if not is_asked(brain.by_frame, view.control, view.ready):
        return NOTHING
    write_observation(rules, view, brain.seen)
    return int(ACTION_CODES[_draw(brain, _logits(brain))])


@compiled
def _logits(brain: Brain) -> Floats:
    weights = carray(_floats_at(brain.weights), brain.weight_count)
    inputs: Floats = carray(_floats_at(brain.seen.features), _FEATURES)
    for layer in range(brain.layers):
        width = brain.widths[layer]
        outputs: Any = brain.scratch[layer % 2 * MAX_WIDTH :][:width]
        _apply(weights, inputs, outputs)
        if layer < brain.layers - 1:
            for unit in range(width):
                outputs[unit] = math.tanh(outputs[unit]) if brain.tanh else max(outputs[unit], 0)
        weights, inputs = weights[(len(inputs) + 1) * width :], outputs
    return inputs


@compiled
def _apply(weights: Floats, inputs: Floats, outputs: Floats) -> None:
    """One layer. Most features are 0, and are skipped."""
    width = len(outputs)
    for unit in range(width):
        outputs[unit] = weights[unit]
    for source, value in enumerate(inputs):
        if value:
            row = weights[(source + 1) * width :]
            for unit in range(width):
                outputs[unit] += value * row[unit]


@inlined
def _draw(brain: Brain, logits: Floats) -> int:
    """A legal choice, by the softmax of the logits. It overwrites them."""
    mask, best = brain.seen.mask, 0
    for choice in range(len(logits)):
        if mask[choice] and logits[choice] > logits[best]:
            best = choice
    if not brain.temperature:
        return best
    top, total = logits[best], np.float32(0)
    for choice in range(len(logits)):
        if mask[choice]:
            total += np.float32(math.exp((logits[choice] - top) / brain.temperature))
        logits[choice] = total
    drawn = random_unit(brain.rng) * total
    for choice in range(len(logits)):
        if drawn < logits[choice]:
            return choice
    return best
