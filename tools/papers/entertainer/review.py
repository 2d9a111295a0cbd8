"""What one seat did in each of some games, and the figures that those add up to."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sparring.bots.entertainer.negligence import WATCHED, worse_at_once, worse_in_the_end
from sparring.core.intrinsics import count_bits
from sparring.core.jit import compiled
from sparring.plugins.reversi.bitboards import after_move, corners_of, moves_of
from sparring.plugins.reversi.rules import PASS, rules_for

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

COLOURS = {"both": (0, 1), "black": (0,), "white": (1,)}
_SHOWN = 16
MAX_SOLVED = 14
"""The most empty squares that are solved. With more, a move is assumed to be worse in the end."""


class Count(IntEnum):
    """The columns of a review. All but the first count moves that had an alternative."""

    LEAD = 0
    WATCHED = 1
    WORSE_AT_ONCE = 2
    WORSE_IN_THE_END = 3
    CORNER_OPEN = 4
    CORNER_LEFT = 5


@dataclass(frozen=True)
class Closeness:
    """A player's figures. A rate is None if the occasion never came."""

    ties: float
    """In percent, as are the next two."""
    under_3: float
    under_5: float
    negligence_at_once: float | None
    negligence_in_the_end: float | None
    corners_declined: float | None
    cumulative: list[float]
    """For each difference in discs from 0, the percentage of games that ended within it."""

    @classmethod
    def of(cls, reviews: Integers, weights: Floats, margin: int = 0) -> Self:
        """From a review for each game, and how much that game counts.

        Differences are measured from the opponent's winning by `margin`.
        """
        spread = np.bincount(abs(reviews[:, Count.LEAD] + margin), weights, _SHOWN + 1)
        within = (100 * spread.cumsum() / spread.sum()).tolist()
        sums = np.einsum("g,gc->c", weights, reviews).tolist()

        def rate(part: Count, whole: Count) -> float | None:
            return sums[part] / sums[whole] if sums[whole] else None

        return cls(
            within[0],
            within[2],
            within[4],
            rate(Count.WORSE_AT_ONCE, Count.WATCHED),
            rate(Count.WORSE_IN_THE_END, Count.WATCHED),
            rate(Count.CORNER_LEFT, Count.CORNER_OPEN),
            within,
        )


def review(size: int, games: Integers) -> Integers:
    """Counts, indexed by seat, game and Count. A game is a row of actions, padded with passes."""
    counts = np.zeros((2, len(games), len(Count)), np.int64)
    black, white, inside = rules_for(size).first.bitboards
    _review(black, white, inside, games, counts)
    return counts


@compiled
def _review(black: int, white: int, inside: int, games: Integers, counts: Integers) -> None:
    for number in range(len(games)):
        mine, theirs, to_come = black, white, 0
        for action in games[number]:
            to_come += action != PASS
        for ply, action in enumerate(games[number]):
            if action != PASS:
                watched = 1 < to_come <= WATCHED
                _judge(mine, theirs, inside, action, watched, counts[ply % 2, number])
                mine, theirs = after_move(mine, theirs, action)
                to_come -= 1
            mine, theirs = theirs, mine
        lead, last = count_bits(mine) - count_bits(theirs), games.shape[1] % 2
        counts[last, number, Count.LEAD.value] = lead
        counts[1 - last, number, Count.LEAD.value] = -lead


@compiled
def _judge(
    mine: int, theirs: int, inside: int, action: int, watched: bool, counts: Integers
) -> None:
    moves = moves_of(mine, theirs, inside)
    if count_bits(moves) == 1:
        return
    corners = moves & corners_of(inside)
    if corners and corners != moves:
        counts[Count.CORNER_OPEN.value] += 1
        counts[Count.CORNER_LEFT.value] += ~corners >> action & 1
    if watched:
        solvable = count_bits(inside & ~(mine | theirs)) <= MAX_SOLVED
        worse = worse_in_the_end(mine, theirs, moves, inside) if solvable else moves
        counts[Count.WATCHED.value] += 1
        counts[Count.WORSE_AT_ONCE.value] += worse_at_once(mine, theirs, moves) >> action & 1
        counts[Count.WORSE_IN_THE_END.value] += worse >> action & 1
