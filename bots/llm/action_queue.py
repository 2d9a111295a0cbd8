"""Plays a model's list of actions, each as soon as the fighter can."""

from collections import deque
from collections.abc import Iterable

from sparring.fightingice import AIR_ACTIONS, GROUND_ACTIONS, Action, View

HOLD_FRAMES = 15
_STANCES = {
    *(Action.STAND, Action.FORWARD_WALK, Action.CROUCH, Action.AIR),
    *(Action.STAND_GUARD, Action.CROUCH_GUARD, Action.AIR_GUARD),
}
"""These actions last only while their keys are held."""


class ActionQueue:
    """The actions of a model's answer that are still to be played. It is true unless empty."""

    def __init__(self, actions: Iterable[Action] = ()) -> None:
        self._actions = deque(actions)
        self._held = 0

    def __bool__(self) -> bool:
        return bool(self._actions)

    def next_action(self, view: View) -> Action | None:
        """Return the action to play now. Illegal ones are dropped, or wait if they need ground."""
        if not (self._actions and view.control and view.ready):
            return None
        legal = view.legal_actions
        while self._actions and self._actions[0] not in legal:
            if Action.AIR in legal and self._actions[0] in GROUND_ACTIONS:
                return None
            self._drop()
        if not self._actions:
            return None
        action = self._actions[0]
        self._held += 1
        if action not in _STANCES or self._held == HOLD_FRAMES:
            self._drop()
        return action

    def _drop(self) -> None:
        self._actions.popleft()
        self._held = 0


def affordable(view: View) -> list[Action]:
    """Return the affordable ground and air actions, since the fighter may yet jump or land."""
    energy, motions = view.present().me.energy, view.my_motions
    actions = *GROUND_ACTIONS, *AIR_ACTIONS
    return [action for action in actions if -motions[action].attack.start_energy <= energy]
