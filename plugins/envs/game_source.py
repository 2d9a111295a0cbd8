"""A game, with the name and options from which another process can make it again."""

from collections.abc import Mapping
from typing import Any, Self

from sparring.core import Game
from sparring.core.registry import installed


class GameSource:
    """It never changes, so copies share it. It is pickled without the game's compiled code."""

    def __init__(self, kind: str | type[Game], options: Mapping[str, Any]) -> None:
        """`kind` is an installed game's name, or a class."""
        self._kind, self.options = kind, options
        self.name = kind if isinstance(kind, str) else kind.__name__
        self.game = installed().game(kind, options) if isinstance(kind, str) else kind(**options)

    def __reduce__(self) -> tuple[Any, ...]:
        return GameSource, (self._kind, self.options)

    def __deepcopy__(self, _: object) -> Self:
        return self
