"""A recording as text, for people to read and for regression matches to compare."""

from collections.abc import Iterator

import numpy as np

from sparring.fightingice.actions import Action, Key
from sparring.fightingice.log import resimulate
from sparring.fightingice.macros import KEYS
from sparring.fightingice.replays.recording import Recording

_KEY_NAMES = [Key(bits).name for bits in range(KEYS + 1)]
_ACTION_NAMES = [action.name for action in Action]


def playthrough(recording: Recording) -> Iterator[str]:
    """A line for each frame, as the simulator plays its keys."""
    rules = recording.terms.rules()
    for number, recorded in enumerate(recording.rounds, 1):
        log = resimulate(rules, recorded.keys)
        numbers = log.view(np.int32).reshape(len(log), 2, -1)  # quicker to list than records
        for frame, (first, second) in enumerate(numbers.tolist()):
            yield f"round {number}, frame {frame}: P1 {_spelled(*first)} | P2 {_spelled(*second)}"


def _spelled(key: int, hp: int, energy: int, x: int, y: int, action: int, *_: int) -> str:
    return (
        f"keys={_KEY_NAMES[key & KEYS]} {_ACTION_NAMES[action]} hp={hp} energy={energy} x={x} y={y}"
    )
