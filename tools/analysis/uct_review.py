"""The costliest moves of turn-based games, by tree search."""

from collections.abc import Iterator, Sequence

import numpy as np

from sparring.bots.uct.search import ROOT, empty_tree, search
from sparring.core import Appearance, Bookmark, Timestamp
from sparring.core.portable import bound
from sparring.core.rng import Rng
from sparring.core.turns import Position, TurnGame, TurnRules
from sparring.tools.report.analysis_text import CostlyMoment, Review

SIMULATIONS = {True: 2_000, False: 50}
"""For each position, by whether the game is compiled."""
EXPLORATION = 0.7


class _Searcher:
    """Values positions as `uct` does, with the same numbers in every run."""

    def __init__(self, rules: TurnRules) -> None:
        self.simulations = SIMULATIONS[rules.is_compiled]
        self._search, self._rng = bound(search, rules), Rng(0)
        self._tree = empty_tree(self.simulations, rules.actions)
        self._found = np.empty(rules.actions, np.int64)

    def judge(self, position: Position, seat: int) -> tuple[float, int | None]:
        """A seat's chance of winning, with a draw as half, and the mover's best action."""
        if not position.legal_actions:
            return (1 + float(np.sign(position.scores[seat] - position.scores[1 - seat]))) / 2, None
        tree = self._tree
        best = self._search(
            tree,
            position.state,
            position.seat,
            self._found,
            self.simulations,
            EXPLORATION,
            self._rng,
        )
        first = int(tree.first_child[ROOT])
        child = first + int(tree.visits[first : first + tree.children[ROOT]].argmax())
        chance = float(tree.half_points[child] / (2 * tree.visits[child]))
        return chance if position.seat == seat else 1 - chance, best


def review_turns(game: TurnGame, games: Sequence[Appearance], count: int) -> Review:
    """Review some games. Each gives at most one moment."""
    searcher = _Searcher(game.rules)
    worst = [max(_moments(searcher, game, it), key=_cost, default=None) for it in games]
    method = (
        f"uct judged {len(games):,} of the games, with {searcher.simulations:,} simulations a move."
        " A cost is the fall in its chance of winning, in percentage points."
    )
    return Review(method, sorted(filter(None, worst), key=_cost, reverse=True)[:count])


def _moments(searcher: _Searcher, game: TurnGame, played: Appearance) -> Iterator[CostlyMoment]:
    actions, positions = zip(*game.positions(played.replay), strict=True)
    chances, advice = zip(*(searcher.judge(it, played.seat) for it in positions), strict=True)
    for ply in range(1, len(positions)):
        cost, action, best = 100 * (chances[ply - 1] - chances[ply]), actions[ply], advice[ply - 1]
        if positions[ply - 1].seat == played.seat and action != best and cost > 0:
            at = Bookmark(played.number, Timestamp(0, ply, "ply"))
            yield CostlyMoment(at, cost, game.rules.name(action), game.rules.name(best))


def _cost(moment: CostlyMoment) -> float:
    return moment.cost
