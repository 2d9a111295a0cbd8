"""The paper's player as a bot."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from sparring.bots.td_entertainer.graph import graph_of
from sparring.bots.td_entertainer.learner import learn
from sparring.bots.td_entertainer.model import TdOrigin, ValueTable, describe
from sparring.bots.td_entertainer.settings import TdSettings
from sparring.core import Bot, GameInfo, InputError, read_once
from sparring.core.turns import Position, TurnGame, TurnRules


class TdEntertainer(Bot):
    """Aims at a close finish by a learned table. Given no model, it learns one first."""

    def __init__(self, model: Path | None = None) -> None:
        self._path = model

    @classmethod
    def check_game(cls, game: TurnGame, model: Path | None = None, **options: Any) -> None:
        """Raise InputError if the model is for another game, or the game is too large to learn."""
        if model is None:
            graph_of(game.rules)
        elif not (loaded := ValueTable.load(model)).fits(game):
            raise InputError(
                f"{model} was trained on {loaded.origin.game}, and this game is {describe(game)}"
                f"{' with another first position' * (loaded.origin.game == describe(game))}."
            )

    def on_game_start(self, info: GameInfo) -> None:
        """Load the model, or learn one. Each process does so only once."""
        self._model = _loaded(self._path) if self._path else _learned(info.rules)

    def act(self, view: Position) -> int:
        """Move to the position of highest value. Ties are broken at random."""
        actions = view.legal_actions
        values = [self._model.value(view.after(action), view.seat) for action in actions]
        best = max(values)
        return self.rng.choice([a for a, v in zip(actions, values, strict=True) if v == best])

    def warm_up(self, view: Position) -> None:
        """Build the lookup table before the clock starts."""
        self.act(view)


_loaded = read_once(ValueTable.load)


@lru_cache(maxsize=2)
def _learned(rules: TurnRules) -> ValueTable:
    origin, graph = TdOrigin("", TdSettings(), seed=0), graph_of(rules)
    return ValueTable.learned(origin, graph, learn(graph, origin.settings, origin.seed))
