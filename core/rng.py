"""A random generator for compiled code that gives the same numbers on every machine."""

import numpy as np

from sparring.core.jit import inlined
from sparring.core.records import Record, UInt64, record

_STEP = np.uint64(0x9E3779B97F4A7C15)
_MIX = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


@record
class Rng(Record):
    """SplitMix64 (Steele, Lea and Flood, 2014). Any state is a good seed."""

    state: UInt64


@inlined
def random_bits(rng: Rng) -> int:
    """32 random bits."""
    rng.state += _STEP  # type: ignore[assignment]
    bits = np.uint64(rng.state)
    bits = (bits ^ bits >> np.uint64(30)) * _MIX[0]
    bits = (bits ^ bits >> np.uint64(27)) * _MIX[1]
    return np.int64((bits ^ bits >> np.uint64(31)) >> np.uint64(32))  # type: ignore[return-value]


@inlined
def random_below(rng: Rng, limit: int) -> int:
    """An integer from 0 up to, but not including, `limit`, which is under 2**31."""
    return random_bits(rng) * limit >> 32


@inlined
def random_unit(rng: Rng) -> float:
    """A number from 0 up to, but not including, 1."""
    return random_bits(rng) / 2**32
