"""Reversi's moves on bitboards: int64s in which bit `8 * row + column` stands for a square.

Smaller boards lie in the top left corner of the large one, and `inside` is their squares.
"""

from collections.abc import Iterable

import numpy as np

from sparring.core.intrinsics import count_bits, leading_zeros, trailing_zeros
from sparring.core.jit import compiled, inlined
from sparring.core.rng import Rng, random_below

STRIDE = 8
_SURE_STEPS = 9
_INNER_COLUMNS = 0x7E7E7E7E7E7E7E7E
"""A line that is not vertical flips discs only here, which stops it wrapping round an edge."""


def bitboard(squares: Iterable[tuple[int, int]]) -> int:
    """From Python: the bitboard of some rows and columns."""
    bits = sum(1 << (STRIDE * row + column) for row, column in set(squares))
    return bits - (bits >> 63 << 64)


def _rays(sign: int) -> list[list[int]]:
    """For each square, those seen from it in the four directions of higher, or lower, bits."""

    def ray(square: int, down: int, right: int) -> int:
        row, column = divmod(square, STRIDE)
        line = ((row + sign * down * n, column + sign * right * n) for n in range(1, STRIDE))
        return bitboard(each for each in line if min(each) >= 0 and max(each) < STRIDE)

    directions = (0, 1), (1, -1), (1, 0), (1, 1)
    return [[ray(square, *each) for each in directions] for square in range(STRIDE**2)]


_RAYS_UP, _RAYS_DOWN = np.array(_rays(1), np.int64), np.array(_rays(-1), np.int64)


@inlined
def lowered(bits: int, places: int) -> int:
    """`bits >> places`, without copying the sign."""
    return np.int64(np.uint64(bits) >> np.uint64(places))  # type: ignore[return-value]


@inlined
def first_square(bits: int) -> int:
    """The lowest of some squares. `bits &= bits - 1` drops it."""
    return trailing_zeros(bits)  # type: ignore[no-any-return]


@inlined
def random_square(bits: int, rng: Rng) -> int:
    """Any of some squares."""
    skipped, rest = random_below(rng, count_bits(bits)), bits
    # The first steps are taken whether needed or not, as a mispredicted branch costs more.
    for step in range(_SURE_STEPS):
        rest &= rest - 1
        bits = rest if step < skipped else bits
    for _ in range(_SURE_STEPS, skipped):
        bits &= bits - 1
    return first_square(bits)


@inlined
def moves_of(mine: int, theirs: int, inside: int) -> int:
    """The squares on which `mine` can play."""
    inner = theirs & _INNER_COLUMNS
    ends = _line_ends(mine, inner, 1) | _line_ends(mine, theirs, STRIDE)
    ends |= _line_ends(mine, inner, STRIDE - 1) | _line_ends(mine, inner, STRIDE + 1)
    return ends & inside & ~(mine | theirs)


@inlined
def _line_ends(mine: int, theirs: int, step: int) -> int:
    """The squares just past each run of up to six of their discs that starts at one of mine."""
    up, down = theirs & (mine << step), theirs & lowered(mine, step)
    up |= theirs & (up << step)
    down |= theirs & lowered(down, step)
    pairs_up = theirs & (theirs << step)
    pairs_down = lowered(pairs_up, step)
    for _ in range(2):
        up |= pairs_up & (up << 2 * step)
        down |= pairs_down & lowered(down, 2 * step)
    return (up << step) | lowered(down, step)


@inlined
def flips_of(mine: int, theirs: int, square: int) -> int:
    """The discs that turn when `mine` plays on a square."""
    flips, place = 0, np.uint64(square)
    for direction in range(4):
        # Along each ray, the nearest square that is not theirs must be mine.
        ray = _RAYS_UP[place, direction]
        stops = ray & ~theirs
        nearest = stops & -stops & mine
        flips |= ray & (nearest - (nearest != 0))
        ray = _RAYS_DOWN[place, direction]
        nearest = (1 << (63 - leading_zeros(ray & ~theirs | 1))) & ray & mine
        flips |= ray & (-nearest << 1)
    return flips


@inlined
def after_move(mine: int, theirs: int, square: int) -> tuple[int, int]:
    """Both sides' discs, in the same order, once `mine` has played on a square."""
    flips = flips_of(mine, theirs, square)
    return mine | flips | 1 << square, theirs ^ flips


@inlined
def corners_of(inside: int) -> int:
    """The four corners of a board."""
    last = count_bits(inside & 0xFF) - 1
    top = 1 | 1 << last
    return top | top << STRIDE * last  # type: ignore[no-any-return]


@compiled
def greedy_moves(mine: int, theirs: int, moves: int, slack: int) -> int:
    """Those of some moves that turn the most discs, or at most `slack` fewer."""
    most, rest = 0, moves
    while rest:
        most = max(most, count_bits(flips_of(mine, theirs, first_square(rest))))
        rest &= rest - 1
    chosen = 0
    while moves:
        if count_bits(flips_of(mine, theirs, first_square(moves))) >= most - slack:
            chosen |= moves & -moves
        moves &= moves - 1
    return chosen
