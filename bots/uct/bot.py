"""The search as a bot."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from sparring.bots.uct.search import empty_tree, search
from sparring.core import Bot, GameInfo
from sparring.core.portable import bound
from sparring.core.rng import Rng
from sparring.core.turns import Position

MAX_SIMULATIONS = 100_000_000


class Uct(Bot):
    """Monte Carlo tree search with random playouts, for any turn-based game."""

    def __init__(
        self,
        simulations: Annotated[int, Meta(ge=1, le=MAX_SIMULATIONS)] = 1000,
        exploration: Annotated[float, Meta(ge=0, le=1000)] = 0.7,
    ) -> None:
        self.simulations, self.exploration = simulations, float(exploration)

    def on_game_start(self, info: GameInfo) -> None:
        """Allocate the tree for this game."""
        self._search = bound(search, info.rules)
        self._tree = empty_tree(self.simulations, info.rules.actions)
        self._found = np.empty(info.rules.actions, np.int64)
        self._rng = Rng(self.rng.getrandbits(64))

    def act(self, view: Position) -> int:
        """Search afresh, unless there is no choice."""
        if len(view.legal_actions) == 1:
            return view.legal_actions[0]
        return self._best(view, self.simulations)

    def warm_up(self, view: Position) -> None:
        """Compile the search."""
        self._best(view, 1)

    def _best(self, view: Position, simulations: int) -> int:
        return self._search(
            self._tree, view.state, view.seat, self._found, simulations, self.exploration, self._rng
        )
