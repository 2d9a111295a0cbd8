"""How an action becomes keys, so that it comes out whatever went before."""

from collections.abc import Iterable

import numpy as np

from sparring.core.intrinsics import clone
from sparring.core.jit import inlined
from sparring.fightingice.rules.actions import Action, Key
from sparring.fightingice.rules.commands import LEVER_SHIFT, LEVERS, press, wanted_action
from sparring.fightingice.rules.state import Pad

QUEUED = 0x80
KEYS = 0x7F
_SIDEWAYS = int(Key.LEFT | Key.RIGHT)


def _with_a_and_b(spellings: dict[str, str]) -> dict[str, str]:
    return {stem + button: keys + button for stem, keys in spellings.items() for button in "AB"}


# A numpad digit for each frame, and maybe a button on the last.
_GROUND = {
    "STAND": "5",
    "FORWARD_WALK": "6",
    "DASH": "656",
    "BACK_STEP": "454",
    "CROUCH": "2",
    "JUMP": "8",
    "FOR_JUMP": "9",
    "BACK_JUMP": "7",
    "STAND_GUARD": "4",
    "CROUCH_GUARD": "1",
    **_with_a_and_b(
        {"THROW_": "4", "STAND_": "5", "CROUCH_": "2", "STAND_F": "6", "CROUCH_F": "3"}
    ),
    **_with_a_and_b({"STAND_D_DF_F": "236", "STAND_F_D_DF": "623", "STAND_D_DB_B": "214"}),
    "STAND_D_DF_FC": "236C",
}
_AIR = {
    "AIR": "5",
    "AIR_GUARD": "4",
    **_with_a_and_b({"AIR_": "5", "AIR_D": "2", "AIR_F": "6", "AIR_U": "8"}),
    **_with_a_and_b({"AIR_D_DF_F": "236", "AIR_F_D_DF": "623", "AIR_D_DB_B": "214"}),
}

SPELLINGS = {Action[name]: keys for name, keys in (_GROUND | _AIR).items()}
"""The keys of each action, for a fighter who faces right."""
GROUND_ACTIONS = tuple(Action[name] for name in _GROUND)
"""The actions that a bot may ask for on the ground."""
AIR_ACTIONS = tuple(Action[name] for name in _AIR)
"""The actions that a bot may ask for in the air."""
ORDERS = frozenset({Action.NEUTRAL, *GROUND_ACTIONS, *AIR_ACTIONS})
"""What a bot may ask for. NEUTRAL asks for nothing; the other actions only happen to a fighter."""


def queue_of(keys: Iterable[int]) -> int:
    """Some frames' keys as a Pad's queue."""
    return int.from_bytes(bytes(QUEUED | key for key in keys), "little")


def queued_keys(pad: Pad) -> list[int]:
    """The keys that a pad has still to send, the next one first."""
    return [byte & KEYS for byte in pad.queue.to_bytes(8, "little").rstrip(b"\0")]


def _queues_of(spelling: str) -> tuple[int, int]:
    """The keys of a spelling as a queue, for a fighter facing left and for one facing right."""
    digits = spelling.rstrip("ABC")
    keys = [LEVERS[int(digit)] << LEVER_SHIFT for digit in digits]
    keys[-1] |= Key[spelling[len(digits) :] or "NONE"].value
    mirrored = [key ^ _SIDEWAYS if key & _SIDEWAYS else key for key in keys]
    return queue_of(mirrored), queue_of(keys)


def _tabulate() -> np.ndarray:
    fields = [("keys", "i4", 2), ("flush", "i4", 2), ("opening", "u1"), ("in_air", "?")]
    table = np.zeros(len(Action), np.dtype(fields, align=True))
    for in_air, spellings in enumerate((_GROUND, _AIR)):
        by_spelling = {spelling: Action[name] for name, spelling in spellings.items()}
        for spelling, action in by_spelling.items():
            # What its first frame starts after a clean history.
            one_frame = len(spelling.rstrip("ABC")) == 1
            opening = action if one_frame else by_spelling.get(spelling[0], Action.AIR)
            # A harmless lever, after which the first one completes no gesture or double tap.
            flush = "3" if spelling[0] == "4" or spelling in {"6", "656"} else "1"
            table[action] = _queues_of(spelling), _queues_of(flush), opening, in_air
    return table


_MACROS = _tabulate()


@inlined
def plain_keys(action: int, facing_right: bool) -> int:
    """An action's keys, as a Pad's queue. They may be misread if they follow other keys."""
    return _MACROS[action].keys[int(facing_right)]  # type: ignore[no-any-return]


@inlined
def keys_after(pad: Pad, action: int, facing_right: bool) -> int:
    """`plain_keys`, after a frame that clears the history if that would make them misread."""
    macro, keys = _MACROS[action], plain_keys(action, facing_right)
    trial = clone(pad)
    opening = wanted_action(trial, press(trial, keys & KEYS), facing_right, macro.in_air)
    if opening == action:
        return keys & 0xFF  # as when a dash needs just one more tap
    if opening == macro.opening or action == Action.NEUTRAL:
        return keys
    return keys << 8 | macro.flush[int(facing_right)]  # type: ignore[no-any-return]


@inlined
def next_key(pad: Pad) -> int:
    """Take one frame's keys off the queue, and return them. An empty queue gives no keys."""
    key = pad.queue & KEYS
    pad.queue >>= 8
    return key
