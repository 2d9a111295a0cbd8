"""Checks of arguments that all the environments share."""

import inspect
import math
import operator
from collections.abc import Collection, Mapping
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


def checked_seat(seat: Any) -> int | None:
    """The learner's seat, or None for either."""
    if seat not in (0, 1, None):
        raise InputError(f"The seat is 0, 1, or None for either, not {seat!r}.")
    return None if seat is None else int(seat)


def checked_options(options: Any, known: Collection[str], zoo: bool = False) -> dict[str, Any]:
    """The options of a `reset`. PettingZoo's own checks pass one named "options" to every `zoo`."""
    if not isinstance(options, Mapping | None):
        raise InputError(f"The options of reset are a dict, not {options!r}.")
    given = {name: it for name, it in (options or {}).items() if not (zoo and name == "options")}
    for name in given.keys() - known:
        raise unknown("option of reset", str(name), known)
    return given


def check_function(name: str, function: Any, *parameters: str) -> None:
    """Raise InputError unless an option is None, or a function that takes these arguments."""
    try:
        if function is not None:
            inspect.signature(getattr(function, "py_func", function)).bind(*parameters)
    except TypeError:
        raise InputError(
            f"`{name}` must be a function of ({', '.join(parameters)}), not {function!r}."
        ) from None


def checked_reward(value: Any) -> float:
    """What a user's reward function returned, as a float."""
    if not (hasattr(value, "__float__") and math.isfinite(value)):
        raise InputError(f"The reward function must return a finite number, not {value!r}.")
    return float(value)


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
