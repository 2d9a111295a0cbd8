"""A view as the numbers that a learnt policy takes. Environments and play both get them here."""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from sparring.core.intrinsics import assign, blank, uninitialised
from sparring.core.jit import compiled, deferred, inlined
from sparring.core.records import Byte, Float32, Record, record
from sparring.fightingice.bot_api.macros import ORDERS
from sparring.fightingice.bot_api.rollouts import count_legal
from sparring.fightingice.bot_api.view import DELAY, View, check_view, estimate_present, rules_of
from sparring.fightingice.rules.actions import Action, AttackKind, State
from sparring.fightingice.rules.geometry import centre, place
from sparring.fightingice.rules.state import Fight, Fighter
from sparring.fightingice.rules.tables import (
    FLOOR,
    MAX_ENERGY,
    ROUND_FRAMES,
    STAGE_WIDTH,
    Box,
    Rules,
)
from sparring.fightingice.rules.validation import check_rules

FEATURES_VERSION = 1
"""Raise it with any change to the features or the actions: trained policies depend on them."""

ACTIONS = tuple(sorted(ORDERS))
"""The action that each choice of a policy stands for. The first, NEUTRAL, starts nothing."""
ACTION_CODES = np.array(ACTIONS, np.uint8)
CHOICE_OF = np.array([ACTIONS.index(each) if each in ORDERS else 0 for each in Action], np.uint8)

_SHOTS, _KINDS = 2, len(AttackKind)
# Each of these is the amount that is scaled to 1.
_NEAR, _HEIGHT, _SPEED, _FRAMES, _DAMAGE, _COMBO, _TIME_MODE_HP = 240, 400, 25, 60, 50, 5, 2000


@record
class ShotFeatures(Record):
    """A projectile, with its position relative to the fighter that it is aimed at."""

    flying: Float32
    dx: Float32
    dy: Float32
    speed_x: Float32
    damage: Float32


@record
class FighterFeatures(Record):
    """A fighter in the estimated present."""

    hp: Float32
    energy: Float32
    x: Float32
    height: Float32
    speed_x: Float32
    speed_y: Float32
    facing: Float32
    control: Float32
    hit_confirm: Float32
    combo: Float32
    remaining: Float32
    attack_in: Float32
    attack_damage: Float32
    attack_gap: Float32
    attack_kind: Annotated[list[Float32], len(AttackKind)]
    state: Annotated[list[Float32], len(State)]
    action: Annotated[list[Float32], len(Action)]
    shots: Annotated[list[ShotFeatures], _SHOTS]


@record
class Features(Record):
    """A policy's input. Each number lies from -1 to 1, and the stage is mirrored to face right."""

    time: Float32
    control: Float32
    ready: Float32
    dx: Float32
    near_dx: Float32
    dy: Float32
    seen_distance: Float32
    unseen: Float32
    me: FighterFeatures
    opponent: FighterFeatures


def _names_in(kind: np.dtype[Any], path: str) -> Iterator[str]:
    if kind.subdtype:
        enums = {"action": Action, "state": State, "attack_kind": AttackKind}
        enum = enums.get(path.rpartition(".")[2])
        for label in enum.__members__ if enum else range(kind.shape[0]):
            yield from _names_in(kind.base, f"{path}.{label}")
    elif kind.names:
        for name in kind.names:
            yield from _names_in(kind[name], f"{path}.{name}")
    else:
        yield path.removeprefix(".")


FEATURE_NAMES = tuple(_names_in(Features.dtype, ""))
"""The features' names in the order of the vector, such as `me.hp` and `opponent.action.DASH`."""


@record
class Observation(Record):
    """The features and the action mask that a policy is given."""

    features: Features
    mask: Annotated[list[Byte], len(ACTIONS)]
    """1 for each choice that is legal."""
    facing_right: bool
    """The facing in the estimated present, which turning a choice into keys needs."""


def observe(view: View) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
    """Return a view's features and action mask, just as the environments give them."""
    seen = Observation()
    _observe()(rules_of(view), view, seen)
    return np.frombuffer(seen.features, np.float32), np.frombuffer(seen.mask, np.int8)  # type: ignore[call-overload]


@compiled
def _checked_observation(rules: Rules, view: View, seen: Observation) -> None:
    check_rules(rules)
    check_view(view)
    write_observation(rules, view, seen)


@compiled
def write_observation(rules: Rules, view: View, seen: Observation) -> None:
    """Write a view's features and action mask. This is `observe` for compiled code."""
    now = uninitialised(Fight)
    estimate_present(rules, view, now)
    write_observation_of(rules, view, now, seen)


@compiled
def write_observation_of(rules: Rules, view: View, now: Fight, seen: Observation) -> None:
    """Do what `write_observation` does, given the estimated present as `now`."""
    me = now.fighters[view.seat]
    assign(seen, blank(Observation))
    seen.facing_right = me.facing_right
    describe_fight(rules, now, view.seat, seen.features)
    describe_delay(view, seen.features)
    seen.mask[0] = 1
    if view.ready:
        character = rules.characters[view.seat]
        actions = character.repertoires[int(me.state == State.AIR)].actions
        for index in range(count_legal(character, me)):
            seen.mask[CHOICE_OF[actions[index]]] = 1


@compiled
def describe_fight(rules: Rules, now: Fight, seat: int, out: Features) -> None:
    """Write the features that depend on the state alone. `out` must start as zeros."""
    me, opponent = now.fighters[seat], now.fighters[1 - seat]
    forward = 1 if me.facing_right else -1
    out.time = scaled(now.frame, ROUND_FRAMES)
    dx = forward * (centre(opponent.body) - centre(me.body))
    out.dx, out.near_dx = scaled(dx, STAGE_WIDTH), scaled(dx, _NEAR)
    out.dy = scaled(me.body.bottom - opponent.body.bottom, _HEIGHT)
    _describe(rules, now, seat, forward, out.me)
    _describe(rules, now, 1 - seat, forward, out.opponent)


@inlined
def describe_delay(view: View, out: Features) -> None:
    """Write the features that depend on the view: what is certain, and how much is hidden."""
    out.control, out.ready = view.control, view.ready
    out.seen_distance = scaled(view.distance, STAGE_WIDTH)
    busy = 0 if view.opponent.control else view.opponent.remaining
    out.unseen = scaled(max(DELAY - busy, 0), DELAY)


@compiled
def _describe(rules: Rules, now: Fight, seat: int, forward: int, out: FighterFeatures) -> None:
    fighter = now.fighters[seat]
    out.hp = scaled(fighter.hp, _TIME_MODE_HP if rules.time_mode else rules.hp[seat])
    out.energy = scaled(fighter.energy, MAX_ENERGY)
    out.x = scaled(forward * (2 * centre(fighter.body) - STAGE_WIDTH), STAGE_WIDTH)
    out.height = scaled(FLOOR - fighter.body.bottom, _HEIGHT)
    out.speed_x = scaled(forward * fighter.speed_x, _SPEED)
    out.speed_y = scaled(-fighter.speed_y, _SPEED)
    out.facing = forward if fighter.facing_right else -forward
    out.control, out.hit_confirm = fighter.control, fighter.hit_confirm
    out.combo = scaled(fighter.hit_count, _COMBO)
    out.remaining = scaled(max(fighter.remaining, 0), _FRAMES)
    out.state[fighter.state] = out.action[fighter.action] = 1
    _describe_attack(rules, seat, fighter, now.fighters[1 - seat], out)
    _describe_shots(rules, now, seat, forward, out)


@inlined
def _describe_attack(
    rules: Rules, seat: int, fighter: Fighter, target: Fighter, out: FighterFeatures
) -> None:
    """Describe the attack of a fighter's action, while that is active or still to come."""
    character = rules.characters[seat]
    motion = character.motions[fighter.action]
    attack = motion.attack
    wait = attack.startup - (motion.frames - fighter.remaining)
    if not (0 < attack.kind < _KINDS and (wait > 0 or fighter.attacking)):
        out.attack_kind[AttackKind.NONE.value] = 1
        return
    box = blank(Box)
    place(box, attack.box, fighter, character.width)
    out.attack_kind[attack.kind] = 1
    out.attack_in = scaled(max(wait, 0), _FRAMES)
    out.attack_damage = scaled(attack.damage, _DAMAGE)
    out.attack_gap = scaled(max(box.left - target.body.right, target.body.left - box.right), _NEAR)


@inlined
def _describe_shots(
    rules: Rules, now: Fight, seat: int, forward: int, out: FighterFeatures
) -> None:
    """Describe a fighter's oldest projectiles that have not yet passed their target."""
    target, found = now.fighters[1 - seat].body, 0
    for index in range(now.projectile_count):
        projectile = now.projectiles[index]
        box = projectile.box
        passed = box.left > target.right if projectile.speed_x > 0 else box.right < target.left
        if projectile.owner == seat and found < _SHOTS and not (passed and projectile.speed_x):
            shot = out.shots[found]
            attack = rules.characters[seat].motions[projectile.action].attack
            shot.flying = 1
            shot.dx = scaled(forward * (centre(box) - centre(target)), 2 * _NEAR)
            shot.dy = scaled(target.bottom - box.bottom, _HEIGHT)
            shot.speed_x = scaled(forward * projectile.speed_x, _SPEED)
            shot.damage = scaled(attack.damage, _DAMAGE)
            found += 1


@inlined
def scaled(value: int, unit: int) -> float:
    """Return `value / unit`, clamped to the range from -1 to 1."""
    return min(max(value, -unit), unit) * (1 / unit)


_observe = deferred(_checked_observation, Rules, View, Observation)
