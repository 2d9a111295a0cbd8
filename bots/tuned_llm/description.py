"""The facts that the model is told. Left and right are mirrored, so that forward is positive."""

from typing import Annotated

from sparring.bots.tuned_llm.timing import Timing
from sparring.core.intrinsics import assign, blank, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Record, record
from sparring.fightingice import (
    DELAY,
    FLOOR,
    FRAMES_PER_SECOND,
    ROUND_FRAMES,
    STAGE_WIDTH,
    Fight,
    Rules,
    centre,
    copy_fight,
    step,
)

NONE = -1000
"""Stands for a projectile that does not exist, or an event that is not in sight."""
FORECAST_FRAMES = 28
_SHOTS = 2
_RECENT_FRAMES = 20
_SOON_FRAMES = 10


@record
class ShotFacts(Record):
    """A projectile, seen from the fighter that it flies toward."""

    damage: int
    distance: int
    height: int


@record
class FighterFacts(Record):
    """A fighter, in the present that is predicted for the answer."""

    hp: int
    energy: int
    wall: int
    """The distance to the nearer wall. It is negative if that wall is behind the model."""
    height: int
    vx: int
    vy: int
    action: int
    remaining: int
    hit_in: int
    free_in: int
    """The frames until it is hit, and until it has control, if neither fighter presses a key."""
    shots: Annotated[list[ShotFacts], _SHOTS]
    """Its oldest projectiles that have not passed the other fighter."""


@record
class Facts(Record):
    """All that a prompt says about the fight."""

    seconds: int
    distance: int
    rise: int
    """How much higher the opponent is."""
    soon_distance: int
    soon_rise: int
    """The same a few frames later, if neither fighter presses a key."""
    facing: int
    """1 if the opponent faces the other way than the model's fighter."""
    unseen: int
    """For how many frames the opponent may have acted unseen."""
    interrupted: int
    """The frames since an attack that is still unseen took control away."""
    combo: int
    """Twice the hits of the present combo, and 1 more if the present action has hit."""
    phase: int
    me: FighterFacts
    foe: FighterFacts


@compiled
def describe(rules: Rules, timing: Timing, out: Facts) -> None:
    """Write the facts of the open question."""
    view, now, inputs = timing.expected, timing.now, timing.inputs
    me, foe = now.fighters[view.seat], now.fighters[1 - view.seat]
    forward = 1 if me.facing_right else -1
    assign(out, blank(Facts))
    out.seconds = (ROUND_FRAMES - now.frame) // FRAMES_PER_SECOND
    out.distance = forward * (centre(foe.body) - centre(me.body))
    out.rise = me.body.bottom - foe.body.bottom
    out.facing = me.facing_right != foe.facing_right
    out.unseen = DELAY - (0 if view.opponent.control else view.opponent.remaining)
    since = now.frame - inputs.interrupt_frame
    out.interrupted = since if inputs.interrupt_frame and since < _RECENT_FRAMES else NONE
    out.combo = 2 * min(me.hit_count, 4) + me.hit_confirm
    out.phase = inputs.decision.phase
    _describe_fighter(rules, now, view.seat, forward, out.me)
    _describe_fighter(rules, now, 1 - view.seat, forward, out.foe)
    later = uninitialised(Fight)
    copy_fight(later, now)
    for frame in range(FORECAST_FRAMES):
        _note_events(now, later, view.seat, frame, out.me)
        _note_events(now, later, 1 - view.seat, frame, out.foe)
        if frame == _SOON_FRAMES:
            target = later.fighters[1 - view.seat].body
            out.soon_distance = forward * (centre(target) - centre(later.fighters[view.seat].body))
            out.soon_rise = later.fighters[view.seat].body.bottom - target.bottom
        step(rules, later, 0, 0)


@compiled
def _describe_fighter(rules: Rules, now: Fight, seat: int, forward: int, out: FighterFacts) -> None:
    fighter, target = now.fighters[seat], now.fighters[1 - seat].body
    x = centre(fighter.body)
    out.hp, out.energy = fighter.hp, fighter.energy
    out.wall = forward * (STAGE_WIDTH - x if 2 * x > STAGE_WIDTH else -x)
    out.height = FLOOR - fighter.body.bottom
    out.vx, out.vy = forward * fighter.speed_x, -fighter.speed_y
    out.action, out.remaining = fighter.action, fighter.remaining
    out.hit_in = out.free_in = NONE
    for shot in out.shots:
        shot.damage = shot.distance = shot.height = NONE
    found = 0
    for index in range(now.projectile_count):
        projectile = now.projectiles[index]
        box, heading = projectile.box, 1 if projectile.speed_x > 0 else -1
        passed = box.left > target.right if heading > 0 else box.right < target.left
        if projectile.owner == seat and found < _SHOTS and not (passed and projectile.speed_x):
            shot = out.shots[found]
            shot.damage = rules.characters[seat].motions[projectile.action].attack.damage
            shot.distance = heading * (centre(target) - centre(box))
            shot.height = FLOOR - box.bottom
            found += 1


@inlined
def _note_events(now: Fight, later: Fight, seat: int, frame: int, out: FighterFacts) -> None:
    fighter = later.fighters[seat]
    if out.hit_in == NONE and fighter.hp < now.fighters[seat].hp:
        out.hit_in = frame
    if out.free_in == NONE and fighter.control:
        out.free_in = frame
