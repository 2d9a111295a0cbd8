"""The action space: when the champion decides, which choices are legal, and their keys.

It decides whenever it has control. It also decides just before it regains control or could cancel,
so that a gesture ends on the first frame on which the game reads it.
"""

from enum import IntEnum
from typing import Annotated

from sparring.core.intrinsics import assign, blank, count_bits, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Byte, Record, record
from sparring.fightingice import (
    DELAY,
    NOTHING,
    RAW,
    Character,
    Fight,
    Fighter,
    Pad,
    Rules,
    State,
    View,
    copy_fight,
    count_legal,
    estimate_present,
    keys_after,
    plain_keys,
    step,
)
from sparring.fightingice.features import ACTION_CODES, ACTIONS, CHOICE_OF

CHOICES = len(ACTIONS)
WAIT = 0
"""The choice that starts no action."""
HOLD_FRAMES = 4
"""How long a walk, a guard or the like lasts before the next choice."""
WAIT_FRAMES = 2
LEAD_FRAMES = 2
"""The number of keys in a gesture before its last one."""
_EVERY_QUEUED = int.from_bytes(bytes([RAW] * 7))


class Phase(IntEnum):
    """The fighter's situation at a decision."""

    FREE = 0
    RECOVERING = 1
    CANCELLING = 2


@record
class Decision(Record):
    """A decision point: the legal choices, and how their keys must be timed."""

    phase: Phase
    mask: Annotated[list[Byte], CHOICES]
    facing_right: bool
    """The fighter's facing on the frame on which the game will read the keys."""
    lead: int
    """The number of frames until the game will read the keys."""


@record
class InputState(Record):
    """The state of the champion's key input, kept from one frame to the next."""

    pad: Pad
    """The pad's queue holds the keys that are still to be sent."""
    next_check: int
    """While the fighter has no control, no decision can arise before this frame."""
    holding: bool
    """Whether the last choice was an action that keeps control, such as a walk or a guard."""
    interrupt_frame: int
    """The frame on which an attack that it could not yet see interrupted that action, or 0."""
    decision: Decision


@inlined
def has_choice(rules: Rules, view: View, inputs: InputState, now: Fight) -> bool:
    """Return whether there is a decision to make. Call it on every frame.

    If there is, it fills `inputs.decision`, and fills `now` with the estimated present.
    """
    frame = view.frame + DELAY
    if frame + HOLD_FRAMES < inputs.next_check:  # a new round
        assign(inputs, blank(InputState))
    if inputs.holding and not view.control:
        inputs.holding, inputs.interrupt_frame = False, frame
    if inputs.pad.queue or (not view.control and frame < inputs.next_check):
        return False
    estimate_present(rules, view, now)
    until_lead = now.fighters[view.seat].remaining - LEAD_FRAMES
    inputs.next_check = frame + (min(until_lead, HOLD_FRAMES) if until_lead > 0 else LEAD_FRAMES)
    return find_decision(rules, now, view.seat, view.control, inputs.decision)


@compiled
def find_decision(rules: Rules, now: Fight, seat: int, control: bool, decision: Decision) -> bool:
    """Fill in `decision`, and return whether any choice other than waiting is legal."""
    character, me = rules.characters[seat], now.fighters[seat]
    assign(decision, blank(Decision))
    decision.mask[WAIT] = 1
    if control:
        return _fill_mask(character, me, decision)
    if me.control:  # it should have control, so it was hit within the delay
        return False
    soon = uninitialised(Fight)
    copy_fight(soon, now)
    for _ in range(LEAD_FRAMES):
        step(rules, soon, 0, 0)
    if soon.fighters[seat].control:
        decision.phase, decision.lead = Phase.RECOVERING, LEAD_FRAMES
        return _fill_mask(character, soon.fighters[seat], decision)
    motion = character.motions[me.action]
    elapsed = motion.frames - me.remaining
    # It enters a cancel before it can see whether the attack hit. If the attack missed, the keys do
    # nothing.
    may_have_hit = me.hit_confirm or elapsed <= motion.attack.startup + motion.attack.active + DELAY
    decision.phase = Phase.CANCELLING
    decision.lead = max(max(motion.cancel_frame, motion.attack.startup + 1) - elapsed, 0)
    in_window = decision.lead <= HOLD_FRAMES and decision.lead < me.remaining
    cancels = motion.cancel_level >= character.lowest_level and may_have_hit and in_window
    return cancels and _fill_mask(character, me, decision)


@inlined
def _fill_mask(character: Character, me: Fighter, decision: Decision) -> bool:
    decision.facing_right = me.facing_right
    actions, found = character.repertoires[int(me.state == State.AIR)].actions, False
    for index in range(count_legal(character, me)):
        action = actions[index]
        if decision.phase == Phase.RECOVERING:  # a one-key action can wait for more information
            fits = _length(plain_keys(action, True)) > 1
        elif decision.phase == Phase.CANCELLING:
            fits = character.motions[action].level <= character.motions[me.action].cancel_level
        else:
            fits = True
        decision.mask[CHOICE_OF[action]] = fits
        found |= fits
    return found


@compiled
def keys_for(character: Character, pad: Pad, decision: Decision, choice: int) -> int:
    """Return the keys of a choice, in the form of a Pad's queue."""
    action = int(ACTION_CODES[choice])
    if action == NOTHING:
        return _held(RAW, WAIT_FRAMES)
    keys = plain_keys(action, decision.facing_right)
    if decision.phase == Phase.FREE or _length(keys) == 1:
        keys = keys_after(pad, action, decision.facing_right)
    for _ in range(decision.lead + 1 - _length(keys)):
        keys = keys << 8 | RAW
    return _held(keys, HOLD_FRAMES) if character.motions[action].control else keys


@inlined
def queue_choice(rules: Rules, view: View, inputs: InputState, now: Fight, choice: int) -> None:
    """Queue the keys of a choice."""
    character = rules.characters[view.seat]
    inputs.pad.queue = keys_for(character, view.pad, inputs.decision, choice)
    grounded = now.fighters[view.seat].state != State.AIR  # landing takes control too
    inputs.holding = view.control and grounded and character.motions[ACTION_CODES[choice]].control


@inlined
def _length(keys: int) -> int:
    return count_bits(keys & _EVERY_QUEUED)  # type: ignore[no-any-return]


@inlined
def _held(keys: int, frames: int) -> int:
    length = _length(keys)
    last = keys >> 8 * (length - 1)
    for place in range(length, frames):
        keys |= last << 8 * place
    return keys
