"""Which moves the paper calls worse: those that get at least two discs fewer than the best.

It does not say when the discs are counted, so there is a function for each reading.
"""

from sparring.core.intrinsics import count_bits
from sparring.core.jit import compiled
from sparring.plugins.reversi.bitboards import after_move, first_square, greedy_moves, moves_of

SLACK = 1
WATCHED = 3
"""The paper counts worse moves only among this many last moves of a game."""


@compiled
def worse_at_once(mine: int, theirs: int, moves: int) -> int:
    """Return the worse moves, judged by the discs right after the move."""
    return moves & ~greedy_moves(mine, theirs, moves, SLACK)


@compiled
def worse_in_the_end(mine: int, theirs: int, moves: int, inside: int) -> int:
    """Return the worse moves, judged by the discs that the mover can be sure of ending with."""
    most, worse, rest = 0, 0, moves
    while rest:
        played, left = after_move(mine, theirs, first_square(rest))
        most = max(most, _sure_discs(left, played, inside, False, most, 64))
        rest &= rest - 1
    enough = most - SLACK
    while moves:
        played, left = after_move(mine, theirs, first_square(moves))
        if _sure_discs(left, played, inside, False, enough - 1, enough) < enough:
            worse |= moves & -moves
        moves &= moves - 1
    return worse


@compiled
def _sure_discs(mover: int, waiter: int, inside: int, own: bool, low: int, high: int) -> int:
    """Alpha-beta on one side's final discs: the mover's if `own`, else the waiter's."""
    moves = moves_of(mover, waiter, inside)
    if not moves:
        if not moves_of(waiter, mover, inside):
            return count_bits(mover if own else waiter)  # type: ignore[no-any-return]
        return _sure_discs(waiter, mover, inside, not own, low, high)
    while moves and low < high:
        played, left = after_move(mover, waiter, first_square(moves))
        discs = _sure_discs(left, played, inside, not own, low, high)
        low, high = (max(low, discs), high) if own else (low, min(high, discs))
        moves &= moves - 1
    return low if own else high
