"""The bot that plays a weights file."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from sparring.bots.common.perceptron import (
    PackedLayers,
    Perceptron,
    Scratch,
    forward,
    sample_index,
    to_probabilities,
)
from sparring.core import read_once
from sparring.core.intrinsics import uninitialised
from sparring.core.jit import compiled
from sparring.core.records import Record, record
from sparring.core.rng import Rng
from sparring.fightingice import NOTHING, CompiledBot, Rules, View
from sparring.fightingice.features import ACTION_CODES, Observation, write_observation
from sparring.fightingice.learnt import Stepping, is_asked
from sparring.fightingice.networks import read_network


@record
class NetworkMemory(Record):
    """A network, and the settings with which it plays."""

    network: Perceptron
    by_frame: bool
    temperature: float
    rng: Rng


@compiled
def _decide(rules: Rules, view: View, memory: NetworkMemory) -> int:
    """Return the network's action, on the frames on which its environment would ask for one."""
    if not is_asked(memory.by_frame, view.control, view.ready):
        return NOTHING
    seen = uninitialised(Observation)
    write_observation(rules, view, seen)
    probs = forward(memory.network, seen.features, uninitialised(Scratch))
    to_probabilities(probs, seen.mask, memory.temperature)
    return int(ACTION_CODES[sample_index(probs, memory.rng)])


class NetworkBot(CompiledBot):
    """A network trained in the environments. Temperature 0 always takes its best action."""

    decide = staticmethod(_decide)

    def __init__(self, weights: Path, temperature: Annotated[float, Meta(ge=0)] = 1.0) -> None:
        self._packed, by = _read(Path(weights))  # the memory only points at it
        self.only_when_free = by == "decision"
        rng = Rng(self.rng.getrandbits(64))
        self.memory = NetworkMemory(self._packed.perceptron, by == "frame", temperature, rng)

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Read the file now, so that a damaged one is an error and not a forfeit."""
        _read(Path(options["weights"]))


@read_once
def _read(path: Path) -> tuple[PackedLayers, Stepping]:
    network = read_network(path)
    return PackedLayers(network.layers, network.activation == "tanh"), network.by
