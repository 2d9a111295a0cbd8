"""The log of a round: each frame's keys, and the state after it."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from sparring.core.jit import inlined
from sparring.core.records import Record, record
from sparring.fightingice.rules.state import Fight
from sparring.fightingice.rules.tables import ROUND_FRAMES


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
class FrameLog(Record):
    """Room for the log of one round."""

    length: int
    moments: Annotated[list[Annotated[list[Moment], 2]], ROUND_FRAMES]

    def written(self) -> NDArray[np.void]:
        """A copy of the frames so far."""
        moments: NDArray[np.void] = np.frombuffer(self, FrameLog.dtype)[0]["moments"]  # type: ignore[call-overload]
        return moments[: self.length].copy()


@inlined
def log_frame(log: FrameLog, fight: Fight) -> None:
    """Log the frame played last. The keys are those that the fighters' pads hold."""
    log.length = fight.frame + 1
    for seat in range(2):
        moment, fighter = log.moments[fight.frame, seat], fight.fighters[seat]  # type: ignore[call-overload]
        moment.key = fighter.pad.held
        moment.hp, moment.energy = fighter.hp, fighter.energy
        moment.x, moment.y = fighter.x, fighter.y
        moment.action, moment.remaining = fighter.action, fighter.remaining
        moment.facing_right = fighter.facing_right
