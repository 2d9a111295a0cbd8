"""Expectimax on the loss: how far the game misses its target, plus penalties for poor moves.

The penalties and depths were tuned against the paper's 121 opponents and `uct`, on other seeds than
those of the reported results.
"""

from typing import Annotated

from sparring.bots.entertainer.negligence import WATCHED, worse_at_once, worse_in_the_end
from sparring.bots.entertainer.network import TupleNetwork, predict
from sparring.core.intrinsics import count_bits, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Int64, Record, record
from sparring.plugins.reversi.bitboards import after_move, corners_of, first_square, moves_of

TO_THE_END = 64
"""A depth that no game reaches."""
MAX_MARGIN = 16
UNLIMITED = 2**62
_MAX_MOVES = 60
_WIDTH = 2
"""How many of its own moves it follows in a position, unless it searches to the end."""
_RANKED_FROM = 5
"""With fewer empty squares, ranking the moves costs more than it saves."""
_FIRST_LIMIT, _ANY_LOSS = 0.04, 10.0


@record
class Objective(Record):
    """The loss that a search minimises, and its budget."""

    inside: Int64
    target: Int64
    """The lead in discs to end with."""
    caution: float
    """The weight of the opponent's most awkward reply. The rest is spread evenly over all."""
    negligence_cost: float
    corner_cost: float
    """The penalty for not taking an available corner with this move."""
    tolerance: float
    """Losses that differ by less count as equal."""
    work_left: Int64
    """The number of positions left to visit. The search gives up when it falls below zero."""


@record
class _RankedMove(Record):
    square: Int64
    """The square played, as a bitboard. It is 0 for a pass."""
    mine: Int64
    theirs: Int64
    cost: float
    guess: float


@record
class _RankedMoves(Record):
    count: Int64
    each: Annotated[list[_RankedMove], _MAX_MOVES]


def default_objective(inside: int, target: int = 0) -> Objective:
    """Return the default objective. A negligent move costs more than missing by two discs."""
    penalties = {"negligence_cost": 0.6, "corner_cost": 0.03}
    return Objective(inside, target, caution=0.1, tolerance=1e-4, work_left=UNLIMITED, **penalties)


@inlined
def miss(lead: int, target: int) -> float:
    """The loss of a finished game: 0 on target, 1/2 two discs away, and always under 1."""
    # A full board's lead is even, so an odd target stands for the leads on both sides of it.
    gap = max(abs(lead - target) - target % 2, 0)
    return gap / (gap + 2)


@compiled
def best_moves(aim: Objective, network: TupleNetwork, mine: int, theirs: int, depth: int) -> int:
    """The moves of least loss, looking `depth` moves of its own ahead.

    If the work runs out, they are the best found so far, which may be none.
    """
    ranked = uninitialised(_RankedMoves)
    _rank_moves(aim, network, mine, theirs, depth, aim.corner_cost, ranked)
    # A perfect line is common, and much quicker to find when nothing worse is of interest.
    limit = _FIRST_LIMIT if depth == TO_THE_END else _ANY_LOSS
    chosen = 0
    while not chosen and aim.work_left >= 0:
        least = limit
        for move in ranked.each[: ranked.count]:
            worth_seeing = least + 2 * aim.tolerance - move.cost
            loss = _loss(aim, network, move.mine, move.theirs, depth - 1, worth_seeing)
            loss += move.cost
            if aim.work_left < 0:
                break
            if loss < least - aim.tolerance:
                chosen, least = move.square, loss
            elif chosen and loss < least + aim.tolerance:
                chosen |= move.square
        limit *= 6
    return chosen


@compiled
def _loss(
    aim: Objective, network: TupleNetwork, mine: int, theirs: int, depth: int, limit: float
) -> float:
    """Return the loss with the opponent to move, or `limit` if it is sure to reach that."""
    aim.work_left -= 1
    if limit <= 0 or aim.work_left < 0:
        return limit
    replies = moves_of(theirs, mine, aim.inside)
    if not (replies or moves_of(mine, theirs, aim.inside)):
        return miss(count_bits(mine) - count_bits(theirs), aim.target)
    if not depth:
        return _guess(aim, network, mine, theirs)
    ranked, count = uninitialised(_RankedMoves), max(count_bits(replies), 1)
    share, total, worst = (1 - aim.caution) / count, 0.0, 0.0
    for _ in range(count):
        left, played = mine, theirs
        if replies:
            played, left = after_move(theirs, mine, first_square(replies))
            replies &= replies - 1
        # The most that this reply may cost before the whole reaches the limit.
        spare = limit - share * total
        least = allowed = min((spare - aim.caution * worst) / share, spare / (share + aim.caution))
        _rank_moves(aim, network, left, played, depth, 0.0, ranked)
        followed = ranked.count if _solving(depth) else min(ranked.count, _WIDTH)
        for move in ranked.each[:followed]:
            room = least - move.cost
            if depth == 1:
                least = min(least, move.guess)
            elif room > 0:
                loss = _loss(aim, network, move.mine, move.theirs, depth - 1, room)
                least = loss + move.cost if loss < room else least
        if least >= allowed:
            return limit
        total, worst = total + least, max(worst, least)
    return share * total + aim.caution * worst


@inlined
def _solving(depth: int) -> bool:
    return depth > TO_THE_END // 2


@inlined
def _guess(aim: Objective, network: TupleNetwork, mine: int, theirs: int) -> float:
    """The loss without search, which is exact if the game is over."""
    if not (moves_of(theirs, mine, aim.inside) or moves_of(mine, theirs, aim.inside)):
        return miss(count_bits(mine) - count_bits(theirs), aim.target)
    aim.work_left -= 1
    short, over = predict(network, mine, theirs, aim.inside, aim.target)
    return short + over


@compiled
def _rank_moves(
    aim: Objective,
    network: TupleNetwork,
    mine: int,
    theirs: int,
    depth: int,
    corner_cost: float,
    ranked: _RankedMoves,
) -> None:
    """The mover's moves, or a pass, with the most promising first."""
    moves = moves_of(mine, theirs, aim.inside)
    empties = count_bits(aim.inside & ~(mine | theirs))
    ranked.count = max(count_bits(moves), 1)
    corners, negligent = moves & corners_of(aim.inside), 0
    if aim.negligence_cost and empties <= WATCHED and ranked.count > 1:
        negligent = worse_at_once(mine, theirs, moves)
        negligent |= worse_in_the_end(mine, theirs, moves, aim.inside)
    ranks = not _solving(depth) or (empties >= _RANKED_FROM and ranked.count > 1)
    for place in range(ranked.count):
        square = moves & -moves
        played, left = after_move(mine, theirs, first_square(moves)) if moves else (mine, theirs)
        cost = aim.negligence_cost if square & negligent else 0.0
        cost += corner_cost if corners and not square & corners else 0.0
        guess = cost + (_guess(aim, network, played, left) if ranks else 0.0)
        while place and ranked.each[place - 1].guess > guess:
            ranked.each[place] = ranked.each[place - 1]
            place -= 1
        move = ranked.each[place]
        move.square, move.mine, move.theirs = square, played, left
        move.cost, move.guess = cost, guess
        moves &= moves - 1
