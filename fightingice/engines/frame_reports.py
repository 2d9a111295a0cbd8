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
    """An attack, without the action that made it. A box of zeros means that there is none."""

    by_first: int
    age: int
    speed_x: int
    startup: int
    active: int
    damage: int
    box: Box


@record
class FighterReport(Record):
    """A fighter. Engines 7.x send no `x` and `y`, so those are derived from the body's box."""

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
    """Pack numbers as the first fields of a FrameReport."""
    return struct.pack(f"{len(numbers)}i", *numbers)


@inlined
def read_report(rules: Rules, report: FrameReport, past: Past, fight: Fight) -> None:
    """Fill `fight` from a report. Its key histories are left alone, as no engine sends them."""
    fight.frame = report.frame
    for frame in range(min(past.frames, report.frame), report.frame + 1):
        for seat in range(2):
            past.actions[frame % _REMEMBERED, seat] = report.fighters[seat].action  # type: ignore[call-overload]
    past.frames = report.frame + 1
    for seat in range(2):
        source, fighter = report.fighters[seat], fight.fighters[seat]
        _read_fighter(rules.characters[seat], source, fighter)
        box = source.attack.box
        fighter.attacking = (box.left | box.right | box.top | box.bottom) != 0
        if fighter.attacking:
            fighter.attack_action = _origin(rules, past, seat, source.attack)
            fighter.attack_age = source.attack.age
            assign(fighter.attack_box, box)
    fight.projectile_count = min(report.projectile_count, MAX_PROJECTILES)
    for index in range(fight.projectile_count):
        attack, projectile = report.projectiles[index], fight.projectiles[index]
        projectile.owner = 1 - attack.by_first
        projectile.action = _origin(rules, past, projectile.owner, attack)
        projectile.speed_x, projectile.age = attack.speed_x, attack.age
        assign(projectile.box, attack.box)


@inlined
def _read_fighter(character: Character, source: FighterReport, fighter: Fighter) -> None:
    motion = character.motions[source.action]
    fighter.hp, fighter.energy = source.hp, source.energy
    fighter.speed_x, fighter.speed_y = source.speed_x, source.speed_y
    fighter.action, fighter.remaining = source.action, source.remaining  # type: ignore[assignment]
    fighter.state, fighter.control = motion.state, motion.control
    fighter.facing_right, fighter.hit_confirm = source.facing_right != 0, source.hit_confirm != 0
    fighter.hit_count, fighter.last_hit_frame = source.hit_count, source.last_hit_frame
    inset = motion.body.left if fighter.facing_right else character.width - motion.body.right
    fighter.x, fighter.y = source.left - inset, source.top - motion.body.top
    place(fighter.body, motion.body, fighter, character.width)


@inlined
def _origin(rules: Rules, past: Past, seat: int, attack: AttackReport) -> Action:
    """The action that made an attack. If a late bot missed that frame, one with the same data."""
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
