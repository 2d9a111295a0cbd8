"""The bot that plays a weights file."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from sparring.bots.common.perceptron import Packed
from sparring.bots.network.inference import Brain, decide
from sparring.core.files import read_once
from sparring.core.rng import Rng
from sparring.fightingice import CompiledBot
from sparring.fightingice.learnt import Stepping
from sparring.fightingice.networks import read_network


class NetworkBot(CompiledBot):
    """A network trained in the environments. Temperature 0 always takes its best action."""

    decide = staticmethod(decide)

    def __init__(self, weights: Path, temperature: Annotated[float, Meta(ge=0)] = 1.0) -> None:
        self._packed, by = _read(Path(weights))  # the memory only points at it
        self.only_when_free = by == "decision"
        rng = Rng(self.rng.getrandbits(64))
        self.memory = Brain(self._packed.perceptron, by == "frame", temperature, rng)

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Read the file now, so that a damaged one is an error and not a forfeit."""
        _read(Path(options["weights"]))


@read_once
def _read(path: Path) -> tuple[Packed, Stepping]:
    network = read_network(path)
    return Packed(network.layers, network.activation == "tanh"), network.by
