"""Echoes: the copies of projectiles that the engine keeps in three slots for each fighter.

The generator sees only these, and they need not be where the projectiles are.
"""

from typing import Annotated

import numpy as np

from sparring.core.intrinsics import assign, blank, clone, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Record, record
from sparring.fightingice.rules.actions import Action, State
from sparring.fightingice.rules.commands import press, wanted_action
from sparring.fightingice.rules.geometry import slide
from sparring.fightingice.rules.motions import can_start, may_act
from sparring.fightingice.rules.state import Fight, Fighter, Projectile, copy_fight
from sparring.fightingice.rules.step import step
from sparring.fightingice.rules.tables import Character, Rules
from sparring.fightingice.sound.clips import SHOTS

SLOTS = 3
IS_SHOT = np.isin(np.arange(len(Action)), SHOTS)
"""For each action, whether it is one of the five that fire a projectile."""
_GONE = -1


@record
class Slot(Record):
    """A place for one echo. That of an empty slot is blank."""

    armed: bool
    """Starting a shot arms a slot. An echo in an unarmed one hangs still."""
    filled: bool
    connected: bool
    fired: int
    """The frame on which the projectile left its owner, which identifies it."""
    echo: Projectile


@record
class Echoes(Record):
    """One fighter's slots."""

    slots: Annotated[list[Slot], SLOTS]


@compiled
def update_echoes(rules: Rules, before: Fight, after: Fight, seat: int, echoes: Echoes) -> None:
    """Follow one fighter's projectiles through the frame that led from `before` to `after`."""
    character = rules.characters[seat]
    if _starts_shot(character, before.fighters[seat], after.fighters[seat].pad.held):
        arm_slot(echoes)
    new = _find(after, seat, after.frame)
    for index in range(SLOTS):
        slot = echoes.slots[index]
        if slot.filled:
            slot.connected |= _connected(rules, before, after, seat, slot.fired)
        elif new != _GONE:
            assign(slot.echo, after.projectiles[new])
            slot.filled, slot.fired, new = True, after.frame, _GONE
        if slot.filled and slot.armed:
            attack = character.motions[slot.echo.action].attack
            slide(slot.echo.box, slot.echo.speed_x, attack.speed_y)
            slot.echo.age += 1
            if slot.connected or slot.echo.age > attack.active:
                assign(slot, blank(Slot))


@inlined
def arm_slot(echoes: Echoes) -> None:
    """Arm the first unarmed slot, if there is one, as starting a shot does."""
    for index in range(SLOTS):
        if not echoes.slots[index].armed:
            echoes.slots[index].armed = True
            return


@inlined
def _starts_shot(character: Character, fighter: Fighter, key: int) -> bool:
    """The keys are read again, since a shot that is interrupted at once leaves no other trace."""
    if not may_act(character, fighter):
        return False
    pad = clone(fighter.pad)
    action = wanted_action(pad, press(pad, key), fighter.facing_right, fighter.state == State.AIR)
    return bool(IS_SHOT[action]) and can_start(character, fighter, action)


@inlined
def _find(fight: Fight, seat: int, fired: int) -> int:
    for index in range(fight.projectile_count):
        projectile = fight.projectiles[index]
        if projectile.owner == seat and fight.frame - projectile.age == fired:
            return index
    return _GONE


@compiled
def _connected(rules: Rules, before: Fight, after: Fight, seat: int, fired: int) -> bool:
    index = _find(before, seat, fired)
    if index == _GONE or _find(after, seat, fired) != _GONE:
        return False
    # It connected or expired. Played again too young to expire, it goes only if it connects.
    trial = uninitialised(Fight)
    copy_fight(trial, before)
    trial.projectiles[index].age = -2
    step(rules, trial, after.fighters[0].pad.held, after.fighters[1].pad.held)
    return _find(trial, seat, trial.frame + 1) == _GONE
