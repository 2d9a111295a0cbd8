"""A sequence as a combo, in which every attack hits before the opponent can act again.

The genes say what to do, and simulation finds when. It tries a gene's keys on one frame after
another, so a gesture may begin during the previous action and end as soon as the game accepts it.
"""

from sparring.core.intrinsics import assign, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Int64, Record, record
from sparring.fightingice import (
    RAW,
    Action,
    AttackKind,
    Fight,
    Plan,
    Rules,
    State,
    copy_fight,
    keys_after,
    may_act,
    next_key,
    round_over,
    step_as,
)

ENERGY_WORTH = 0.15
"""The HP that a point of energy counts as. Simulations are too short to show what energy buys."""
MOST_SKIPS = 2
"""The genes that may fail between two hits. Skipping lets one sequence suit several positions."""
LONGEST_WAIT = 60
MOST_KEYS = 4
"""The most frames that an action's keys take."""


@record
class Link(Record):
    """The keys that play one gene of a combo."""

    held: int
    """The keys to hold until frame `start`, which keep up a dash or a walk."""
    start: int
    keys: Int64
    """The gene's own keys, as a Pad's queue. They follow frame `start`."""
    end: int
    """The frame on which the attack hits, or the movement begins."""


@inlined
def reply_after(link: Link, frame: int) -> int:
    """Return a link's raw keys for the frame after this one."""
    if frame < link.start:
        return RAW + link.held
    return RAW | link.keys >> 8 * min(frame - link.start, MOST_KEYS) & 0xFF


@inlined
def is_opening(rules: Rules, fight: Fight, seat: int) -> bool:
    """Whether a seat's opponent can be hit, and can neither act nor guard."""
    opponent = fight.fighters[1 - seat]
    guarding = Action.STAND_GUARD_RECOV <= opponent.action <= Action.AIR_GUARD_RECOV
    safe = guarding or opponent.state == State.DOWN
    return not (safe or may_act(rules.characters[1 - seat], opponent) or round_over(rules, fight))


@compiled
def combo_value(
    rules: Rules, opening: Fight, seat: int, genes: Plan, first: int, first_link: Link
) -> float:
    """Return the HP and energy that the genes from place `first` are certain to gain.

    The gene at `first` cannot be skipped. If the value is positive, `first_link` plays that gene.
    """
    fight, link = uninitialised(Fight), uninitialised(Link)
    copy_fight(fight, opening)
    value, skips = 0.0, 0
    for place in range(first, genes.length):
        action = genes.actions[place]
        if not _play_gene(rules, fight, seat, action, link):
            skips += 1
            if place == first or skips > MOST_SKIPS:
                break
            continue
        if place == first:
            assign(first_link, link)
        if rules.characters[seat].motions[action].attack.kind != AttackKind.NONE:
            value, skips = max(value, _advantage(fight, seat) - _advantage(opening, seat)), 0
    return value


@inlined
def _advantage(fight: Fight, seat: int) -> float:
    me, opponent = fight.fighters[seat], fight.fighters[1 - seat]
    return me.hp - opponent.hp + ENERGY_WORTH * (me.energy - opponent.energy)


@inlined
def _play_gene(rules: Rules, fight: Fight, seat: int, action: int, link: Link) -> bool:
    """Play a gene from the first frame on which it succeeds. If there is none, `fight` stays."""
    motions = rules.characters[seat].motions
    if fight.fighters[seat].energy < -motions[action].attack.start_energy:
        return False
    waiting, trial = uninitialised(Fight), uninitialised(Fight)
    copy_fight(waiting, fight)
    me = waiting.fighters[seat]
    link.held = me.pad.held if me.control else 0
    for _ in range(LONGEST_WAIT):
        if not is_opening(rules, waiting, seat):
            break
        cancels = motions[me.action].cancel_level >= motions[action].level
        if me.control or cancels or me.remaining < MOST_KEYS:
            copy_fight(trial, waiting)
            link.keys = trial.fighters[seat].pad.queue = keys_after(me.pad, action, me.facing_right)
            if _succeeds(rules, trial, seat, action):
                link.start, link.end = waiting.frame, trial.frame
                copy_fight(fight, trial)
                return True
        step_as(rules, waiting, seat, link.held, 0)
    return False


@inlined
def _succeeds(rules: Rules, fight: Fight, seat: int, action: int) -> bool:
    """Send the queued keys. A movement succeeds if it starts, and an attack if it also hits."""
    me, opponent = fight.fighters[seat], fight.fighters[1 - seat]
    motion = rules.characters[seat].motions[action]
    while me.pad.queue:
        if not is_opening(rules, fight, seat):
            return False
        step_as(rules, fight, seat, next_key(me.pad), 0)
    if motion.attack.kind == AttackKind.NONE:
        return me.action == action
    if me.action != action or me.remaining != motion.frames - 1:
        return False
    hp = opponent.hp
    for _ in range(motion.attack.startup + motion.attack.active):
        if not is_opening(rules, fight, seat):
            break
        step_as(rules, fight, seat, 0, 0)
        if opponent.hp < hp:
            return True
    return False
