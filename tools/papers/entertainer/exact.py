"""Exact results on 4x4: all 60,060 games, each weighted by how likely two players make it.

A player is described by its policy: for each move of the graph, the probability of playing it.
"""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from sparring.bots.reversi.novice import PAPER_NOVICES, habit
from sparring.bots.reversi.predictor import levelling_moves
from sparring.bots.td_entertainer.graph import START, graph_of
from sparring.bots.td_entertainer.learner import rewards_for
from sparring.bots.td_entertainer.settings import TdSettings
from sparring.core.jit import compiled
from sparring.plugins.reversi.rules import INSIDE, MINE, PASS, THEIRS, rules_for
from sparring.tools.papers.entertainer.review import COLOURS, Closeness, Floats, Integers, review

SIZE = 4
_ROUNDING = 1e-12


class AllGames:
    """Every game of 4x4 Reversi."""

    def __init__(self) -> None:
        self.graph = graph = graph_of(rules_for(SIZE))
        self._choices = np.diff(graph.first_move)
        self._source = graph.source
        self._mover = graph.positions[self._source, -1]
        self._starts = graph.first_move[:-1][self._choices > 0]
        self._open = self._choices > 1
        self._boards = graph.positions[self._open][:, [MINE, THEIRS, INSIDE]].copy(order="C")
        moves = self._list_games()
        self.reviews = review(SIZE, np.append(graph.action, PASS)[moves])
        # Only real choices bear on a game's probability. The filler, -1, sorts first.
        chooser = np.append(np.where(self._open[self._source], self._mover, -1), -1)[moves]
        chosen = (np.sort(np.where(chooser == seat, moves, -1)).T for seat in (0, 1))
        self._decisions = [each[(each >= 0).any(axis=1)] for each in chosen]

    def against_novices(self, policy: Floats) -> Floats:
        """By the player's seat, the probability of each game against one of the 121 at random."""
        return self._likelihood(policy) * self._mean_novice

    def predictor_against_novices(self) -> Floats:
        """As `against_novices`, for `pr`, which is told which novice it faces."""
        weights = np.zeros(self.reviews.shape[:2])
        for (p1, p2), novice in zip(PAPER_NOVICES, self._novices(), strict=True):
            policy = self._policy_among(_levelling_moves(self._boards, p1, p2))
            weights += self._likelihood(policy) * novice
        return weights / len(PAPER_NOVICES)

    def closeness(self, weights: Floats, colour: str) -> Closeness:
        """The figures of a player, from its games' probabilities."""
        played = weights * np.isin((0, 1), COLOURS[colour])[:, None]
        games = played.nonzero()
        return Closeness.of(self.reviews[games], played[games])

    @cached_property
    def random(self) -> Floats:
        """The policy of the random player."""
        return 1 / self._choices[self._source]

    def greedy(self, values: Floats) -> Floats:
        """The policy of one that moves to its best position, by each seat's values."""
        worth = values[self._mover, self.graph.target]
        return self._evenly(worth >= self._each(np.maximum, worth) - _ROUNDING)

    def choosing(self, best_moves: Callable[[int, int, int], int]) -> Floats:
        """The policy of one that picks from the bitboard which a function gives for `bitboards`."""
        return self._policy_among([best_moves(*board) for board in self._boards.tolist()])

    def optimum(self) -> Floats:
        """The policy that earns the most of the paper's reward against a random opponent."""
        graph = self.graph
        values = np.tile(rewards_for(graph.scores[:, 0] - graph.scores[:, 1], TdSettings()), (2, 1))
        for seat, own in enumerate(values):
            before = None
            while not np.array_equal(before, own):  # type: ignore[arg-type]
                before, worth = own.copy(), own[graph.target]
                best, mean = self._each(np.maximum, worth), self._each(np.add, worth * self.random)
                own[self._source] = np.where(self._mover == seat, best, mean)
        return self.greedy(values)

    @cached_property
    def _mean_novice(self) -> Floats:
        return sum(self._novices(), np.zeros(1)) / len(PAPER_NOVICES)

    def _novices(self) -> Iterator[Floats]:
        """Each novice's factor in each game's probability, by the seat of its opponent."""
        # With these arguments, the chance that comes back tells which habit is at work.
        habits = [habit(mine, theirs, on, 1.0, 0.0) for mine, theirs, on in self._boards.tolist()]
        favourites, cornering = zip(*habits, strict=True)
        leaning = self._policy_among(favourites) - self.random
        at_corner = self._by_move(cornering) > 0
        for p1, p2 in PAPER_NOVICES:
            yield self._likelihood(self.random + np.where(at_corner, p1, p2) * leaning)[::-1]

    def _likelihood(self, policy: Floats) -> Floats:
        """By seat, the probability that a player makes that seat's moves of each game."""
        filled = np.append(policy, 1.0)
        return np.array([filled[each].prod(axis=0) for each in self._decisions])

    def _policy_among(self, bitboards: ArrayLike) -> Floats:
        allowed = self._by_move(bitboards) >> self.graph.action & 1
        return self._evenly((allowed == 1) | ~self._open[self._source])

    def _by_move(self, for_boards: ArrayLike) -> Integers:
        by_position = np.zeros(len(self._open), np.int64)
        by_position[self._open] = for_boards
        return by_position[self._source]

    def _evenly(self, chosen: np.ndarray) -> Floats:
        return chosen / self._each(np.add, chosen.astype(float))  # type: ignore[no-any-return]

    def _each(self, combine: np.ufunc, by_move: Floats) -> Floats:
        """For each move, a sum or maximum over the moves of its position."""
        return combine.reduceat(by_move, self._starts).repeat(self._choices[self._choices > 0])

    def _list_games(self) -> Integers:
        """A row of moves for each game, filled up with -1."""
        games, ends = np.empty((1, 0), np.int64), np.array([START])
        while self._choices[ends].any():
            copies = np.maximum(self._choices[ends], 1)
            games, ends = games.repeat(copies, axis=0), ends.repeat(copies)
            nth = np.arange(len(ends)) - (copies.cumsum() - copies).repeat(copies)
            moves = np.where(self._choices[ends], self.graph.first_move[ends] + nth, -1)
            ends = np.where(moves < 0, ends, self.graph.target[moves])
            games = np.column_stack([games, moves])
        return games


@compiled
def _levelling_moves(boards: Integers, p1: float, p2: float) -> Integers:
    moves = np.empty(len(boards), np.int64)
    for number in range(len(boards)):
        mine, theirs, inside = boards[number, 0], boards[number, 1], boards[number, 2]
        moves[number] = levelling_moves(mine, theirs, inside, p1, p2)
    return moves
