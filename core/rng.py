"""A random generator for compiled code that gives the same numbers on every machine."""

import numpy as np

from sparring.core.jit import inlined
from sparring.core.records import Record, UInt64, record

_MULTIPLIER = np.uint64(6364136223846793005)
_INCREMENT = np.uint64(1442695040888963407)


@record
class Rng(Record):
    """Knuth's 64-bit linear congruential generator. Seed it as `Rng(random.getrandbits(64))`."""

    state: UInt64


@inlined
def random_bits(rng: Rng) -> int:
    """32 random bits: the high ones, as the low ones have short periods."""
    rng.state = rng.state * _MULTIPLIER + _INCREMENT  # type: ignore[assignment]
    return np.int64(rng.state >> np.uint64(32))  # type: ignore[return-value]


@inlined
def random_below(rng: Rng, limit: int) -> int:
    """An integer from 0 up to, but not including, `limit`, which is under 2**31."""
    return random_bits(rng) * limit >> 32


@inlined
def random_unit(rng: Rng) -> float:
    """A number from 0 up to, but not including, 1."""
    return random_bits(rng) / 2**32
