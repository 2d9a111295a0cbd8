"""A learned table of values, and its file."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np

from sparring.bots.td_entertainer.graph import START, Graph, Integers, row_of, rows_of
from sparring.bots.td_entertainer.learner import Floats
from sparring.bots.td_entertainer.settings import TdSettings
from sparring.core import InputError
from sparring.core.store import FileFormat, load_arrays, save_arrays
from sparring.core.turns import Position, TurnGame

KIND = "td-entertainer model"
FORMAT = FileFormat(KIND)


class TdOrigin(msgspec.Struct, frozen=True):
    """What a model was trained on, and how."""

    game: str
    """The game, as `describe` names it."""
    settings: TdSettings
    seed: int


def describe(game: TurnGame) -> str:
    """Name a game and its options, as in `Reversi (size 4)`."""
    options = ", ".join(f"{name} {value}" for name, value in game.settings().items())
    return type(game).__name__ + (f" ({options})" if options else "")


@dataclass(frozen=True, eq=False)
class ValueTable:
    """The learnt values of the first position, and of every other whose value is not zero."""

    origin: TdOrigin
    positions: Integers
    values: Floats
    """A row for each seat."""

    @classmethod
    def learned(cls, origin: TdOrigin, graph: Graph, values: Floats) -> Self:
        """Build a table from the values that `learn` returned."""
        kept = np.union1d([START], values.nonzero()[1])
        return cls(origin, graph.positions[kept], values[:, kept])

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a table. Raises InputError if the file is not a model."""
        origin, (positions, values) = load_arrays(path, FORMAT, TdOrigin, "positions", "values")
        shaped = positions.ndim == 2 and positions.size and values.shape == (2, len(positions))
        if not (shaped and values.dtype.kind == "f" and np.isfinite(values).all()):
            raise InputError(f"{path} is damaged: it has no value for each seat and position.")
        return cls(origin, np.ascontiguousarray(positions, np.int64), values)

    def save(self, path: Path) -> None:
        """Save the table as a compressed .npz file."""
        save_arrays(path, FORMAT, self.origin, positions=self.positions, values=self.values)

    def fits(self, game: TurnGame) -> bool:
        """Whether it was trained on this game, with these options."""
        same_start = self.positions[START].tobytes() == row_of(game.rules.first)
        return same_start and self.origin.game == describe(game)

    def value(self, position: Position, seat: int) -> float:
        """How close a finish a seat expects, having moved to a position."""
        value: float = self._table.get(row_of(position), (0.0, 0.0))[seat]
        return value

    @cached_property
    def _table(self) -> dict[bytes, Any]:
        return dict(zip(rows_of(self.positions), self.values.T.tolist(), strict=True))
