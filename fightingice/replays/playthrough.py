"""A recording as text, for people to read and for regression matches to compare."""

from collections.abc import Iterator

from sparring.fightingice.actions import Action, Key
from sparring.fightingice.log import resimulate
from sparring.fightingice.replays.recording import Recording


def playthrough(recording: Recording) -> Iterator[str]:
    """A line for each frame, as the simulator plays its keys."""
    rules = recording.terms.rules()
    for number, recorded in enumerate(recording.rounds, 1):
        for frame, (first, second) in enumerate(resimulate(rules, recorded.keys).tolist()):
            yield f"round {number}, frame {frame}: P1 {_spelled(*first)} | P2 {_spelled(*second)}"


def _spelled(key: int, hp: int, energy: int, x: int, y: int, action: int, *_: int) -> str:
    return f"keys={Key(key).name} {Action(action).name} hp={hp} energy={energy} x={x} y={y}"
