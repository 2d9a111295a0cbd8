"""Think times, kept as small histograms that add up over any number of games."""

import gc
from array import array
from dataclasses import dataclass

import numpy as np

# A float32's exponent and leading mantissa bits are a logarithmic bucket, at most 3.2% wide.
_DROPPED_BITS = 18
_BUCKETS = 1 << (31 - _DROPPED_BITS)
_COUNT_BITS = 19
_MAX_COUNT = (1 << _COUNT_BITS) - 1


@dataclass(frozen=True)
class ThinkTimes:
    """A bot's time for one `act`, in milliseconds. Each is rounded up, by at most 3.2%."""

    calls: int
    median: float
    p99: float
    worst: float


def pack_times(nanoseconds: "array[int]") -> bytes:
    """A histogram as little-endian uint32s, each a bucket's number and then a count."""
    words = []
    for start in range(0, len(nanoseconds), _MAX_COUNT):
        times = np.frombuffer(nanoseconds, np.int64)[start : start + _MAX_COUNT]
        counts = np.bincount(times.astype(np.float32).view(np.int32) >> _DROPPED_BITS)
        used = (counts > 0).nonzero()[0]
        words.append((used << _COUNT_BITS | counts[used]).astype("<u4").tobytes())
    return b"".join(words)


def settle_heap() -> None:
    """Hide what is loaded from the collector, whose pass over numba's objects lasts for frames."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()


class TimeHistogram:
    """The sum of packed histograms."""

    def __init__(self) -> None:
        self._counts = np.zeros(_BUCKETS)

    def add(self, packed: bytes) -> None:
        """Count in what `pack_times` returned, or several of those joined."""
        words = np.frombuffer(packed, "<u4")
        self._counts += np.bincount(words >> _COUNT_BITS, words & _MAX_COUNT, _BUCKETS)

    def summary(self) -> ThinkTimes:
        """The median, 99th percentile and worst time so far."""
        calls = int(self._counts.sum())
        if not calls:
            return ThinkTimes(0, 0.0, 0.0, 0.0)
        buckets = self._counts.cumsum().searchsorted([calls * 0.5, calls * 0.99, calls])
        upper_edges = ((buckets + 1) << _DROPPED_BITS).astype(np.int32).view(np.float32)
        return ThinkTimes(calls, *(float(edge) / 1e6 for edge in upper_edges))

    def mean_ms(self) -> float:
        """The mean time, rounded up like the others."""
        used = self._counts.nonzero()[0]
        edges = ((used + 1) << _DROPPED_BITS).astype(np.int32).view(np.float32)
        return float(self._counts[used] @ edges / max(self._counts.sum(), 1)) / 1e6

    def calls_over(self, ms: float) -> int:
        """How many calls surely took longer than this."""
        bucket = np.float32(ms * 1e6).view(np.int32) >> _DROPPED_BITS
        return int(self._counts[bucket + 1 :].sum())
