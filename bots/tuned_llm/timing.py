"""When the model is asked, and when its answer is keyed in. Play and training share this.

The model needs `latency` frames to answer. So it is asked that much before each decision, about the
view that is predicted for then. The prediction is exact about this fighter's own keys.
"""

from sparring.bots.common.action_space import InputState, has_choice, queue_choice
from sparring.core.intrinsics import assign, blank, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Record, record
from sparring.fightingice import Fight, Pad, Rules, View, estimate_present, next_key, predict_view
from sparring.fightingice.features import ACTION_CODES

UNANSWERED = -1


@record
class Timing(Record):
    """The question that is open, if one is, and the keys that are still to be sent."""

    latency: int
    round: int
    open: bool
    """Whether a question was asked, whose answer is not yet keyed in."""
    choice: int
    """The answer to it, or UNANSWERED. The caller sets this."""
    expected: View
    """The view that the question is about. The answer is due when the real view has its frame."""
    now: Fight
    """The present as estimated from that view."""
    inputs: InputState
    keys: Pad
    holds: bool
    """Whether the last answer was a walk, a guard or the like, which lasts until the next."""


@compiled
def has_question(rules: Rules, view: View, timing: Timing) -> bool:
    """Return whether to ask the model now. Call it on every frame, before `key_to_send`."""
    if view.round != timing.round:
        timing.round, timing.open, timing.holds, timing.keys.queue = view.round, False, False, 0
        assign(timing.inputs, blank(InputState))
    _key_in_if_due(rules, view, timing)
    if timing.open:
        return False
    _predict(rules, view, timing)
    timing.open = has_choice(rules, timing.expected, timing.inputs, timing.now)
    timing.choice = UNANSWERED
    return timing.open


@compiled
def key_to_send(rules: Rules, view: View, timing: Timing) -> int:
    """Return this frame's keys."""
    _key_in_if_due(rules, view, timing)
    return _next_key(timing.keys, view, timing.holds and timing.open)


@inlined
def _predict(rules: Rules, view: View, timing: Timing) -> None:
    later, keys = timing.expected, timing.inputs.pad
    assign(later, view)
    keys.queue = timing.keys.queue
    for _ in range(timing.latency):
        predict_view(rules, later, _next_key(keys, later, timing.holds))
    # If the estimate is wrong about control now, something unseen has happened, and it stays wrong.
    if not keys.queue and _has_estimated_control(rules, view) == view.control:
        later.control = _has_estimated_control(rules, later)


@inlined
def _has_estimated_control(rules: Rules, view: View) -> bool:
    now = uninitialised(Fight)
    estimate_present(rules, view, now)
    return now.fighters[view.seat].control  # type: ignore[no-any-return]


@inlined
def _next_key(keys: Pad, view: View, holds: bool) -> int:
    return view.pad.held if holds and not keys.queue else next_key(keys)


@compiled
def _key_in_if_due(rules: Rules, view: View, timing: Timing) -> None:
    if timing.open and timing.choice != UNANSWERED and view.frame >= timing.expected.frame:
        assign(timing.expected.pad, view.pad)  # they differ if the answer is late
        queue_choice(rules, timing.expected, timing.inputs, timing.now, timing.choice)
        timing.keys.queue, timing.open = timing.inputs.pad.queue, False
        timing.holds = rules.characters[view.seat].motions[ACTION_CODES[timing.choice]].control
