"""The JSON schema of a model's answer, and a parser for answers in free text."""

import re
from collections.abc import Iterable
from typing import Any

from sparring.fightingice import AIR_ACTIONS, GROUND_ACTIONS, Action

_BY_LETTERS = {action.name.replace("_", ""): action for action in GROUND_ACTIONS + AIR_ACTIONS} | {
    "GUARD": Action.STAND_GUARD,
    "BLOCK": Action.STAND_GUARD,
    "WALKFORWARD": Action.FORWARD_WALK,
    "FORWARDJUMP": Action.FOR_JUMP,
    "JUMPFORWARD": Action.FOR_JUMP,
    "JUMPBACK": Action.BACK_JUMP,
}
_GAP = r"[-_ \\]{0,2}"
# Longest first, or STAND would win over STAND_B.
_NAME = re.compile(
    "(?<![A-Z0-9])(?<![A-Z0-9]_)(?:{})(?!_?[A-Z0-9])".format(
        "|".join(_GAP.join(letters) for letters in sorted(_BY_LETTERS, key=len, reverse=True))
    ),
    re.IGNORECASE | re.ASCII,
)
_THOUGHTS = re.compile(r"\A.*</think>|<think>.*\Z", re.DOTALL | re.IGNORECASE)
_LABEL = re.compile(r"\b(?:actions?|answer|moves?)\W{0,3}[:=]", re.IGNORECASE)


def schema_for(actions: Iterable[Action], most: int) -> dict[str, Any]:
    """The JSON schema of `{"actions": [...]}`."""
    names = {"type": "string", "enum": [action.name for action in actions]}
    return {
        "type": "object",
        "properties": {
            "actions": {"type": "array", "items": names, "minItems": 1, "maxItems": most}
        },
        "required": ["actions"],
        "additionalProperties": False,
    }


def parse_actions(text: str) -> list[Action]:
    """The actions that an answer names, in JSON, a list or prose, however they are spelled."""
    # What follows a label such as "Actions:" is the answer, and what went before is reasoning.
    parts = _LABEL.split(without_thoughts(text))
    labelled = [name for part in parts[1:] for name in _names_in(part)]
    names = labelled or _names_in(parts[0])
    return [_BY_LETTERS[re.sub("[^A-Z]", "", name.upper())] for name in names]


def without_thoughts(text: str) -> str:
    """The text outside `<think>` tags, which some servers leave in a reasoning model's answer."""
    return _THOUGHTS.sub("", text).strip()


def _names_in(text: str) -> list[str]:
    """Find action names. If some are in capitals, words such as "stand" are taken as English."""
    names = _NAME.findall(text)
    if any(map(str.isupper, names)):
        return [name for name in names if name.isupper() or "_" in name]
    return names
