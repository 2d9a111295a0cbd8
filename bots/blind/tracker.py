"""Follows a fight from blind views."""

import numpy as np

from sparring.bots.blind.beam import Beam, advance_beam, expect, restart
from sparring.bots.blind.hypotheses import Known
from sparring.bots.blind.likelihood import use_templates
from sparring.bots.blind.noise import HISTORY_SHAPE, estimates_of, precision_of, update_history
from sparring.bots.blind.spectra import BINS, SIZE, Floats, mid_and_side, templates_of
from sparring.bots.blind.weights import Weights
from sparring.core.jit import entry_point, entry_point_for
from sparring.fightingice import DELAY, BlindView, Fight, Rules, SoundSet
from sparring.fightingice.sound import new_bank

_LOUDEST = 1000
"""Louder audio than this, or NaN, is damaged."""


class Tracker:
    """Keeps a beam of hypotheses about the frame that was heard last."""

    def __init__(self, rules: Rules, sounds: SoundSet, weights: Weights) -> None:
        self._rules, self._coefficients = rules, weights.coefficients
        self._bank = new_bank(sounds.waves)  # without the music, which a bot cannot know
        self._templates, self.beam = templates_of(sounds), Beam()
        use_templates(self.beam.evidence, self._templates)
        np.ctypeslib.as_array(self.beam.log_prior)[:] = weights.log_prior
        self._heard = np.ctypeslib.as_array(self.beam.evidence.heard)
        self._precision = np.ctypeslib.as_array(self.beam.evidence.precision).reshape(2, 2, BINS)
        self._expected = np.zeros((2, SIZE), np.float32)
        self._history = np.zeros(HISTORY_SHAPE, np.float32)
        self._arguments = rules, self._bank, self.beam, self._expected
        self._expect = entry_point_for(expect, *self._arguments)
        self._advance = entry_point_for(advance_beam, *self._arguments)
        self._restart = entry_point(restart, Rules, Beam)
        self._last, self._repeated = BlindView(), False

    @property
    def likeliest(self) -> Fight:
        """The likeliest state on the frame that was heard last. It changes with the next view."""
        return self.beam.sides[self.beam.side][0].fight

    def follow(self, view: BlindView) -> None:
        """Go on to the frame whose sound is in this view, through any that were missed."""
        if view.round != self._last.round or view.frame <= self._last.frame:
            self._restart(self._rules, self.beam)
            self._last, self._repeated = BlindView(), False
        # In real time, the engine sends the same audio again for as long as the generator is late.
        repeated = view.stereo.any() and np.array_equal(view.stereo, self._last.stereo)
        is_news = not repeated and np.abs(view.stereo).max() < _LOUDEST
        for frame in range(self._last.frame, view.frame):
            self.beam.known = self._known(frame, view)
            self._play(view.stereo if frame == view.frame - 1 and is_news else None)
        self._last, self._repeated = view, bool(repeated)

    def _known(self, frame: int, view: BlindView) -> Known:
        last, place = self._last, DELAY - 1 - (view.frame - frame)
        facings = last.facing_right, last.opponent_facing_right
        return Known(
            seat=view.seat,
            key=view.keys[max(place, 0)],
            stalled=self._repeated and frame == last.frame,
            has_view=last.frame == frame >= DELAY,
            control=last.control,
            facings=facings[::-1] if view.seat else facings,
        )

    def _play(self, stereo: Floats | None) -> None:
        if stereo is None:
            self._precision[:] = 0
            self._advance(*self._arguments)
            return
        heard, expected = self._heard, self._expected
        heard[:] = mid_and_side(stereo)
        self._expect(*self._arguments)
        estimates = estimates_of(self._history, heard - expected, expected)
        self._precision[:] = precision_of(self._coefficients, estimates)[:, None]
        self._advance(*self._arguments)
        update_history(self._history, heard - expected)
