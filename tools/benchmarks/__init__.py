"""A module for each benchmark, found by its name. Its `measure()` yields Figures."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Figure:
    """One measurement, and the peer's for the same work if that is installed."""

    name: str
    unit: str
    """A rate, such as "frames/s", or else a cost, such as "s"."""
    ours: float
    peer: float | None = None
    ratio: float | None = field(init=False, default=None)
    """How many times better ours is."""

    def __post_init__(self) -> None:
        if self.peer is not None:
            self.ratio = self.ours / self.peer if "/s" in self.unit else self.peer / self.ours


def rate(work: Callable[[], int], seconds: float = 2.0) -> float:
    """Units a second, for a function that returns how many it did. A first call warms it up."""
    work()
    done, began = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - began) < seconds:
        done += work()
    return done / elapsed
