"""The engine's Key, and its CommandCenter, which turns a command into the keys of some frames."""
# ruff: noqa: N802  (Java names the methods)

from functools import lru_cache
from typing import Any

from sparring.fightingice import Key
from sparring.fightingice.rules.commands import LEVER_SHIFT, LEVERS
from sparring.plugins.py4j_bots.java_util import LinkedList
from sparring.plugins.py4j_bots.objects import JavaError, JavaObject

BITS = {str(key.name)[0]: key.value for key in Key}
"""The bit of each of a Key's fields."""
_MOVES = {
    **{"FORWARD_WALK": "6", "DASH": "6 5 6", "BACK_STEP": "4 5 4", "CROUCH": "2"},
    **{"JUMP": "8", "FOR_JUMP": "9", "BACK_JUMP": "7", "STAND_D_DF_FC": "2 3 6 _ C"},
    **{"STAND_GUARD": "4", "CROUCH_GUARD": "1", "AIR_GUARD": "7"},
}
_ATTACKS = {
    **{"THROW_": "4", "STAND_": "5", "CROUCH_": "2", "STAND_F": "6", "CROUCH_F": "3"},
    **{"AIR_": "5", "AIR_D": "2", "AIR_F": "9", "AIR_U": "8"},
    **{"STAND_D_DF_F": "2 3 6", "STAND_F_D_DF": "6 2 3", "STAND_D_DB_B": "2 1 4"},
    **{"AIR_D_DF_F": "2 3 6", "AIR_F_D_DF": "6 2 3", "AIR_D_DB_B": "2 1 4"},
}
# The levers of AIR_GUARD, AIR_FA and AIR_FB are wrong, as they are in the engine.
_COMMANDS = _MOVES | {
    stem + button: f"{levers} _ {button}" for stem, levers in _ATTACKS.items() for button in "AB"
}
_DIGITS = {"LD": "1", "D": "2", "RD": "3", "L": "4", "R": "6", "LU": "7", "U": "8", "RU": "9"}
_LEVER_KEYS = {str(digit): lever << LEVER_SHIFT for digit, lever in LEVERS.items()}
_SIDEWAYS = BITS["L"] | BITS["R"]


@lru_cache(maxsize=1024)
def keys_of(command: str, facing_right: bool) -> tuple[int, ...]:
    """A frame for each word, or for `lever _ button`. An unknown word is a frame with no keys."""
    text = _COMMANDS.get(command, command)
    words = text.rstrip(" ").split(" ") if text.strip(" ") or not text else []
    keys = []
    while words:
        word = words.pop(0)
        lever = _LEVER_KEYS.get(_DIGITS.get(word, word), 0)
        if lever & _SIDEWAYS and not facing_right:
            lever ^= _SIDEWAYS
        if len(words) > 1 and words[0] == "_":
            _, word, *words = words
        keys.append(lever | (BITS[word] if word in {"A", "B", "C"} else 0))
    return tuple(keys)


class _Field:
    """Reads a field of a Key. As in py4j, only `set_field` changes it, and `=` does not."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._bit = BITS[name]

    def __get__(self, key: "JavaKey", owner: type) -> bool:
        return bool(key.bits & self._bit)


class JavaKey(JavaObject):
    """struct.Key"""

    public_fields = frozenset(BITS)
    A, B, C, U, R, D, L = (_Field() for _ in BITS)

    def __init__(self, other: "JavaKey | None" = None) -> None:
        self.bits: int = other.bits if other else 0

    def empty(self) -> None:
        self.bits = 0

    def getLever(self, facing_right: bool) -> int:
        up, down, left, right = (bool(self.bits & BITS[name]) for name in "UDLR")
        return 5 + 3 * (up - down) + (right - left if facing_right else left - right)


def key_of(bits: int) -> JavaKey:
    """A Key with these bits down."""
    key = object.__new__(JavaKey)
    key.bits = bits
    return key


class CommandCenter(JavaObject):
    """aiinterface.CommandCenter"""

    def __init__(self) -> None:
        self._keys: list[JavaKey] = []
        self._frame: Any = None
        self._first = True

    def setFrameData(self, frame: Any, first: bool) -> None:
        self._frame, self._first = frame, first

    def commandCall(self, command: str) -> None:
        if not isinstance(command, str):
            raise JavaError("commandCall takes text. For an Action, pass its name().")
        if not self._keys:
            if self._frame is None or self._frame.fight is None:
                raise JavaError(
                    "NullPointerException: commandCall needs a frame that is not empty."
                )
            fighter = self._frame.fight.fighters[0 if self._first else 1]
            self._keys = [*map(key_of, keys_of(command, fighter.facing_right))]

    def getSkillFlag(self) -> bool:
        return bool(self._keys)

    def getSkillKey(self) -> JavaKey:
        return self._keys.pop(0) if self._keys else key_of(0)

    def getSkillKeys(self) -> LinkedList:
        return LinkedList(self._keys)

    def skillCancel(self) -> None:
        self._keys = []

    def isPlayerNumber(self) -> bool:
        return self._first
