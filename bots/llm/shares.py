"""Counts how much of a game the model played."""

from dataclasses import dataclass

from sparring.core import Share
from sparring.fightingice import Key, Reply, View


@dataclass
class PlayCounts:
    """One game's counts."""

    answers: int = 0
    usable_answers: int = 0
    actions: int = 0
    model_actions: int = 0
    frames: int = 0
    waiting_frames: int = 0
    _last: tuple[Reply, bool] | None = None

    def add_frame(self, view: View, reply: Reply, by_model: bool) -> None:
        """Count a frame. A reply that is held over several frames is one action."""
        is_free = view.control and view.ready
        given = (reply, by_model) if reply is not None and is_free else None
        if given and given != self._last and reply is not Key(0):
            self.actions += 1
            self.model_actions += by_model
        self._last = given
        self.frames += 1
        self.waiting_frames += is_free and not by_model

    def shares(self) -> dict[str, Share]:
        """Return the counts in the form of `Bot.report_shares`."""
        return {
            "actions chosen by the model": Share(self.model_actions, self.actions),
            "frames spent waiting for the model": Share(self.waiting_frames, self.frames),
            "answers that named an action": Share(self.usable_answers, self.answers),
        }
