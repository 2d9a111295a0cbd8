"""Two things that MctsAi does on the real engine, and that its paper does not mention."""

from sparring.core.intrinsics import blank
from sparring.core.jit import inlined
from sparring.fightingice import RAW, Action, Key, Pad, Plan, View, next_key, plain_keys

_DOWN, _RIGHT = Key.DOWN.value, Key.RIGHT.value


@inlined
def stall_at_gesture(plan: Plan) -> None:
    """Cut a plan at its first action that needs several keys, as the engine's simulator does.

    That simulator presses only the first key, and the fighter then does nothing more in the
    playout.
    """
    pad = blank(Pad)
    for place in range(plan.length):
        pad.queue = plain_keys(plan.actions[place], True)
        first_key = next_key(pad)
        if pad.queue:
            sideways = Action.FORWARD_WALK if first_key == _RIGHT else Action.STAND_GUARD
            plan.actions[place] = Action.CROUCH if first_key == _DOWN else sideways
            plan.length = place + 1
            return


@inlined
def key_in_late(pad: Pad, action: int, view: View) -> int:
    """Queue an action's keys as MctsAi does: one frame late, and for the delayed facing.

    Earlier keys may combine with them to start another action.
    """
    pad.queue = plain_keys(action, view.me.facing_right)
    return RAW
