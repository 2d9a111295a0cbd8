"""A round as the engine's replay files record it: each frame's keys, and the state after it."""

import numpy as np
from numpy.typing import NDArray

from sparring.core.jit import compiled
from sparring.fightingice.positions import FightPosition, first_state
from sparring.fightingice.rules.frame_log import FrameLog, log_frame
from sparring.fightingice.rules.state import Fight
from sparring.fightingice.rules.step import round_over, step
from sparring.fightingice.rules.tables import Rules

RoundLog = NDArray[np.void]
"""Moments, by frame and seat."""


def resimulate(
    rules: Rules, keys: NDArray[np.integer], position: FightPosition | None = None
) -> RoundLog:
    """The log of a round played with these keys, by frame and seat, until it or they end."""
    log, fight = FrameLog(), first_state(rules, position)
    if position:
        log.start_from(fight)
    _play_keys(rules, np.ascontiguousarray(keys, np.uint8), fight, log)
    return log.written()


@compiled
def _play_keys(rules: Rules, keys: NDArray[np.uint8], fight: Fight, log: FrameLog) -> None:
    for frame in range(fight.frame + 1, len(keys)):
        step(rules, fight, int(keys[frame, 0]), int(keys[frame, 1]))
        log_frame(log, fight)
        if round_over(rules, fight):
            break
