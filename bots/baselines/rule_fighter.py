"""A fighter of a few plain rules. Its ranges come from the tables, so it plays any character."""

from sparring.core.intrinsics import blank, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.rng import Rng, random_below
from sparring.fightingice import (
    NOTHING,
    Action,
    AttackKind,
    Box,
    Character,
    CompiledBot,
    Fight,
    Fighter,
    Motion,
    Rules,
    State,
    View,
    centre,
    count_legal,
    estimate_present,
    overlap,
    place,
    slide,
)

PROJECTILE_ALERT = 150
PROJECTILE_FLIGHT = 20
GUARD_MARGIN = 40
DASH_DISTANCE = 250


@compiled
def _decide(rules: Rules, view: View, rng: Rng) -> int:
    if not (view.control and view.ready):
        return NOTHING
    now = uninitialised(Fight)
    estimate_present(rules, view, now)
    me, opponent = now.fighters[view.seat], now.fighters[1 - view.seat]

    # 1. Hit, if anything would.
    attack = _best_attack(rules.characters[view.seat], me, opponent, rng)
    if attack != NOTHING:
        return attack
    # 2. Guard against what is coming.
    threat = _threat(rules, now, view.seat)
    if me.state == State.AIR:
        return Action.AIR_GUARD if threat else NOTHING
    if threat:
        return Action.CROUCH_GUARD if threat == AttackKind.LOW else Action.STAND_GUARD
    # 3. Close in.
    far = abs(centre(me.body) - centre(opponent.body)) > DASH_DISTANCE
    return Action.DASH if far else Action.FORWARD_WALK


@inlined
def _best_attack(character: Character, me: Fighter, opponent: Fighter, rng: Rng) -> int:
    """Of the attacks that would reach, return the one with the most damage for its duration."""
    best, best_worth = NOTHING, 0.0
    if opponent.state == State.DOWN:
        return best
    actions = character.repertoires[int(me.state == State.AIR)].actions
    for index in range(count_legal(character, me)):
        motion = character.motions[actions[index]]
        if motion.attack.damage > 0 and _would_reach(character, motion, me, opponent):
            # A little noise, or an opponent could repeat one answer for ever.
            delay = 3 * motion.attack.startup + motion.frames + random_below(rng, 16)
            worth = motion.attack.damage / max(delay, 1)
            if worth > best_worth:
                best, best_worth = actions[index], worth
    return best


@inlined
def _would_reach(character: Character, motion: Motion, me: Fighter, opponent: Fighter) -> bool:
    """Whether the attack's box would touch the opponent's body, if that keeps its course."""
    attack = motion.attack
    if attack.kind == AttackKind.THROW and opponent.state == State.AIR:
        return False
    box = blank(Box)
    place(box, attack.box, me, character.width)
    flight = attack.speed_x * PROJECTILE_FLIGHT
    box.right += flight if me.facing_right else 0
    box.left -= 0 if me.facing_right else flight
    if opponent.state == State.AIR:
        slide(box, -opponent.speed_x * attack.startup, -opponent.speed_y * attack.startup)
    return overlap(box, opponent.body)


@inlined
def _threat(rules: Rules, now: Fight, seat: int) -> int:
    """The kind of the attack that is about to land, or 0."""
    me, opponent = now.fighters[seat], now.fighters[1 - seat]
    theirs = rules.characters[1 - seat]
    for index in range(now.projectile_count):
        projectile = now.projectiles[index]
        gap = centre(me.body) - centre(projectile.box)
        incoming = projectile.owner != seat and gap * projectile.speed_x > 0
        if incoming and abs(gap) < PROJECTILE_ALERT:
            return theirs.motions[projectile.action].attack.kind
    motion = theirs.motions[opponent.action]
    if motion.frames - opponent.remaining > motion.attack.startup + motion.attack.active:
        return 0
    box = blank(Box)
    place(box, motion.attack.box, opponent, theirs.width)
    box.left -= GUARD_MARGIN
    box.right += GUARD_MARGIN
    return motion.attack.kind if overlap(box, me.body) else 0


class RuleFighter(CompiledBot):
    """Attacks when in reach, guards when threatened, and otherwise closes in."""

    decide = staticmethod(_decide)
    only_when_free = True

    def __init__(self) -> None:
        self.memory = Rng(self.rng.getrandbits(64))
