"""The value function: an n-tuple network that predicts how far a game will miss its target.

It has two logistic outputs, for ending too low and too high. Each is monotonic in the lead, so a
sum of table entries can express it. Closeness itself is not monotonic.
"""

import ctypes
import math
from collections.abc import Iterator
from itertools import product
from typing import Annotated

import numpy as np

from sparring.core.intrinsics import count_bits, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Float32, Record, record
from sparring.plugins.reversi.bitboards import STRIDE, lowered, moves_of

Square = tuple[int, int]
UInt16 = Annotated[int, ctypes.c_uint16]

SHORT, OVER = 0, 1
SHAPES, SYMMETRIES, COUNTS = 8, 8, 5
TUPLES = SHAPES * SYMMETRIES
FEATURES = TUPLES + COUNTS
TABLE = 3**8
"""Entries for each shape and each count. A shape has up to eight squares."""
ENTRIES = (SHAPES + COUNTS) * TABLE
STAGES = 5
MAX_LEAD = 50


@record
class TupleNetwork(Record):
    """An n-tuple network for one size of board. Make one with `empty_network`."""

    size: int
    row_codes: Annotated[list[Annotated[list[UInt16], TUPLES]], STRIDE * 256]
    """For each row and set of discs in it, what they add to each tuple's number in base 3."""
    weights: Annotated[list[Annotated[list[Float32], 2]], STAGES * ENTRIES]


@record
class ActiveWeights(Record):
    """The rows of `TupleNetwork.weights` that a position uses."""

    rows: Annotated[list[Annotated[int, ctypes.c_uint32]], FEATURES]


@record
class _Codes(Record):
    of_tuple: Annotated[list[UInt16], TUPLES]


def empty_network(size: int) -> TupleNetwork:
    """Return a network whose weights are all 0."""
    network = TupleNetwork(size)
    digits = np.zeros((STRIDE, STRIDE, TUPLES), np.uint16)
    for number, squares in enumerate(_tuples(size)):
        for place, square in enumerate(squares):
            digits[square][number] = 3**place
    bits = np.arange(256)[:, None] >> np.arange(STRIDE) & 1
    np.asarray(network.row_codes)[:] = (bits @ digits).reshape(-1, TUPLES)
    return network


def _tuples(size: int) -> Iterator[list[Square]]:
    """Each shape in each of the board's symmetries."""
    line, middle = range(size), range(size // 2 - 2, size // 2 + 2)
    blocks = [
        *(([row], line) for row in range(3)),
        ((0, 1), range(4)),
        ((0, 1), middle),
        ((2, 3), range(4)),
    ]
    shapes = [list(product(*block)) for block in blocks]
    shapes += [list(product(range(3), range(3)))[:-1], [(each, each) for each in line]]
    for shape, down, across, turn in product(shapes, (1, -1), (1, -1), (1, -1)):
        mirrored = ((line[::down][row], line[::across][column]) for row, column in shape)
        yield [(row, column) if turn == 1 else (column, row) for row, column in mirrored]


@compiled
def find_features(
    network: TupleNetwork, mine: int, theirs: int, inside: int, target: int, features: ActiveWeights
) -> None:
    """Find the active weights after `mine` has moved, if it aims to end `target` discs ahead."""
    codes = uninitialised(_Codes)
    for number in range(TUPLES):
        code = 0
        for row in range(STRIDE):
            code += network.row_codes[_row_number(mine, row), number]  # type: ignore[call-overload]
            code += 2 * network.row_codes[_row_number(theirs, row), number]  # type: ignore[call-overload]
        codes.of_tuple[number] = code
    empties = count_bits(inside & ~(mine | theirs))
    first = empties * STAGES // network.size**2 * ENTRIES
    for number in range(TUPLES):
        features.rows[number] = first + number // SYMMETRIES * TABLE + codes.of_tuple[number]

    my_moves = count_bits(moves_of(mine, theirs, inside))
    replies = count_bits(moves_of(theirs, mine, inside))
    lead = count_bits(mine) - count_bits(theirs)
    counts = (
        empties * 64 + replies,
        empties * 64 + my_moves,
        (my_moves * 2 + empties % 2) * 64 + replies,
        empties * 101 + MAX_LEAD + max(-MAX_LEAD, min(lead - target, MAX_LEAD)),
        MAX_LEAD + max(-MAX_LEAD, min(target, MAX_LEAD)),
    )
    for number in range(COUNTS):
        features.rows[TUPLES + number] = first + (SHAPES + number) * TABLE + counts[number]


@inlined
def _row_number(bits: int, row: int) -> np.uint64:
    return np.uint64(256 * row + (lowered(bits, STRIDE * row) & 0xFF))


@inlined
def misses(network: TupleNetwork, features: ActiveWeights) -> tuple[float, float]:
    """Return the expected loss from ending SHORT of the target, and from ending OVER it."""
    short = over = np.float32(0)
    for number in range(FEATURES):
        row = features.rows[number]
        short += network.weights[row][SHORT]
        over += network.weights[row][OVER]
    return 1 / (1 + math.exp(-short)), 1 / (1 + math.exp(-over))


@compiled
def predict(
    network: TupleNetwork, mine: int, theirs: int, inside: int, target: int
) -> tuple[float, float]:
    """Return `misses` for a position."""
    features = uninitialised(ActiveWeights)
    find_features(network, mine, theirs, inside, target, features)
    return misses(network, features)
