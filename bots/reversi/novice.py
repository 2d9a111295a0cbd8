"""Players that stand in for people who are new to Reversi."""

from typing import Annotated

from msgspec import Meta

from sparring.core import Bot
from sparring.core.jit import compiled
from sparring.plugins.reversi.bitboards import corners_of, greedy_moves, moves_of
from sparring.plugins.reversi.rules import Board

Probability = Annotated[float, Meta(ge=0, le=1)]

PAPER_NOVICES = [(p1 / 10, p2 / 10) for p1 in range(11) for p2 in range(11)]
"""P1 and P2 of the paper's 121 opponents."""


@compiled
def habit(mine: int, theirs: int, inside: int, p1: float, p2: float) -> tuple[int, float]:
    """The moves that a novice favours, and how likely it is to keep to them."""
    moves = moves_of(mine, theirs, inside)
    corners = moves & corners_of(inside)
    if corners:
        return corners, p1
    return greedy_moves(mine, theirs, moves, 0), p2


class Novice(Bot):
    """Takes a corner with probability p1; with none open, turns the most discs with p2."""

    def __init__(self, p1: Probability = 0.5, p2: Probability = 0.5) -> None:
        self.p1, self.p2 = float(p1), float(p2)

    def act(self, view: Board) -> int:
        """Play a favoured move with its probability, and otherwise any legal move."""
        favourites, chance = habit(*view.bitboards, self.p1, self.p2)
        keeps_habit = self.rng.random() < chance
        return self.rng.choice(view.among(favourites) if keeps_habit else view.legal_actions)

    def warm_up(self, view: Board) -> None:
        """Compile the code that `act` calls."""
        self.act(view)


class Greedy(Bot):
    """Turns as many discs as it can."""

    def act(self, view: Board) -> int:
        """Play the move that turns the most discs. Ties are broken at random."""
        return self.rng.choice(view.among(_greediest(*view.bitboards)))

    def warm_up(self, view: Board) -> None:
        """Compile the code that `act` calls."""
        self.act(view)


@compiled
def _greediest(mine: int, theirs: int, inside: int) -> int:
    return greedy_moves(mine, theirs, moves_of(mine, theirs, inside), 0)
