"""A round as the engine's replay files record it: each frame's keys, and the state after it."""

import numpy as np
from numpy.typing import NDArray

from sparring.core.jit import compiled
from sparring.fightingice.rules.frame_log import FrameLog, log_frame
from sparring.fightingice.rules.state import Fight
from sparring.fightingice.rules.step import round_over, start_round, step
from sparring.fightingice.rules.tables import Rules

RoundLog = NDArray[np.void]
"""Moments, by frame and seat."""


def resimulate(rules: Rules, keys: NDArray[np.integer]) -> RoundLog:
    """The log of a round played with these keys, by frame and seat, until it or they end."""
    log = FrameLog()
    _play_keys(rules, np.ascontiguousarray(keys, np.uint8), Fight(), log)
    return log.written()


@compiled
def _play_keys(rules: Rules, keys: NDArray[np.uint8], fight: Fight, log: FrameLog) -> None:
    start_round(rules, fight)
    for frame in range(len(keys)):
        step(rules, fight, int(keys[frame, 0]), int(keys[frame, 1]))
        log_frame(log, fight)
        if round_over(rules, fight):
            break
