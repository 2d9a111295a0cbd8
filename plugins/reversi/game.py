"""Reversi's adapter."""

from typing import Any

from sparring.core import InputError
from sparring.core.turns import TurnGame
from sparring.plugins.reversi.rules import SIZES, rules_for


class Reversi(TurnGame):
    """Reversi (Othello): outflank discs to turn them, and end with the most. Black moves first."""

    default_bots = ("random", "greedy", "novice", "uct")

    def __init__(self, size: int = 8) -> None:
        if size not in SIZES:
            raise InputError(f"A Reversi board has size 4, 6 or 8, not {size}.")
        self.size = size
        self.rules = rules_for(size)
        self.full_score = size * size

    def settings(self) -> dict[str, Any]:
        """The size, even if it was left to the default."""
        return {"size": self.size}
