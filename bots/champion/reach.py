"""Lookahead features: who is hit in the next half second, and which attacks would connect."""

from typing import Annotated

import numpy as np

from sparring.core.intrinsics import assign, clone, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Byte, Float32, Record, record
from sparring.fightingice import (
    AIR_ACTIONS,
    FLOOR,
    GROUND_ACTIONS,
    Action,
    AttackKind,
    Box,
    Character,
    Fight,
    Fighter,
    Motion,
    Rules,
    State,
    copy_fight,
    place,
    slide,
    step,
)
from sparring.fightingice.features import scaled

FORECAST_FRAMES = 28
_FLIGHT_FRAMES = 40
_CHECKS = 3
_MARGIN, _LATE, _DAMAGE = 100, 60, 50

ATTACKS = np.array([it for it in GROUND_ACTIONS + AIR_ACTIONS if it >= Action.THROW_A], np.uint8)
_FIRST_IN_AIR = sum(each >= Action.THROW_A for each in GROUND_ACTIONS)


@record
class Trajectory(Record):
    """Where a fighter will be on each frame, if neither presses a key."""

    bodies: Annotated[list[Box], FORECAST_FRAMES]
    states: Annotated[list[Byte], FORECAST_FRAMES]


@record
class Reach(Record):
    """How an attack would fare if it started now. Both numbers are 0 if it cannot start."""

    closeness: Float32
    """How near it comes to the target. A half or more means that it connects."""
    promptness: Float32
    """How soon it connects, or 0 if it misses."""


@record
class Lookahead(Record):
    """One fighter's near future. Each event's number is larger the sooner it is, or 0 if never."""

    struck: Float32
    damage: Float32
    free: Float32
    exposed: Float32
    reaches: Annotated[list[Reach], len(ATTACKS)]


@compiled
def look_ahead(rules: Rules, now: Fight, seat: int, mine: Lookahead, theirs: Lookahead) -> None:
    """Write the lookahead of both fighters. The records must start as zeros."""
    later = uninitialised(Fight)
    my_path, their_path = uninitialised(Trajectory), uninitialised(Trajectory)
    copy_fight(later, now)
    me, opponent = now.fighters[seat], now.fighters[1 - seat]
    for frame in range(FORECAST_FRAMES):
        _note(me, later.fighters[seat], frame, my_path, mine)
        _note(opponent, later.fighters[1 - seat], frame, their_path, theirs)
        step(rules, later, 0, 0)
    _reach_all(rules.characters[seat], me, their_path, mine)
    _reach_all(rules.characters[1 - seat], opponent, my_path, theirs)


@inlined
def _note(now: Fighter, later: Fighter, frame: int, trajectory: Trajectory, out: Lookahead) -> None:
    assign(trajectory.bodies[frame], later.body)
    trajectory.states[frame] = later.state
    soon = 1 - frame / FORECAST_FRAMES
    out.free = max(out.free, soon * later.control)
    out.exposed = max(out.exposed, soon * (later.state != State.DOWN))
    if later.hp < now.hp:
        out.struck, out.damage = max(out.struck, soon), scaled(now.hp - later.hp, _DAMAGE)


@compiled
def _reach_all(character: Character, fighter: Fighter, target: Trajectory, out: Lookahead) -> None:
    in_air = fighter.state == State.AIR
    for index in range(_FIRST_IN_AIR * in_air, len(ATTACKS) if in_air else _FIRST_IN_AIR):
        motion = character.motions[ATTACKS[index]]
        if fighter.energy >= -motion.attack.start_energy:
            _reach(character, fighter, motion, target, out.reaches[index])


@inlined
def _reach(
    character: Character, fighter: Fighter, motion: Motion, target: Trajectory, out: Reach
) -> None:
    """Estimate an attack's reach from a few frames, ignoring walls and pushing, for speed."""
    attack, forward = motion.attack, 1 if fighter.facing_right else -1
    speed_x = forward * motion.speed_x if motion.speed_x else fighter.speed_x
    speed_y, height = fighter.speed_y + motion.speed_y, FLOOR - fighter.body.bottom
    flies = attack.speed_x + attack.speed_y != 0
    start = uninitialised(Box)
    place(start, attack.box, fighter, character.width)
    live, least = min(attack.active, _FLIGHT_FRAMES), _MARGIN
    for frame in range(attack.startup, attack.startup + live + 1, max(live // _CHECKS, 2)):
        carried = attack.startup if flies else frame
        dx, dy = _travel(speed_x, speed_y, height, carried)
        if dy > height and motion.lands:
            break
        box, flight = clone(start), frame - carried
        dx += forward * attack.speed_x * flight
        slide(box, dx, min(dy, height) + attack.speed_y * flight)
        moment = min(max(frame, 0), FORECAST_FRAMES - 1)
        body, state = target.bodies[moment], target.states[moment]
        if state == State.DOWN or (state == State.AIR and attack.kind == AttackKind.THROW):
            continue
        miss = max(box.left - body.right, body.left - box.right)
        miss = max(miss, 2 * (box.top - body.bottom), 2 * (body.top - box.bottom))
        if miss <= 0 < least:
            out.promptness = 1 - scaled(frame, _LATE)
        least = min(least, miss)
    out.closeness = (1 - scaled(least, _MARGIN)) / 2


@inlined
def _travel(speed_x: int, speed_y: int, height: int, frames: int) -> tuple[int, int]:
    """How far a fighter moves, under gravity or else friction."""
    if height > 0 or speed_y < 0:
        return speed_x * frames, speed_y * frames + (frames * (frames - 1) >> 1)
    sliding = min(frames, abs(speed_x))
    distance = abs(speed_x) * sliding - (sliding * (sliding - 1) >> 1)
    return distance if speed_x > 0 else -distance, 0
