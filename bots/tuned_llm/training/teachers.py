"""Any bot as a teacher: the label is the action that it starts from the student's view."""

from sparring.bots.common.action_space import CHOICES, WAIT
from sparring.bots.common.teacher import Label
from sparring.bots.tuned_llm.timing import Timing
from sparring.core import Seat
from sparring.core.jit import entry_point
from sparring.fightingice import Action, Key, Rules, View, predict_view
from sparring.fightingice.features import CHOICE_OF

_GESTURE_FRAMES = 4


class BotTeacher:
    """A bot that is shown the questions of one game."""

    def __init__(self, seat: Seat, rules: Rules) -> None:
        self._seat, self._rules = seat, rules
        seat.start(rules.copy())

    def write_label(self, timing: Timing, label: Label) -> None:
        """Label the open question. An action that cannot be started yet counts as waiting."""
        view, decision = timing.expected.copy(), timing.inputs.decision
        view.rules = self._rules
        choice = CHOICE_OF[self._action(view, decision.lead)]
        label.probs[:] = [0.0] * CHOICES
        label.probs[choice if decision.mask[choice] else WAIT] = 1

    def _action(self, view: View, lead: int) -> Action:
        """Play the bot's answers on a copy of the fight, since it may answer with raw keys."""
        future, held = view.present(), Action.NEUTRAL
        for frame in range(lead + _GESTURE_FRAMES):
            reply = self._seat.act(view.copy())
            self._seat.think_times.pop()  # or they would fill the memory
            if isinstance(reply, Action) and frame <= lead:
                return reply
            key, before = reply if isinstance(reply, Key) else Key.NONE, future.me.action
            future.step(key)
            me = future.me
            if me.action != before and not me.control and CHOICE_OF[me.action] != WAIT:
                return me.action
            if frame == lead and key and me.control:
                held = me.action
            entry_point(predict_view, Rules, View, int)(self._rules, view, key.value)
            view.control = me.control
        return held
