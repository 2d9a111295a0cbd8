"""The log of a round: each frame's keys, and the state after it."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from sparring.core.jit import entry_point, inlined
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
        return self._array()[: self.length].copy()

    def start_from(self, fight: Fight) -> None:
        """Begin at a later frame. The earlier ones repeat it, so that a frame is still an index."""
        entry_point(log_frame, FrameLog, Fight)(self, fight)
        self._array()[: fight.frame] = self._array()[fight.frame]

    def _array(self) -> NDArray[np.void]:
        moments: NDArray[np.void] = np.frombuffer(self, FrameLog.dtype)[0]["moments"]  # type: ignore[call-overload]
        return moments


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
