"""A round as the engine's replay files record it: each frame's keys, and the state after it."""

import numpy as np
from numpy.typing import NDArray

from sparring.core.jit import compiled
from sparring.fightingice.positions import FightPosition, first_state
from sparring.fightingice.rules.frame_log import FrameLog, log_frame
from sparring.fightingice.rules.state import Fight
from sparring.fightingice.rules.step import round_over, step
from sparring.fightingice.rules.tables import ROUND_FRAMES, Rules

RoundLog = NDArray[np.void]
"""Moments, by frame and seat."""


def resimulate(
    rules: Rules,
    keys: NDArray[np.integer],
    position: FightPosition | None = None,
    frames: int = ROUND_FRAMES,
) -> RoundLog:
    """The log of a round of at most `frames` frames, played with these keys by frame and seat."""
    keys, log, parts = np.ascontiguousarray(keys[:frames], np.uint8), FrameLog(), []
    fight = first_state(rules, position)
    if position:
        log.start_from(fight)
    for start in range(0, max(len(keys), 1), ROUND_FRAMES):
        _play_keys(rules, keys[start : start + ROUND_FRAMES], fight, log)
        parts.append(log.written())
        if knockouts(parts[-1][-1:], rules.time_mode).any():
            break
        # A longer round is played in parts of the usual length, with its clock set back.
        fight.frame -= ROUND_FRAMES
        for fighter in fight.fighters:
            fighter.last_hit_frame -= ROUND_FRAMES
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def knockouts(log: RoundLog, time_mode: bool) -> NDArray[np.bool_]:
    """For each frame, whether a knockout ends the round there."""
    return (log["hp"] <= 0).any(axis=1) & (not time_mode)  # type: ignore[return-value]


@compiled
def _play_keys(rules: Rules, keys: NDArray[np.uint8], fight: Fight, log: FrameLog) -> None:
    for frame in range(fight.frame + 1, len(keys)):
        step(rules, fight, int(keys[frame, 0]), int(keys[frame, 1]))
        log_frame(log, fight)
        if round_over(rules, fight):
            break
