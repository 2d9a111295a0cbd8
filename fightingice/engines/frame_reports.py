"""A frame as the Java engines tell it, and how that becomes a Fight.

Every bridge lists a frame's numbers in the order of these records' fields.
"""

import struct
from collections.abc import Sequence
from typing import Annotated

from sparring.core.intrinsics import assign
from sparring.core.jit import inlined
from sparring.core.records import Byte, Record, record
from sparring.fightingice.rules.actions import Action
from sparring.fightingice.rules.geometry import place
from sparring.fightingice.rules.state import MAX_PROJECTILES, Fight, Fighter
from sparring.fightingice.rules.tables import Attack, Box, Character, Rules

_REMEMBERED = 4096


@record
class AttackReport(Record):
    """It does not name its action. No attack at all has a box of zeros."""

    by_first: int
    age: int
    speed_x: int
    startup: int
    active: int
    damage: int
    box: Box


@record
class FighterReport(Record):
    """7.x sends no `x` and `y`, so they come from the body's corner on every engine."""

    hp: int
    energy: int
    left: int
    top: int
    speed_x: int
    speed_y: int
    remaining: int
    facing_right: int
    hit_confirm: int
    hit_count: int
    last_hit_frame: int
    action: int
    attack: AttackReport


@record
class FrameReport(Record):
    """One frame."""

    round: int
    frame: int
    projectile_count: int
    fighters: Annotated[list[FighterReport], 2]
    projectiles: Annotated[list[AttackReport], MAX_PROJECTILES]


@record
class Past(Record):
    """Each fighter's action on the recent frames, which tells where an attack came from."""

    frames: int
    actions: Annotated[list[Annotated[list[Byte], 2]], _REMEMBERED]


def pack_report(numbers: Sequence[int]) -> bytes:
    """The start of a FrameReport."""
    return struct.pack(f"{len(numbers)}i", *numbers)


@inlined
def read_report(rules: Rules, report: FrameReport, past: Past, fight: Fight) -> None:
    """Fill `fight`, all but its pads."""
    fight.frame = report.frame
    for frame in range(min(past.frames, report.frame), report.frame + 1):
        for seat in range(2):
            past.actions[frame % _REMEMBERED, seat] = report.fighters[seat].action  # type: ignore[call-overload]
    past.frames = report.frame + 1
    for seat in range(2):
        reported, fighter = report.fighters[seat], fight.fighters[seat]
        _read_fighter(rules.characters[seat], reported, fighter)
        box = reported.attack.box
        fighter.attacking = (box.left | box.right | box.top | box.bottom) != 0
        if fighter.attacking:
            fighter.attack_action = _origin(rules, past, seat, reported.attack)
            fighter.attack_age = reported.attack.age
            assign(fighter.attack_box, box)
    fight.projectile_count = min(report.projectile_count, MAX_PROJECTILES)
    for index in range(fight.projectile_count):
        attack, projectile = report.projectiles[index], fight.projectiles[index]
        projectile.owner = 1 - attack.by_first
        projectile.action = _origin(rules, past, projectile.owner, attack)
        projectile.speed_x, projectile.age = attack.speed_x, attack.age
        assign(projectile.box, attack.box)


@inlined
def _read_fighter(character: Character, reported: FighterReport, fighter: Fighter) -> None:
    motion = character.motions[reported.action]
    fighter.hp, fighter.energy = reported.hp, reported.energy
    fighter.speed_x, fighter.speed_y = reported.speed_x, reported.speed_y
    fighter.action, fighter.remaining = reported.action, reported.remaining  # type: ignore[assignment]
    fighter.state, fighter.control = motion.state, motion.control
    fighter.facing_right, fighter.hit_confirm = (
        reported.facing_right != 0,
        reported.hit_confirm != 0,
    )
    fighter.hit_count, fighter.last_hit_frame = reported.hit_count, reported.last_hit_frame
    inset = motion.body.left if fighter.facing_right else character.width - motion.body.right
    fighter.x, fighter.y = reported.left - inset, reported.top - motion.body.top
    place(fighter.body, motion.body, fighter, character.width)


@inlined
def _origin(rules: Rules, past: Past, seat: int, attack: AttackReport) -> Action:
    """Its owner's action when it was born; or, if a late bot missed that frame, one like it."""
    motions = rules.characters[seat].motions
    action = int(past.actions[(past.frames - 1 - attack.age) % _REMEMBERED, seat])  # type: ignore[call-overload]
    if not _alike(motions[action].attack, attack):
        for other in range(len(motions)):
            if _alike(motions[other].attack, attack):
                return other  # type: ignore[return-value]
    return action  # type: ignore[return-value]


@inlined
def _alike(row: Attack, attack: AttackReport) -> bool:
    return (row.startup, row.active, row.damage) == (attack.startup, attack.active, attack.damage)
