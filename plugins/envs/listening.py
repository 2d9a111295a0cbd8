"""Sound as the observation of a fight: a pass over the batch after its step."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sparring.core.intrinsics import record_at
from sparring.core.jit import compiled, entry_point_for
from sparring.fightingice.bot_api.blind_view import BlindView
from sparring.fightingice.sound import FRAME_SAMPLES
from sparring.fightingice.sound.wire import RAW_SHAPE, STEREO_SHAPE, fft_of, mel_of, write_raw

AudioForm = Literal["stereo", "raw", "fft", "mel"]
"""Each is the property of that name of a BlindView."""
Array = NDArray[Any]
FLAGS = "control", "facing_right", "opponent_facing_right"
"""The fields of a BlindView that go in a step's info."""
_TRANSFORMS = {"fft": fft_of, "mel": mel_of}
_ROWS_AT_ONCE = 64
"""So that a transform's temporary arrays stay in the processor's cache."""


def listening_pass(
    form: AudioForm, episodes: Array, reports: Array, out: Array, flags: Array
) -> Callable[[int, int], None]:
    """What writes the rows of `out` and `flags`, one for each learner, for a range of fights."""
    transform, learners = _TRANSFORMS.get(form), reports.shape[1]
    rows = np.zeros((len(out), *RAW_SHAPE), np.float32) if transform else out
    arguments = episodes, reports, rows, flags
    listen = partial(entry_point_for(_listen, *arguments, 0, 0), *arguments)
    if transform is None:
        return listen

    def listen_and_transform(first: int, last: int) -> None:
        listen(first, last)
        for start in range(first * learners, last * learners, _ROWS_AT_ONCE):
            part = slice(start, min(start + _ROWS_AT_ONCE, last * learners))
            out[part] = transform(rows[part])

    return listen_and_transform


@compiled
def _listen(episodes: Any, reports: Any, rows: Any, flags: Any, first: int, last: int) -> None:
    for index in range(first, last):
        state = episodes[index].state
        samples = record_at(BlindView, state.hearing).samples
        for learner in range(reports.shape[1]):
            report, row = reports[index, learner], index * reports.shape[1] + learner
            view = state.views[report.seat]
            if rows.shape[2] == STEREO_SHAPE[1]:
                for channel in range(2):
                    for sample in range(FRAME_SAMPLES):
                        rows[row, channel, sample] = samples[channel, sample]
            else:
                write_raw(samples, rows[row])
            flags[row, 0], flags[row, 1] = view.control, view.me.facing_right
            flags[row, 2] = view.opponent.facing_right
            # The usual mask and facing would tell a blind learner its energy, posture and side.
            report.observation.mask[1:] = view.ready and state.controllers[report.seat].waiting
            report.observation.facing_right = view.me.facing_right
