"""A hypothesis about the fight, and the ways in which it can go on for a frame."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from sparring.core.intrinsics import assign, blank, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Int64, Record, record
from sparring.fightingice import (
    AIR_ACTIONS,
    DELAY,
    FLOOR,
    Action,
    Character,
    Fight,
    Fighter,
    Pad,
    Rules,
    copy_fight,
    next_key,
    plain_keys,
    press,
    shift,
    start_action,
    step_as,
)
from sparring.fightingice.sound import (
    IS_SHOT,
    SOURCES,
    Bank,
    FighterSounds,
    Generator,
    Role,
    Source,
    arm_slot,
    trigger_sounds,
)

_IS_AIR_ACTION = np.isin(np.arange(len(Action)), AIR_ACTIONS)
_CONTROL_COST, _FACING_COST = 20.0, 1.0
"""What a hypothesis loses, in nats, on a frame on which it contradicts the view."""
_USUAL_HEIGHT, _USUAL_DAMAGE, _LEAST_HP = 150, 10, 5
_CELL_BITS = 2
"""Hypotheses whose places differ only in this many low bits count as one."""


class Repair(IntEnum):
    """A change that the rules do not allow. These find the truth again after it has been lost."""

    NONE = 0
    FORCE = 1
    """The opponent starts its action whether it can or not. A shot is fired at once."""
    MOVE_ME = 2
    MOVE_THEM = 3
    MOVE_BOTH = 4
    """These move fighters and their sounds by `amount` pixels."""
    SILENCE = 5
    """Source number `amount` stops."""
    STALL = 6
    """The generator missed this frame, and the repeated audio that tells so was missed too."""


@record
class Hypothesis(Record):
    """A state that the fight may be in, with the sounds that would then be playing."""

    score: float
    """Its log-probability, less that of the likeliest."""
    facings: Annotated[list[Int64], 2]
    """For each seat, bit n is set if it faced right n frames ago."""
    generator: Generator
    fight: Fight


@record
class Proposal(Record):
    """One way for a hypothesis to go on."""

    parent: int
    action: int
    """What the opponent orders. NEUTRAL is nothing."""
    repair: int
    amount: int
    score: float
    identity: Int64


@record
class Known(Record):
    """What a blind view tells of a frame, besides its sound."""

    seat: int
    key: int
    stalled: bool
    """Whether the generator missed this frame, so that its sounds did not move on."""
    has_view: bool
    """Whether the rest is known. In real time, a frame can be missed."""
    control: bool
    facings: Annotated[list[int], 2]
    """For each seat, whether it faced right DELAY frames before."""


@inlined
def source_of(hypothesis: Hypothesis, number: int) -> Source:
    """One of a hypothesis's sources. The second fighter's are numbered after the first's."""
    return hypothesis.generator.fighters[number // SOURCES].sources[number % SOURCES]


@compiled
def play_frame(
    rules: Rules, bank: Bank, known: Known, parent: Hypothesis, proposal: Proposal, out: Hypothesis
) -> float:
    """Write the outcome of a proposal, and return its cost for contradicting what is known."""
    before, seat = uninitialised(Fight), known.seat
    copy_fight(before, parent.fight)
    for index in range(2):
        assign(out.generator.fighters[index], parent.generator.fighters[index])
    if proposal.repair:
        _repair(rules, seat, proposal, before, out.generator)
    theirs = enter_at_once(before.fighters[1 - seat], proposal.action)
    copy_fight(out.fight, before)
    step_as(rules, out.fight, seat, known.key, theirs)
    trigger_sounds(rules, bank, before, out.fight, out.generator)
    if proposal.repair == Repair.SILENCE:
        source_of(out, proposal.amount).sound = 0
    if known.stalled or proposal.repair == Repair.STALL:
        for number in range(2 * SOURCES):
            source_of(out, number).age -= 1
    cost = 0.0
    for index in range(2):
        fighter = out.fight.fighters[index]
        if fighter.hp <= 0 and not rules.time_mode:  # the round has not ended
            fighter.hp = _LEAST_HP
        out.facings[index] = parent.facings[index] << 1 | fighter.facing_right
        if known.has_view and out.facings[index] >> DELAY & 1 != known.facings[index]:
            cost += _FACING_COST
    if known.has_view and out.fight.fighters[seat].control != known.control:
        impose_control(rules.characters[seat], out.fight.fighters[seat], known.control)
        cost += _CONTROL_COST
    return cost


@inlined
def enter_at_once(fighter: Fighter, action: int) -> int:
    """Give a fighter the history of keys that an action needs, and return its last key."""
    pad = fighter.pad
    assign(pad, blank(Pad))
    pad.queue = plain_keys(action, fighter.facing_right)
    key = next_key(pad)
    while pad.queue:
        press(pad, key)
        key = next_key(pad)
    return key


@compiled
def impose_control(character: Character, fighter: Fighter, control: bool) -> None:
    """Free a fighter, or else stun it as if by a blow that went unheard."""
    grounded = fighter.body.bottom >= FLOOR
    if control:
        start_action(character, fighter, Action.STAND.value if grounded else Action.AIR.value)
    else:
        fighter.hp = max(fighter.hp - _USUAL_DAMAGE, min(fighter.hp, _LEAST_HP))
        stun = Action.STAND_RECOV.value if grounded else Action.AIR_RECOV.value
        start_action(character, fighter, stun)


@compiled
def _repair(rules: Rules, seat: int, proposal: Proposal, fight: Fight, sounds: Generator) -> None:
    if proposal.repair == Repair.FORCE:
        them = 1 - seat
        _force(rules.characters[them], fight.fighters[them], sounds.fighters[them], proposal.action)
        return
    for index in range(2):
        alone = Repair.MOVE_ME if index == seat else Repair.MOVE_THEM
        if proposal.repair == alone or proposal.repair == Repair.MOVE_BOTH:
            shift(fight.fighters[index], proposal.amount, 0)
            sounds.fighters[index].x += proposal.amount
            for role in range(Role.WALL.value):
                sounds.fighters[index].sources[role].x += proposal.amount


@inlined
def _force(character: Character, fighter: Fighter, sounds: FighterSounds, action: int) -> None:
    motion, height = character.motions[action], FLOOR - fighter.body.bottom
    if _IS_AIR_ACTION[action] != (height > 0):
        shift(fighter, 0, height if height > 0 else -_USUAL_HEIGHT)
        fighter.speed_y = 0
    fighter.energy = max(fighter.energy, -motion.attack.start_energy)
    impose_control(character, fighter, True)
    sounds.last = 0
    if IS_SHOT[action]:  # a shot is silent until it is fired
        start_action(character, fighter, action)
        fighter.remaining -= motion.attack.startup - 1
        arm_slot(sounds.echoes)


@compiled
def identity_of(hypothesis: Hypothesis) -> int:
    """A hash that is equal for hypotheses that no sound could soon tell apart."""
    fight, code = hypothesis.fight, int(hypothesis.fight.projectile_count)
    for seat in range(2):
        fighter = fight.fighters[seat]
        remaining = 0 if fighter.control else fighter.remaining
        code = _mixed(code, fighter.action, remaining, fighter.speed_x)
        code = _mixed(code, fighter.x >> _CELL_BITS, fighter.y, fighter.speed_y)
        for role in range(SOURCES):
            source = hypothesis.generator.fighters[seat].sources[role]
            if source.sound:
                code = _mixed(code, seat, source.sound, source.age)
    return code


@inlined
def _mixed(code: int, first: int, second: int, third: int) -> int:
    return ((code * 1_000_003 + first) * 1_000_003 + second) * 1_000_003 + third
