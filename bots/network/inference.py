"""A network's choice, compiled."""

from sparring.bots.common.perceptron import Perceptron, Scratch, draw, outputs_for, soften
from sparring.core.intrinsics import uninitialised
from sparring.core.jit import compiled
from sparring.core.records import Record, record
from sparring.core.rng import Rng
from sparring.fightingice import NOTHING, Rules, View
from sparring.fightingice.features import ACTION_CODES, Observation, write_observation
from sparring.fightingice.learnt import is_asked


@record
class Brain(Record):
    """A network, and how it plays."""

    network: Perceptron
    by_frame: bool
    temperature: float
    rng: Rng


@compiled
def decide(rules: Rules, view: View, brain: Brain) -> int:
    """The network's action, on the frames on which its environment would have asked it."""
    if not is_asked(brain.by_frame, view.control, view.ready):
        return NOTHING
    seen = uninitialised(Observation)
    write_observation(rules, view, seen)
    odds = outputs_for(brain.network, seen.features, uninitialised(Scratch))
    soften(odds, seen.mask, brain.temperature)
    return int(ACTION_CODES[draw(odds, brain.rng)])
