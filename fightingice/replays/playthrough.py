"""A recording as text, for people to read and for regression matches to compare."""

from collections.abc import Iterator

from sparring.fightingice.bot_api.macros import KEYS
from sparring.fightingice.replays.log import resimulate
from sparring.fightingice.replays.recording import Recording
from sparring.fightingice.rules.actions import Action, Key

_SHOWN = "key", "hp", "energy", "x", "y", "action"
_KEY_NAMES = [Key(bits).name for bits in range(KEYS + 1)]
_ACTION_NAMES = [action.name for action in Action]


def playthrough(recording: Recording) -> Iterator[str]:
    """A line for each frame, as the simulator plays its keys."""
    terms, rules = recording.terms, recording.terms.rules()
    for number, recorded in enumerate(recording.rounds, 1):
        # By column, as a list for each frame would keep the garbage collector busy.
        log = resimulate(rules, recorded.keys, terms.position)[terms.first_frame :]
        seats = (
            map(_describe, *(log[name][:, seat].tolist() for name in _SHOWN)) for seat in (0, 1)
        )
        for frame, (first, second) in enumerate(zip(*seats, strict=True), terms.first_frame):
            yield f"round {number}, frame {frame}: P1 {first} | P2 {second}"


def _describe(key: int, hp: int, energy: int, x: int, y: int, action: int) -> str:
    return (
        f"keys={_KEY_NAMES[key & KEYS]} {_ACTION_NAMES[action]} hp={hp} energy={energy} x={x} y={y}"
    )
