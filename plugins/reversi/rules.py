"""Reversi in the turn-based protocol. An action is `8 * row + column` on any board, or PASS."""

from collections.abc import Sequence
from functools import cache
from itertools import product

import numpy as np

from sparring.core.intrinsics import count_bits
from sparring.core.jit import compiled
from sparring.core.rng import Rng, random_bits
from sparring.core.turns import Actions, Position, State, TurnRules
from sparring.plugins.reversi.bitboards import (
    STRIDE,
    after_move,
    bitboard,
    first_square,
    moves_of,
    random_square,
)

SIZES = (4, 6, 8)
PASS = STRIDE**2
BLACK, WHITE = 0, 1
"""The seats."""

# The places in a state. MINE is the discs of SEAT, whose turn it is, and MOVES is its squares.
MINE, THEIRS, SEAT, MOVES, INSIDE = range(5)
_BATCH = 12


@compiled
def legal(state: State, out: Actions) -> int:
    """List the legal actions. A seat with no move must pass, unless the other has none either."""
    moves = state[MOVES]
    count: int = count_bits(moves)
    if not moves:
        out[0] = PASS
        return int(moves_of(state[THEIRS], state[MINE], state[INSIDE]) != 0)
    # Writing past the last move is much quicker than a loop whose end cannot be predicted.
    for first in range(0, count, _BATCH):
        for place in range(_BATCH):
            out[np.uint64(first + place)] = first_square(moves)
            moves &= moves - 1
    return count


@compiled
def play(state: State, action: int) -> int:
    """Place a disc, turn those that it outflanks, and hand over."""
    mine, theirs = state[MINE], state[THEIRS]
    if action != PASS:
        mine, theirs = after_move(mine, theirs, action)
    state[MINE], state[THEIRS] = theirs, mine
    state[MOVES] = moves_of(theirs, mine, state[INSIDE])
    state[SEAT] ^= 1
    return state[SEAT]  # type: ignore[no-any-return]


@compiled
def play_out(state: State, rng: Rng) -> int:
    """Random moves to the end: twice as quick as through `legal` and `play`."""
    mine, theirs, seat, inside = state[MINE], state[THEIRS], int(state[SEAT]), state[INSIDE]
    while True:
        moves = moves_of(mine, theirs, inside)
        if moves:
            mine, theirs = after_move(mine, theirs, random_square(moves, rng))
        elif moves_of(theirs, mine, inside):
            random_bits(rng)  # a pass draws a number too, so that both ways play the same game
        else:
            break
        mine, theirs, seat = theirs, mine, 1 - seat
    state[MINE], state[THEIRS], state[SEAT], state[MOVES] = mine, theirs, seat, 0
    return seat


@compiled
def score(state: State, seat: int) -> int:
    """Count a seat's discs. Squares that are left empty count for nobody."""
    return count_bits(state[MINE] if seat == state[SEAT] else state[THEIRS])  # type: ignore[no-any-return]


def name_of(action: int) -> str:
    """An action's name: `pass`, or a square such as `d3`, in column 4 and row 3 from the top."""
    row, column = divmod(action, STRIDE)
    return "pass" if action == PASS else f"{'abcdefgh'[column]}{row + 1}"


class Board(Position):
    """What a Reversi bot sees."""

    __slots__ = ()

    @property
    def size(self) -> int:
        """Squares along a side."""
        return (int(self.state[INSIDE]) & 0xFF).bit_count()

    @property
    def rows(self) -> tuple[str, ...]:
        """From the top: `X` is a black disc, `O` a white one and `.` an empty square."""
        mine, theirs, _ = self.bitboards
        black, white = (mine, theirs) if self.seat == BLACK else (theirs, mine)
        marks = "".join(".XO"[(black >> at & 1) + 2 * (white >> at & 1)] for at in range(PASS))
        size = self.size
        return tuple(marks[STRIDE * row :][:size] for row in range(size))

    @property
    def bitboards(self) -> tuple[int, int, int]:
        """The mover's discs, the other seat's, and the board's squares."""
        state = self.state.tolist()
        return state[MINE], state[THEIRS], state[INSIDE]

    def among(self, squares: int) -> Sequence[int]:
        """The legal actions that are on a bitboard, or all of them if none is."""
        chosen = [each for each in self.legal_actions if squares >> each & 1]
        return chosen or self.legal_actions

    def __str__(self) -> str:
        return "/".join(self.rows)


@cache
def rules_for(size: int) -> TurnRules:
    """The game on a board of one of SIZES."""
    low, high = size // 2 - 1, size // 2
    black, white = bitboard([(low, high), (high, low)]), bitboard([(low, low), (high, high)])
    moves = bitboard([(low - 1, low), (low, low - 1), (high, high + 1), (high + 1, high)])
    inside = bitboard(product(range(size), range(size)))
    start = black, white, BLACK, moves, inside
    return TurnRules(start, PASS + 1, legal, play, score, name_of, Board, play_out)
