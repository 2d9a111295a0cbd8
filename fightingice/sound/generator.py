"""Which sounds start on each frame, as the official generator decides it, oddities included."""

from enum import IntEnum
from typing import Annotated

import numpy as np

from sparring.core.jit import compiled, inlined
from sparring.core.records import Record, record
from sparring.fightingice.rules.actions import Action, AttackKind, State
from sparring.fightingice.rules.geometry import overlap
from sparring.fightingice.rules.hits import NOT_GUARDED, _guard_recovery
from sparring.fightingice.rules.state import Fight, Fighter
from sparring.fightingice.rules.tables import FLOOR, STAGE_WIDTH, Attack, Box, Rules
from sparring.fightingice.sound.clips import GAITS, LOOPS, SILENT, VOICED_ONCE, Bank, Effect
from sparring.fightingice.sound.echoes import IS_SHOT, SLOTS, Echoes, update_echoes

_LOW_HP = _ENERGY_STEP = 50
_MOST_STARTS = 32
_IS_GAIT = np.isin(np.arange(len(Action)), GAITS)
_IS_VOICED_ONCE = np.isin(np.arange(len(Action)), VOICED_ONCE)


class Role(IntEnum):
    """What each of a fighter's sources is for. Each slot has one, from PROJECTILE on."""

    ACTION = 0
    STEPS = 1
    IMPACT = 2
    WALL = 3
    HEART = 4
    ENERGY = 5
    PROJECTILE = 6


SOURCES = Role.PROJECTILE + SLOTS
"""The number of sources that each fighter has."""


@record
class Source(Record):
    """A place on the stage that plays one sound at a time."""

    sound: int
    """A key of SOUND_NAMES, or 0 for silence."""
    age: int
    """The number of frames since the sound started."""
    x: int
    y: int


@record
class Start(Record):
    """A sound that started, even if another cut it off at once."""

    seat: int
    role: int
    sound: int
    x: int
    y: int


@record
class FighterSounds(Record):
    """What the generator keeps about one fighter."""

    sources: Annotated[list[Source], SOURCES]
    echoes: Echoes
    x: int
    y: int
    height: int
    action: Action
    state: State
    their_action: Action
    """The six above are as of the fighter's latest update, which is often a frame old."""
    energy_mark: int
    heart_has_beaten: bool
    crouched: bool
    last: int
    gait: int
    """`last` and `gait` are the actions that must not be voiced again yet."""


@record
class Generator(Record):
    """The sounds of a round in progress. Each round starts with a blank one."""

    fighters: Annotated[list[FighterSounds], 2]
    frame: int
    start_count: int
    starts: Annotated[list[Start], _MOST_STARTS]
    """The first `start_count` of these started on the latest frame, in order."""


@compiled
def trigger_sounds(
    rules: Rules, bank: Bank, before: Fight, after: Fight, generator: Generator
) -> None:
    """Start, move and stop the sounds for the frame that led from `before` to `after`.

    `before` is not read on frame 0.
    """
    generator.frame, generator.start_count = after.frame, 0
    for seat in range(2):
        _age_sources(bank, generator.fighters[seat])
        if after.frame:
            update_echoes(rules, before, after, seat, generator.fighters[seat].echoes)
    for seat in range(2):
        for index in range(SLOTS):
            slot = generator.fighters[seat].echoes.slots[index]
            if _touches(slot.filled, slot.echo.box, after.fighters[1 - seat]):
                attack = rules.characters[seat].motions[slot.echo.action].attack
                _sound_contact(generator, seat, slot.filled, attack)
    for seat in range(2):
        fighter = after.fighters[seat]
        if _touches(fighter.attacking, fighter.attack_box, after.fighters[1 - seat]):
            attack = rules.characters[seat].motions[fighter.attack_action].attack
            _sound_contact(generator, seat, fighter.attacking, attack)
        _update(generator, after, seat)


@inlined
def _age_sources(bank: Bank, sounds: FighterSounds) -> None:
    for role in range(SOURCES):
        source = sounds.sources[role]
        if source.sound != SILENT:
            source.age += 1
            if source.age >= bank.clips[source.sound].frames and not LOOPS[source.sound]:
                source.sound = SILENT


@inlined
def _touches(exists: bool, box: Box, victim: Fighter) -> bool:
    """An attack that does not exist counts as a point in the stage's top-left corner."""
    body = victim.body
    in_corner = body.left <= 0 <= body.right and body.top <= 0 <= body.bottom
    return (overlap(box, body) if exists else in_corner) and victim.state != State.DOWN


@compiled
def _sound_contact(generator: Generator, seat: int, exists: bool, attack: Attack) -> None:
    """The generator takes the attacker for the victim, so a guarded blow sounds like a hit."""
    attacker, kind = generator.fighters[seat], attack.kind if exists else AttackKind.NONE.value
    if _guard_recovery(attacker.action, kind) != NOT_GUARDED:
        _start_at_centre(generator, seat, Role.IMPACT.value, Effect.WeakGuard.value)
    elif kind != AttackKind.THROW:
        hit = Effect.HitB if exists and attack.knocks_down else Effect.HitA
        _start_at_centre(generator, seat, Role.IMPACT.value, hit.value)
    elif attacker.state != State.AIR and attacker.state != State.DOWN:
        _voice(generator, seat, Action.THROW_SUFFER.value)
        if attacker.their_action != Action.THROW_SUFFER:
            _voice(generator, 1 - seat, Action.THROW_HIT.value)


@inlined
def _update(generator: Generator, fight: Fight, seat: int) -> None:
    sounds, fighter = generator.fighters[seat], fight.fighters[seat]
    sounds.x, sounds.y = _centre_of(fighter.body)
    sounds.action, sounds.state = fighter.action, fighter.state
    sounds.their_action = fight.fighters[1 - seat].action
    height = FLOOR - fighter.body.bottom
    if height <= 0 and height != sounds.height:
        _start_at_centre(generator, seat, Role.IMPACT.value, Action.LANDING.value)
    sounds.height = height
    _sound_alerts(generator, seat, fighter)
    sounds.crouched &= fighter.state == State.CROUCH
    steps = sounds.sources[Role.STEPS.value]
    if fighter.speed_x == 0 or fighter.state == State.AIR:
        steps.sound = sounds.gait = SILENT
    steps.x, steps.y = sounds.x, sounds.y
    _voice(generator, seat, fighter.action)
    for index in range(SLOTS):
        slot, source = sounds.echoes.slots[index], sounds.sources[Role.PROJECTILE.value + index]
        source.x, source.y = _centre_of(slot.echo.box)
        if not slot.filled:
            source.sound = SILENT


@inlined
def _sound_alerts(generator: Generator, seat: int, fighter: Fighter) -> None:
    sounds, body, corner = generator.fighters[seat], fighter.body, seat * STAGE_WIDTH
    pushes_left = body.left == 0 and fighter.speed_x < 0
    pushes_right = body.right == STAGE_WIDTH and fighter.speed_x > 0
    if (pushes_left or pushes_right) and sounds.sources[Role.WALL.value].sound == SILENT:
        wall = 0 if body.left == 0 else STAGE_WIDTH
        _start(generator, seat, Role.WALL.value, Effect.BorderAlert.value, wall, 0)
    if fighter.hp < _LOW_HP and not sounds.heart_has_beaten:
        sounds.heart_has_beaten = True
        _start(generator, seat, Role.HEART.value, Effect.Heartbeat.value, corner, 0)
    if fighter.energy > sounds.energy_mark + _ENERGY_STEP:
        sounds.energy_mark = fighter.energy
        _start(generator, seat, Role.ENERGY.value, Effect.EnergyCharge.value, corner, 0)


@compiled
def _voice(generator: Generator, seat: int, action: int) -> None:
    sounds = generator.fighters[seat]
    if action == Action.STAND or action == Action.AIR:
        sounds.last, sounds.crouched, sounds.gait = SILENT, False, SILENT
    elif action == Action.CROUCH:
        if not sounds.crouched:
            _start_at_centre(generator, seat, Role.ACTION.value, action)
        sounds.last, sounds.crouched = SILENT, True
    elif _IS_GAIT[action] and action != sounds.gait:
        _start_at_centre(generator, seat, Role.STEPS.value, action)
        sounds.gait = action
    elif _IS_VOICED_ONCE[action] and action != sounds.last:
        _start_at_centre(generator, seat, Role.ACTION.value, action)
        sounds.last = action
    elif IS_SHOT[action] and action != sounds.last:
        for index in range(SLOTS):
            role = Role.PROJECTILE.value + index
            if sounds.echoes.slots[index].filled and sounds.sources[role].sound == SILENT:
                _start_at_centre(generator, seat, role, action)
                sounds.last = action
                break


@inlined
def _centre_of(box: Box) -> tuple[int, int]:
    return box.left + box.right >> 1, box.top + box.bottom >> 1


@inlined
def _start_at_centre(generator: Generator, seat: int, role: int, sound: int) -> None:
    _start(generator, seat, role, sound, generator.fighters[seat].x, generator.fighters[seat].y)


@compiled
def _start(generator: Generator, seat: int, role: int, sound: int, x: int, y: int) -> None:
    source, start = generator.fighters[seat].sources[role], generator.starts[generator.start_count]
    source.sound, source.age, source.x, source.y = sound, 0, x, y
    start.seat, start.role, start.sound, start.x, start.y = seat, role, sound, x, y
    generator.start_count += 1
