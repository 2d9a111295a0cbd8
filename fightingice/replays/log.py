"""A round as the engine's replay files record it: each frame's keys, and the state after it."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from sparring.core.jit import compiled, inlined
from sparring.core.records import Record, record
from sparring.fightingice.rules.state import Fight
from sparring.fightingice.rules.step import round_over, start_round, step
from sparring.fightingice.rules.tables import ROUND_FRAMES, Rules

RoundLog = NDArray[np.void]
"""Moments, by frame and seat."""


@record
class Moment(Record):
    """One fighter on one frame."""

    key: int
    hp: int
    energy: int
    x: int
    y: int
    action: int
    remaining: int
    facing_right: int


@record
class Logbook(Record):
    """Room for the log of one round."""

    length: int
    moments: Annotated[list[Annotated[list[Moment], 2]], ROUND_FRAMES]

    def written(self) -> RoundLog:
        """A copy of the frames so far."""
        moments: RoundLog = np.frombuffer(self, Logbook.dtype)[0]["moments"]  # type: ignore[call-overload]
        return moments[: self.length].copy()


@inlined
def write_frame(book: Logbook, fight: Fight) -> None:
    """Log the frame played last. The keys are those that the fighters' pads hold."""
    book.length = fight.frame + 1
    for seat in range(2):
        moment, fighter = book.moments[fight.frame, seat], fight.fighters[seat]  # type: ignore[call-overload]
        moment.key = fighter.pad.held
        moment.hp, moment.energy = fighter.hp, fighter.energy
        moment.x, moment.y = fighter.x, fighter.y
        moment.action, moment.remaining = fighter.action, fighter.remaining
        moment.facing_right = fighter.facing_right


def resimulate(rules: Rules, keys: NDArray[np.integer]) -> RoundLog:
    """The log of a round played with these keys, by frame and seat, until it or they end."""
    book = Logbook()
    _play_keys(rules, np.ascontiguousarray(keys, np.uint8), Fight(), book)
    return book.written()


@compiled
def _play_keys(rules: Rules, keys: NDArray[np.uint8], fight: Fight, book: Logbook) -> None:
    start_round(rules, fight)
    for frame in range(len(keys)):
        step(rules, fight, int(keys[frame, 0]), int(keys[frame, 1]))
        write_frame(book, fight)
        if round_over(rules, fight):
            break
