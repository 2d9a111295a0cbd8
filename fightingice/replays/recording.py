"""A recorded game in memory, whichever file it came from."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.replays.log import RoundLog
from sparring.fightingice.rules.tables import ROUND_FRAMES


@dataclass(frozen=True)
class RecordedRound:
    """Every frame's keys, and the state on some or all frames."""

    keys: NDArray[np.uint8]
    """By frame and seat."""
    frames: NDArray[np.integer]
    """The frames whose state is known, always including the last."""
    moments: RoundLog
    """The state on each of those frames."""


@dataclass(frozen=True)
class Recording:
    """A recorded game, with the settings that are needed to simulate it again."""

    terms: Terms
    rounds: list[RecordedRound]
    round_frames: int = ROUND_FRAMES
    """The frames after which time ends a round. The engine's flag `-f` changes it."""

    def under(self, rule_set: str) -> "Recording":
        """A copy that is to be simulated under another rule set."""
        return Recording(replace(self.terms, rule_set=rule_set), self.rounds, self.round_frames)
