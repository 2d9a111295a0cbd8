"""The whole state on every frame of a recording, for drawing it and for the Style counters."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sparring.core.jit import entry_point
from sparring.fightingice import Fight, Rules
from sparring.fightingice.replays.recording import Recording
from sparring.fightingice.rules.step import start_round, step


def round_states(recording: Recording) -> Iterator[NDArray[np.void]]:
    """For each round, an array of Fights: the state after each frame's keys."""
    # Matches have compiled these two already. A compiled loop would be one more thing to wait for.
    begin = entry_point(start_round, Rules, Fight)
    advance = entry_point(step, Rules, Fight, int, int)
    rules, fight, size = recording.terms.rules(), Fight(), Fight.dtype.itemsize
    now = memoryview(fight).cast("B")
    for recorded in recording.rounds:
        states = np.empty(len(recorded.keys), Fight.dtype)
        memory = states.view(np.uint8).data
        begin(rules, fight)
        for frame, (first, second) in enumerate(recorded.keys.tolist()):
            advance(rules, fight, first, second)
            memory[frame * size : (frame + 1) * size] = now
        yield states
