"""Plays recordings on the simulator, and lists each attack that was ordered or that connected."""

from collections.abc import Iterable
from enum import IntEnum
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.core import Appearance, InputError
from sparring.core.intrinsics import uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Byte, Record, record
from sparring.fightingice import (
    MAX_ENERGY,
    STAGE_WIDTH,
    Action,
    AttackKind,
    Fight,
    Fighter,
    Rules,
    State,
    centre,
    copy_fight,
    distance_in,
    may_act,
    overlap,
    step,
)
from sparring.fightingice.characters.terms import rules_of
from sparring.fightingice.positions import first_state
from sparring.fightingice.replays.recording import RecordedRound, Recording
from sparring.fightingice.rules.commands import press, wanted_action
from sparring.fightingice.rules.hits import resolve_attacks
from sparring.fightingice.rules.motions import can_start, start
from sparring.fightingice.rules.step import final_hp

CORNER = 120
"""A fighter is cornered if the middle of its body is this near the wall behind it."""
REPEAT_FRAMES = 5
"""Presses for one action that follow each other this closely are one order."""


class Fate(IntEnum):
    """What became of an order."""

    NO_CONTROL = 0
    NO_ENERGY = 1
    STARTED = 2


@record
class Order(Record):
    """The keys of an attack."""

    round: int
    """The round's index among all that were scanned."""
    frame: int
    last_frame: int
    """The frame of its last press."""
    distance: int
    length: int
    """The frames that the action takes."""
    mine: bool
    action: Byte
    fate: Byte


@record
class Contact(Record):
    """An attack that hit or was guarded. Of two by one fighter on one frame, the older stands."""

    round: int
    frame: int
    launched: int
    """The frame on which the attack went live."""
    damage: int
    distance: int
    mine: bool
    """Whether the analysed bot was the attacker."""
    action: Byte
    kind: Byte
    projectile: bool
    guarded: bool
    from_air: bool
    attacker_cornered: bool
    victim_cornered: bool
    victim_action: Byte
    victim_in_air: bool
    victim_in_startup: bool


@record
class RoundTotals(Record):
    """Sums over one round. Pairs are the analysed bot's, and then its opponent's."""

    index: int
    game: int
    number: int
    watchable: bool
    frames: int
    orders: int
    contacts: int
    cornered: Annotated[list[int], 2]
    airborne: Annotated[list[int], 2]
    """The frames spent cornered, and in the air."""
    energy_spent: int
    energy_over_cap: int
    energy_left: int
    damage_per_energy: float
    """The best that the bot's character can get for its energy."""
    latest: Annotated[list[int], 2]
    """By seat, the index of its last order, or -1."""


class Scan(NamedTuple):
    """Arrays of RoundTotals, Orders and Contacts, each in the order of play."""

    rounds: NDArray[np.void]
    orders: NDArray[np.void]
    contacts: NDArray[np.void]


def scan_games(games: Iterable[tuple[Appearance, Recording]]) -> Scan | None:
    """Scan every round of some games. None if they have no rounds."""
    rounds, orders, contacts = bytearray(), bytearray(), bytearray()
    rates: dict[object, float] = {}
    for game, recording in games:
        terms, rules = recording.terms, rules_of(recording.terms)
        if (tables := terms.tables[game.seat]) not in rates:
            rates[tables] = _best_damage_per_energy(rules, game.seat)
        for number, recorded in enumerate(recording.rounds, 1):
            totals = RoundTotals(
                index=len(rounds) // RoundTotals.dtype.itemsize,
                game=game.number,
                number=number,
                watchable=game.watchable,
                damage_per_energy=rates[tables],
                latest=(-1, -1),
            )
            fight, keys = first_state(rules, terms.position), np.array(recorded.keys, np.uint8)
            ordered, connected = (np.empty(2 * len(keys), it.dtype) for it in (Order, Contact))
            _scan_round(rules, fight, keys, game.seat, totals, ordered, connected)
            _check_ending(fight, recorded, totals)
            rounds += bytes(totals)
            orders += ordered[: totals.orders].tobytes()
            contacts += connected[: totals.contacts].tobytes()
    parts = zip((rounds, orders, contacts), (RoundTotals, Order, Contact), strict=True)
    return Scan(*(np.frombuffer(data, kind.dtype) for data, kind in parts)) if rounds else None


def _best_damage_per_energy(rules: Rules, seat: int) -> float:
    attacks = [motion.attack for motion in rules.characters[seat].motions]
    # Each must do better than a free attack, or a cheap one would look like a bargain.
    free = max(it.damage for it in attacks if it.start_energy >= 0)
    paid = [it for it in attacks if it.start_energy < 0 and it.damage > free]
    return max((it.damage / -it.start_energy for it in paid), default=0)


def _check_ending(fight: Fight, recorded: RecordedRound, totals: RoundTotals) -> None:
    if [it.hp for it in fight.fighters] != recorded.moments[-1]["hp"].tolist():
        raise InputError(
            f"Round {totals.number} of game {totals.game} goes another way on the simulator, so it"
            " cannot be analysed. sparring replay verify says where."
        )


@compiled
def _scan_round(
    rules: Rules, fight: Fight, keys: Any, me: int, totals: RoundTotals, orders: Any, contacts: Any
) -> None:
    """Play a round. A step hides what happens within it, so its first two parts run on copies."""
    keyed, struck = uninitialised(Fight), uninitialised(Fight)
    for frame in range(fight.frame + 1, len(keys)):
        copy_fight(keyed, fight)
        keyed.frame = frame
        step(rules, fight, int(keys[frame, 0]), int(keys[frame, 1]))
        for seat in range(2):
            _read_order(rules, keyed, seat, int(keys[frame, seat]), seat == me, totals, orders)
            totals.cornered[seat ^ me] += _is_cornered(fight, seat)
            totals.airborne[seat ^ me] += fight.fighters[seat].state == State.AIR
        if max(fight.fighters[0].last_hit_frame, fight.fighters[1].last_hit_frame) == frame:
            copy_fight(struck, keyed)
            resolve_attacks(rules, struck)
            totals.energy_over_cap += max(struck.fighters[me].energy - MAX_ENERGY, 0)
            for seat in range(2):
                contact = contacts[totals.contacts]
                contact.round, contact.mine = totals.index, seat == me
                totals.contacts += _describe(rules, keyed, struck, seat, contact)
        totals.frames += 1
    totals.energy_left = fight.fighters[me].energy


@compiled
def _read_order(
    rules: Rules, fight: Fight, seat: int, key: int, mine: bool, totals: RoundTotals, orders: Any
) -> None:
    """Apply a fighter's keys as a step does, and list the attack that they ask for, if any."""
    character, fighter = rules.characters[seat], fight.fighters[seat]
    pressed, before, energy = press(fighter.pad, key), fighter.action, fighter.energy
    action = wanted_action(fighter.pad, pressed, fighter.facing_right, fighter.state == State.AIR)
    fate, free = Fate.NO_CONTROL.value, may_act(character, fighter)
    if free and can_start(character, fighter, action):
        start(character, fighter, action)
        fate = Fate.STARTED.value if action != before else fate
        totals.energy_spent += max(energy - fighter.energy, 0) * mine
    elif fighter.control:
        fate = Fate.NO_ENERGY.value
    if action < Action.THROW_A:
        return
    order = orders[max(totals.latest[seat], 0)]
    is_new = totals.latest[seat] < 0 or not _continues(order, action, fate, fight.frame)
    if is_new:
        order, totals.latest[seat] = orders[totals.orders], totals.orders
        totals.orders += 1
    if is_new or fate > order.fate:
        order.round, order.frame, order.mine = totals.index, fight.frame, mine
        order.action, order.fate, order.distance = action, fate, distance_in(fight)
        order.length = character.motions[action].frames
    order.last_frame = fight.frame


@inlined
def _continues(order: Order, action: int, fate: int, frame: int) -> bool:
    """Whether a press only repeats an order, as those of a bot that answers on every frame do."""
    if order.action != action or frame - order.last_frame > REPEAT_FRAMES:
        return False
    return min(fate, order.fate) == Fate.NO_CONTROL or max(fate, order.fate) == Fate.NO_ENERGY


@compiled
def _describe(rules: Rules, keyed: Fight, struck: Fight, seat: int, contact: Contact) -> bool:
    """Fill a contact in from the states before and after the hits. False if the seat made none."""
    attacker, victim = keyed.fighters[seat], keyed.fighters[1 - seat]
    after = struck.fighters[1 - seat]
    if struck.fighters[seat].last_hit_frame != keyed.frame or not keyed.frame:
        return False
    action, age, contact.projectile = attacker.attack_action, attacker.attack_age, False
    for index in range(keyed.projectile_count - 1, -1, -1):
        shot = keyed.projectiles[index]
        if shot.owner == seat and overlap(shot.box, victim.body):
            action, age, contact.projectile = shot.action, shot.age, True
    contact.frame, contact.launched, contact.action = keyed.frame, keyed.frame - age - 1, action
    contact.kind = rules.characters[seat].motions[action].attack.kind
    contact.damage = final_hp(rules, victim) - final_hp(rules, after)
    contact.guarded = Action.STAND_GUARD_RECOV <= after.action <= Action.AIR_GUARD_RECOV
    contact.distance, contact.from_air = distance_in(keyed), attacker.state == State.AIR
    contact.attacker_cornered = _is_cornered(keyed, seat)
    contact.victim_cornered = _is_cornered(keyed, 1 - seat)
    contact.victim_action, contact.victim_in_air = victim.action, victim.state == State.AIR
    contact.victim_in_startup = _is_in_startup(rules, victim, 1 - seat)
    # The rules count a throw that passes through a fighter in the air, although it does nothing.
    return contact.damage != 0 or not (contact.kind == AttackKind.THROW and contact.victim_in_air)


@inlined
def _is_cornered(fight: Fight, seat: int) -> bool:
    own, other = centre(fight.fighters[seat].body), centre(fight.fighters[1 - seat].body)
    return (own if own <= other else STAGE_WIDTH - own) <= CORNER


@inlined
def _is_in_startup(rules: Rules, fighter: Fighter, seat: int) -> bool:
    motion = rules.characters[seat].motions[fighter.action]
    return motion.frames - fighter.remaining < motion.attack.startup
