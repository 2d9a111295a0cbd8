"""Checks of arguments that all the environments share."""

import operator
from typing import Any

from sparring.core import InputError
from sparring.core.errors import unknown
from sparring.fightingice.features import ACTIONS
from sparring.fightingice.rules.actions import Action
from sparring.plugins.fightingice import GAME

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


def checked_choice(action: Any) -> int:
    """An action of a fighting environment. An Action is an integer too, but not the right one."""
    if type(action) is Action:
        raise InputError(
            f"The {GAME} environment has no action {action!r}: it takes 0 to {len(ACTIONS) - 1},"
            f" so give ACTIONS.index(Action.{action.name})."
        )
    return checked_action(action, len(ACTIONS), GAME)
