"""What all the environments refuse, in the same words."""

import operator
from typing import Any

from sparring.core import InputError
from sparring.core.errors import unknown

RENDER_MODES = ["rgb_array"]
AGENTS = ("player_0", "player_1")
"""PettingZoo's names for the seats."""


def checked_render_mode(mode: str | None) -> str | None:
    """`mode`, if there is such a way to render."""
    if mode is not None and mode not in RENDER_MODES:
        raise unknown("render mode", str(mode), RENDER_MODES)
    return mode


def checked_action(action: Any, count: int, game: str) -> int:
    """An action of a Discrete space of `count`, as a plain integer."""
    try:
        if 0 <= (number := operator.index(action)) < count:
            return number
    except TypeError:
        pass
    raise InputError(
        f"The {game} environment has no action {action!r}: give an integer from 0 to {count - 1},"
        " best one that the action mask allows."
    )
