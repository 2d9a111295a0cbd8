"""Turning a policy that was trained in the environments into a bot."""

from abc import abstractmethod
from collections.abc import Callable
from operator import index
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from sparring.core.contracts.bot import Bot
from sparring.core.errors import unknown
from sparring.core.jit import inlined
from sparring.fightingice.bot_api.view import View
from sparring.fightingice.features import ACTIONS, observe
from sparring.fightingice.rules.actions import Action

Stepping = Literal["decision", "frame"]
"""When a policy is asked: whenever its fighter has control and no keys to send, or always."""


def checked_stepping(by: str) -> Stepping:
    """Return `by`, or raise InputError if it is not a way of stepping."""
    if by not in get_args(Stepping):
        raise unknown("way of stepping", str(by), get_args(Stepping))
    return by  # type: ignore[return-value]


@inlined
def is_asked(by_frame: bool, control: bool, ready: bool) -> bool:
    """Whether a policy chooses on this frame."""
    return by_frame or (control and ready)


class PolicyBot(Bot):
    """A bot for a trained policy. Define `choose`, which is called as it was in training."""

    by: Stepping = "decision"
    """The way of stepping that the policy's environment had."""
    observation_function: Callable[..., Any] | None = None
    """The `observation` that its environment had, if any, as a `staticmethod`."""

    @abstractmethod
    def choose(self, features: NDArray[np.float32], mask: NDArray[np.int8]) -> Any:
        """Return an index into ACTIONS, as you would pass to the environment's `step`."""

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Raise InputError for a misspelt `by`, which would otherwise act as "decision"."""
        checked_stepping(cls.by)

    def act(self, view: View) -> Action | None:
        """Return the action that `choose` picks, on the frames on which the policy is asked."""
        if not is_asked.py_func(self.by == "frame", view.control, view.ready):  # type: ignore[attr-defined]
            return None
        choice = self.choose(*self._observed(view))
        if isinstance(choice, Action) or not 0 <= index(choice) < len(ACTIONS):
            last = len(ACTIONS) - 1
            raise ValueError(
                f"choose returned {choice!r}: return an index into ACTIONS, 0 to {last}"
            )
        return ACTIONS[index(choice)]

    def warm_up(self, view: View) -> None:
        """Compile the features, and let the model load what it needs."""
        self.choose(*self._observed(view))

    def _observed(self, view: View) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
        features, mask = observe(view)
        if self.observation_function:
            features = np.array(self.observation_function(view.rules, view), np.float32)
        return features, mask
