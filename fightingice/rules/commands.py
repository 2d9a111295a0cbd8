"""How keys become a wanted action."""

from enum import IntEnum
from itertools import product

import numpy as np

from sparring.core.intrinsics import count_bits
from sparring.core.jit import inlined
from sparring.fightingice.rules.actions import Action, Key
from sparring.fightingice.rules.state import Pad

HISTORY_FRAMES = 30
BUTTONS = int(Key.A | Key.B | Key.C)
LEVER_SHIFT = 3
# A lever is the four direction bits of a key. These are numpad digits for one who faces right.
LEVERS = {5: 0, 2: 1, 4: 2, 1: 3, 6: 4, 3: 5, 8: 8, 7: 10, 9: 12}


class Gesture(IntEnum):
    """What the last few levers spell."""

    NONE = 0
    QUARTER_FORWARD = 1
    DRAGON = 2
    QUARTER_BACK = 3


def _wanted(in_air: bool, gesture: Gesture, pressed: int, lever: int, repeated: bool) -> Action:
    """The command table. `lever` is a numpad digit; `repeated`, whether h1 is that digit too."""
    if pressed & Key.C and not in_air:
        return Action.STAND_D_DF_FC if gesture == Gesture.QUARTER_FORWARD else Action.STAND
    if pressed & (Key.A | Key.B):
        if gesture:
            stem = ("AIR_" if in_air else "STAND_") + ("D_DF_F", "F_D_DF", "D_DB_B")[gesture - 1]
        elif in_air:
            stem = {2: "AIR_D", 8: "AIR_U", 6: "AIR_F"}.get(lever, "AIR_")
        else:
            stem = {3: "CROUCH_F", 2: "CROUCH_", 4: "THROW_", 6: "STAND_F"}.get(lever, "STAND_")
        return Action[stem + ("B" if pressed & Key.B else "A")]
    if in_air:
        return Action.AIR_GUARD if lever == 4 else Action.AIR
    if lever == 6:
        return Action.DASH if repeated else Action.FORWARD_WALK
    if lever == 4:
        return Action.BACK_STEP if repeated else Action.STAND_GUARD
    others = {1: "CROUCH_GUARD", 2: "CROUCH", 7: "BACK_JUMP", 8: "JUMP", 9: "FOR_JUMP"}
    return Action[others.get(lever, "STAND")]


def _tabulate() -> np.ndarray:
    table = np.zeros((2, len(Gesture), BUTTONS + 1, 16, 2), np.uint8)
    cases = product((False, True), Gesture, range(BUTTONS + 1), LEVERS, (False, True))
    for in_air, gesture, pressed, lever, repeated in cases:
        place = int(in_air), gesture, pressed, LEVERS[lever], int(repeated)
        table[place] = _wanted(in_air, gesture, pressed, lever, repeated)
    return table


def _history(*digits: int) -> int:
    return sum(LEVERS[digit] << 4 * age for age, digit in enumerate(digits))


def _cancelled(directions: int) -> int:
    """The lever of some direction keys: opposite ones cancel."""
    for opposite in (LEVERS[2] | LEVERS[8], LEVERS[4] | LEVERS[6]):
        if directions & opposite == opposite:
            directions ^= opposite
    return directions


_COMMANDS = _tabulate()
_LEVER_OF = np.array([_cancelled(directions) for directions in range(16)], np.uint8)
_QUARTER_FORWARD, _QUARTER_BACK = _history(6, 3, 2), _history(4, 1, 2)
_DRAGON, _LATE_DRAGON = _history(3, 2, 6), _history(3, 2, 3, 6)
# h3 is at most the seventh run back, when neutrals part the others.
_KEPT_RUNS = 7
_SIDEWAYS = LEVERS[4] | LEVERS[6]
_EVERY_LEFT = _history(*[4] * _KEPT_RUNS)
# A run that began within these frames leaves the end of the one before it inside the history.
_RECENT = (1 << HISTORY_FRAMES - 1) - 1


@inlined
def press(pad: Pad, key: int) -> int:
    """Add one frame's keys to the history, and return the buttons that have just gone down."""
    lever = int(_LEVER_OF[key >> LEVER_SHIFT & 15])
    changed = lever != pad.levers & 15
    pad.levers = pad.levers << 4 * changed | lever  # the oldest fall off the end of both
    pad.changes = pad.changes << 1 | changed
    pressed = key & ~pad.held & BUTTONS
    pad.held = key
    return pressed


@inlined
def swap_sides(bits: int, lefts: int) -> int:
    """Exchange left and right, given a mask of the left bits. Each right bit is the next one up."""
    differing = (bits ^ bits >> 1) & lefts
    return bits ^ differing * 3


@inlined
def wanted_action(pad: Pad, pressed: int, facing_right: bool, in_air: bool) -> int:
    """The action that the history asks for, once this frame's keys are in it."""
    lever = pad.levers & 15
    if not (pressed or lever & _SIDEWAYS):  # neither the history nor the facing matters
        return _COMMANDS[int(in_air), 0, 0, lever, 0]  # type: ignore[no-any-return]
    runs = min(1 + count_bits(pad.changes & _RECENT), _KEPT_RUNS)
    levers = swap_sides(pad.levers & (1 << 4 * runs) - 1, 0 if facing_right else _EVERY_LEFT)
    lever = levers & 15
    from_h0 = _skip_neutral(levers)
    from_h1 = _skip_neutral(from_h0 >> 4)
    from_h2 = _skip_neutral(from_h1 >> 4)
    gesture = _gesture(from_h0 & 15 | (from_h1 & 15) << 4 | from_h2 << 8)
    return _COMMANDS[int(in_air), gesture, pressed & BUTTONS, lever, int(from_h1 & 15 == lever)]  # type: ignore[no-any-return]


@inlined
def _skip_neutral(levers: int) -> int:
    return levers if levers & 15 else levers >> 4


@inlined
def _gesture(history: int) -> int:
    """From h0 to h3, four bits each. A sum, since random play would mispredict any branch."""
    three, four = history & 0xFFF, history & 0xFFFF
    return (
        (three == _QUARTER_FORWARD) * Gesture.QUARTER_FORWARD.value
        + ((three == _DRAGON) | (four == _LATE_DRAGON)) * Gesture.DRAGON.value
        + (three == _QUARTER_BACK) * Gesture.QUARTER_BACK.value
    )
