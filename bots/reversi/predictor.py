"""The paper's `pr`, which keeps the score level by looking one turn ahead."""

from sparring.bots.reversi.novice import Novice, habit
from sparring.core.intrinsics import count_bits
from sparring.core.jit import compiled
from sparring.plugins.reversi.bitboards import after_move, first_square, moves_of
from sparring.plugins.reversi.rules import Board

_ROUNDING = 1e-9


class Predictor(Novice):
    """Levels the discs by its next turn, knowing that its opponent is `novice` with p1 and p2."""

    def act(self, view: Board) -> int:
        """Play the move that levels the score best. Ties are broken at random."""
        return self.rng.choice(view.among(levelling_moves(*view.bitboards, self.p1, self.p2)))


@compiled
def levelling_moves(mine: int, theirs: int, inside: int, p1: float, p2: float) -> int:
    """The moves with the least expected difference in discs after the mover's next move."""
    moves, chosen, least = moves_of(mine, theirs, inside), 0, 64.0
    while moves:
        played, left = after_move(mine, theirs, first_square(moves))
        gap = _expected_gap(played, left, inside, p1, p2)
        if gap < least - _ROUNDING:
            chosen, least = 0, gap
        if gap < least + _ROUNDING:
            chosen |= moves & -moves
        moves &= moves - 1
    return chosen


@compiled
def _expected_gap(mine: int, theirs: int, inside: int, p1: float, p2: float) -> float:
    """Return the expected gap in discs, over the novice's replies."""
    replies = rest = moves_of(theirs, mine, inside)
    if not replies:
        return _least_gap(mine, theirs, inside)
    favourites, chance = habit(theirs, mine, inside, p1, p2)
    expected = 0.0
    while rest:
        odds = (1 - chance) / count_bits(replies)
        if rest & -rest & favourites:
            odds += chance / count_bits(favourites)
        played, left = after_move(theirs, mine, first_square(rest))
        expected += odds * _least_gap(left, played, inside)
        rest &= rest - 1
    return expected


@compiled
def _least_gap(mine: int, theirs: int, inside: int) -> int:
    """Return the gap after the move that levels the score best, or the present gap on a pass."""
    moves = moves_of(mine, theirs, inside)
    least: int = 64 if moves else abs(count_bits(mine) - count_bits(theirs))
    while moves:
        played, left = after_move(mine, theirs, first_square(moves))
        least = min(least, abs(count_bits(played) - count_bits(left)))
        moves &= moves - 1
    return least
