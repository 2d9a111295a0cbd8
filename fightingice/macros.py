"""How an action becomes keys, so that it comes out whatever went before."""

import numpy as np

from sparring.core.intrinsics import clone
from sparring.core.jit import inlined
from sparring.fightingice.actions import Action, Key
from sparring.fightingice.commands import LEVER_SHIFT, LEVERS, press, swap_sides, wanted_action
from sparring.fightingice.state import Pad

QUEUED = 0x80
KEYS = 0x7F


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
    **_with_a_and_b({"THROW_": "4", "STAND_": "5", "CROUCH_": "2", "STAND_F": "6", "CROUCH_F": "3"}),
    **_with_a_and_b({"STAND_D_DF_F": "236", "STAND_F_D_DF": "623", "STAND_D_DB_B": "214"}),
    "STAND_D_DF_FC": "236C",
}
_AIR = {
    "AIR": "5",
    "AIR_GUARD": "4",
    **_with_a_and_b({"AIR_": "5", "AIR_D": "2", "AIR_F": "6", "AIR_U": "8"}),
    **_with_a_and_b({"AIR_D_DF_F": "236", "AIR_F_D_DF": "623", "AIR_D_DB_B": "214"}),
}

GROUND_ACTIONS = tuple(Action[name] for name in _GROUND)
AIR_ACTIONS = tuple(Action[name] for name in _AIR)
ORDERS = frozenset({Action.NEUTRAL, *GROUND_ACTIONS, *AIR_ACTIONS})
"""What a bot may ask for. NEUTRAL asks for nothing; the other actions only happen to a fighter."""


def _queue_of(spelling: str) -> int:
    digits = spelling.rstrip("ABC")
    keys = [LEVERS[int(digit)] << LEVER_SHIFT for digit in digits]
    keys[-1] |= Key[spelling[len(digits) :] or "NONE"].value
    return int.from_bytes(bytes(QUEUED | key for key in keys), "little")


def _tabulate() -> np.ndarray:
    fields = ("keys", "opening", "flush", "in_air")
    table = np.zeros(len(Action), [(field, np.int32) for field in fields])
    for in_air, spellings in enumerate((_GROUND, _AIR)):
        by_spelling = {spelling: Action[name] for name, spelling in spellings.items()}
        for spelling, action in by_spelling.items():
            # What its first frame starts after a clean history.
            one_frame = len(spelling.rstrip("ABC")) == 1
            opening = action if one_frame else by_spelling.get(spelling[0], Action.AIR)
            # A harmless lever, after which the first one completes no gesture or double tap.
            flush = "3" if spelling[0] == "4" or spelling in {"6", "656"} else "1"
            table[action] = _queue_of(spelling), opening, _queue_of(flush), in_air
    return table


_MACROS = _tabulate()
_EVERY_LEFT = int.from_bytes(bytes([Key.LEFT] * 4))


@inlined
def queue_action(pad: Pad, action: int, facing_right: bool) -> None:
    """Queue the keys of an action, after a frame that clears the history if that would misread."""
    macro = _MACROS[action]
    lefts = 0 if facing_right else _EVERY_LEFT
    keys = swap_sides(macro.keys, lefts)
    trial = clone(pad)
    opening = wanted_action(trial, press(trial, keys & KEYS), facing_right, macro.in_air != 0)
    if opening == action:
        keys &= 0xFF  # as when a dash needs just one more tap
    elif opening != macro.opening:
        keys = keys << 8 | swap_sides(macro.flush, lefts)
    pad.queue = keys if macro.keys else 0


@inlined
def next_key(pad: Pad) -> int:
    """Take one frame's keys off the queue: none, if it is empty."""
    key = pad.queue & KEYS
    pad.queue >>= 8
    return key
