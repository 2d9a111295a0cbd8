"""The bot that plays a weights file."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from sparring.bots.network.inference import Brain, decide
from sparring.core.rng import Rng
from sparring.fightingice import CompiledBot
from sparring.fightingice.networks import Network, read_network


class NetworkBot(CompiledBot):
    """A network trained in the environments. Temperature 0 always takes its best action."""

    decide = staticmethod(decide)

    def __init__(self, weights: Path, temperature: Annotated[float, Meta(ge=0)] = 1.0) -> None:
        self._network = network = _network_at(Path(weights))  # the memory only points at it
        self.only_when_free = network.by == "decision"
        self.memory = Brain(
            weights=network.packed.ctypes.data,
            weight_count=len(network.packed),
            layers=len(network.layers),
            widths=tuple(len(bias) for _, bias in network.layers),
            tanh=network.activation == "tanh",
            by_frame=network.by == "frame",
            temperature=temperature,
            rng=Rng(self.rng.getrandbits(64)),
        )

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Read the file now, so that a damaged one is an error and not a forfeit."""
        _network_at(Path(options["weights"]))


def _network_at(path: Path) -> Network:
    """Each game makes a new bot. Only a file that has changed is read again."""
    try:
        status = path.stat()
    except OSError:
        return read_network(path)  # which says what is wrong
    return _cached(path, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=32)
def _cached(path: Path, _stamp: tuple[int, int, int]) -> Network:
    return read_network(path)
