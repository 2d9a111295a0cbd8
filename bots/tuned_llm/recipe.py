"""What a tuned model is made from. Importing this module does not load numpy."""

import msgspec

from sparring.bots.common.ranges import check_ranges
from sparring.core import InputError

MAX_LATENCY = 60
_MOST = {"layers": 1000, "lora": 1024, "latency": MAX_LATENCY, "prune": 1 << 20}


class Recipe(msgspec.Struct, frozen=True):
    """Which model is tuned, and for what."""

    base: str
    """A name on Hugging Face, or a folder."""
    roles: tuple[str, ...]
    """What it plays, each as CHARACTER:style."""
    layers: int = 0
    """How many of the base's layers are kept, or 0 for all."""
    lora: int = 0
    """The rank of its LoRA adapters, or 0 if the layers themselves are trained."""
    latency: int = 1
    prune: int = 0
    """If not 0, each MLP keeps this many units, and only the first layer keeps its attention."""

    def __post_init__(self) -> None:
        check_ranges(self, {name: (0, most) for name, most in _MOST.items()})
        if self.lora and self.prune:
            raise InputError("--prune needs the layers themselves to be trained: leave out --lora.")
