"""The Style counters of engine 7.1, worked out from replays so that any engine will do."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.fightingice.replays.recording import Recording
from sparring.fightingice.rules.actions import State
from sparring.fightingice.rules.style import (
    BLOCK_FRAMES,
    STYLE_COMBO_HITS,
    STYLE_DISTANCE,
    STYLE_PROJECTILES,
)
from sparring.fightingice.rules.tables import ROUND_FRAMES, STAGE_WIDTH
from sparring.plugins.fightingice.states import round_states

Fighters = NDArray[np.void]
"""One fighter on each frame of a round."""
Counting = Callable[[Fighters, Fighters], dict[str, int]]


def rushdown(own: Fighters, other: Fighters) -> dict[str, int]:
    """A round's counters for long combos, staying close, and keeping the other at a wall."""
    at_wall = (other["body"]["left"] <= 0) | (other["body"]["right"] >= STAGE_WIDTH)
    return {
        "Combos": 3 * _count(_rises(own["hit_count"] >= STYLE_COMBO_HITS)),
        "Distance": _block_score(abs(own["x"] - other["x"]) <= STYLE_DISTANCE),
        "Cornered": _count(at_wall),
    }


def zoning(own: Fighters, other: Fighters) -> dict[str, int]:
    """A round's counters for projectiles, staying away, and hits on a fighter in the air."""
    return {
        "Projectiles": 3 * sum(_count(_rises(own["action"] == each)) for each in STYLE_PROJECTILES),
        "Distance": _block_score(abs(own["x"] - other["x"]) >= STYLE_DISTANCE),
        "Anti-air": _count(_rises(own["hit_count"]) & (other["state"] == State.AIR)),
    }


def logged_counters(recording: Recording, count: Counting) -> Iterator[list[dict[str, int]]]:
    """Each round's counters by seat, as the engine logs them: it scales round 1's alone."""
    for number, states in enumerate(round_states(recording), 1):
        scale = ROUND_FRAMES / len(states) if number == 1 else 1
        first, second = states["fighters"].T
        yield [
            {name: int(value * scale) for name, value in counters.items()}
            for counters in (count(first, second), count(second, first))
        ]


def _rises(values: NDArray[Any]) -> NDArray[np.bool_]:
    return np.diff(values, prepend=0) > 0


def _count(frames: NDArray[np.bool_]) -> int:
    return int(np.count_nonzero(frames))


def _block_score(in_range: NDArray[np.bool_]) -> int:
    """+2 for each whole block that was in range at least half of the time, and -2 for the rest."""
    blocks = in_range[: len(in_range) // BLOCK_FRAMES * BLOCK_FRAMES].reshape(-1, BLOCK_FRAMES)
    return int(np.where(2 * blocks.sum(axis=1) >= BLOCK_FRAMES, 2, -2).sum())
