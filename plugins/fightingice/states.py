"""The whole state on every frame of a recording, for drawing it and for the Style counters."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from sparring.core.jit import entry_point
from sparring.fightingice import Fight, Rules
from sparring.fightingice.positions import first_state
from sparring.fightingice.replays.recording import Recording
from sparring.fightingice.rules.step import step


def round_states(recording: Recording) -> Iterator[NDArray[np.void]]:
    """For each round, an array of Fights: the state after each frame, from the first it has."""
    # Matches have compiled this already. A compiled loop would be one more thing to wait for.
    advance = entry_point(step, Rules, Fight, int, int)
    terms, rules, size = recording.terms, recording.terms.rules(), Fight.dtype.itemsize
    for recorded in recording.rounds:
        fight, keys = first_state(rules, terms.position), recorded.keys[terms.first_frame :]
        states = np.empty(len(keys), Fight.dtype)
        now, memory = memoryview(fight).cast("B"), states.view(np.uint8).data
        for index, (first, second) in enumerate(keys.tolist()):
            if index or not terms.position:
                advance(rules, fight, first, second)
            memory[index * size : (index + 1) * size] = now
        yield states
