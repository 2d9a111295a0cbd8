"""A turn-based position as the numbers that a policy takes, in environments and in play."""

from collections.abc import Callable
from functools import singledispatch
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sparring.core import InputError
from sparring.core.jit import compiled
from sparring.core.turns import Position, State
from sparring.plugins.reversi.bitboards import STRIDE
from sparring.plugins.reversi.rules import MINE, SEAT, THEIRS, Board

Array = NDArray[Any]
TurnObservation = Callable[[Position, int], Any]


@singledispatch
def features(position: Position, seat: int) -> Array:
    """The state, then the seat. A game may `features.register` better ones for its own view."""
    return np.append(position.state, seat)


@features.register
def _discs(board: Board, seat: int) -> Array:
    """By row and column: whether the seat has a disc there, and whether the other one has."""
    size = board.size
    planes = np.empty((size, size, 2), np.bool_)
    _fill_planes(board.state, seat, planes)
    return planes


@compiled
def _fill_planes(state: State, seat: int, planes: Array) -> None:
    mine, theirs = (MINE, THEIRS) if seat == state[SEAT] else (THEIRS, MINE)
    for row, column in np.ndindex(planes.shape[:2]):
        planes[row, column, 0] = state[mine] >> STRIDE * row + column & 1
        planes[row, column, 1] = state[theirs] >> STRIDE * row + column & 1


def action_mask(position: Position) -> NDArray[np.int8]:
    """1 for each legal action."""
    mask = bytearray(position.rules.actions)
    for action in position.legal_actions:
        mask[action] = 1
    return np.frombuffer(mask, np.int8)


def observe(position: Position) -> tuple[Array, NDArray[np.int8]]:
    """A bot's view as features and an action mask, just as the environments give them."""
    return numbers(position, position.seat), action_mask(position)


def numbers(position: Position, seat: int, own: TurnObservation | None = None) -> Array:
    """`features`, or a user's `own`, with flags as the int8 that learning libraries expect."""
    found = np.array(own(position, seat)) if own else features(position, seat)
    return found.view(np.int8) if found.dtype == np.bool_ else found


def space_of(position: Position, own: TurnObservation | None = None) -> spaces.Box:
    """Where a game's features lie: flags from 0 to 1, and all else anywhere."""
    found = np.array(own(position, 0)) if own else features(position, 0)
    if found.dtype.kind not in "biuf":
        raise InputError(f"The observation function must return an array of numbers, not {found}.")
    if found.dtype == np.bool_:
        return spaces.Box(0, 1, found.shape, np.int8)
    limits: Any = np.iinfo(found.dtype) if found.dtype.kind in "iu" else np.finfo(found.dtype)
    return spaces.Box(limits.min, limits.max, found.shape, found.dtype.type)
