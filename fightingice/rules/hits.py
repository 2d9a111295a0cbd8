"""Attacks: how they connect, what they do, and how they age."""

from sparring.core.intrinsics import assign
from sparring.core.jit import compiled, inlined
from sparring.fightingice.rules.actions import Action, AttackKind, State
from sparring.fightingice.rules.geometry import centre, half, overlap, place, slide
from sparring.fightingice.rules.motions import start_keeping_attack
from sparring.fightingice.rules.state import Fight, Fighter
from sparring.fightingice.rules.tables import Attack, Box, Character, Rules

COMBO_FRAMES = 30
COMBO_BONUS = 20
FIRST_BONUS_HIT = 4
LEFT_CORNER, RIGHT_CORNER = -180, 720
NOT_GUARDED = Action.NEUTRAL.value


@inlined
def resolve_attacks(rules: Rules, fight: Fight) -> None:
    """Steps 2 and 3 of a frame: hits, and then attacks age."""
    first, second = fight.fighters[0], fight.fighters[1]
    if fight.projectile_count:
        _fly_projectiles(rules, fight)
    first_connects = _live_attack_connects(rules, fight, 0)
    second_connects = _live_attack_connects(rules, fight, 1)
    _after_hits(rules, fight, rules.characters[0], first, first_connects)
    _after_hits(rules, fight, rules.characters[1], second, second_connects)


@compiled
def _fly_projectiles(rules: Rules, fight: Fight) -> None:
    """Each projectile hits, or else moves and ages. They do not interact, so one pass is enough."""
    kept = 0
    for index in range(fight.projectile_count):
        projectile = fight.projectiles[index]
        owner = projectile.owner
        attack = rules.characters[owner].motions[projectile.action].attack
        if _connects(projectile.box, fight.fighters[1 - owner]):
            _resolve(rules, fight, owner, attack, True)
            continue
        slide(projectile.box, projectile.speed_x, attack.speed_y)
        projectile.age += 1
        if projectile.age <= attack.active:
            assign(fight.projectiles[kept], projectile)
            kept += 1
    fight.projectile_count = kept


@inlined
def _live_attack_connects(rules: Rules, fight: Fight, seat: int) -> bool:
    attacker = fight.fighters[seat]
    if not (attacker.attacking and _connects(attacker.attack_box, fight.fighters[1 - seat])):
        return False
    attack = rules.characters[seat].motions[attacker.attack_action].attack
    _resolve(rules, fight, seat, attack, False)
    return True


@inlined
def _connects(box: Box, victim: Fighter) -> bool:
    return overlap(box, victim.body) & (victim.state != State.DOWN)


@inlined
def _after_hits(
    rules: Rules, fight: Fight, character: Character, fighter: Fighter, connected: bool
) -> None:
    if connected:
        fighter.hit_confirm = True
        fighter.attacking = False
    if fighter.hit_count:
        spent = rules.version_7_1 and (fighter.state == State.DOWN or fighter.remaining <= 0)
        if spent or fight.frame - fighter.last_hit_frame > COMBO_FRAMES:
            fighter.hit_count = 0
    if fighter.attacking:
        attack = character.motions[fighter.attack_action].attack
        place(fighter.attack_box, attack.box, fighter, character.width)
        fighter.attack_age += 1
        fighter.attacking = fighter.attack_age <= attack.active


@compiled
def _resolve(rules: Rules, fight: Fight, seat: int, attack: Attack, is_projectile: bool) -> None:
    attacker, victim = fight.fighters[seat], fight.fighters[1 - seat]
    victims_character = rules.characters[1 - seat]
    direction = 1 if centre(attacker.body) <= centre(victim.body) else -1
    attacker.hit_count += 1
    attacker.last_hit_frame = fight.frame
    bonus = COMBO_BONUS // attacker.hit_count if attacker.hit_count >= FIRST_BONUS_HIT else 0

    recovery = _guard_recovery(victim.action, attack.kind)
    if recovery != NOT_GUARDED:
        start_keeping_attack(victims_character, victim, recovery)
        victim.hp -= attack.guard_damage + bonus
        victim.energy += attack.victim_energy
        victim.speed_x = half(direction * attack.impact_x)
        victim.remaining = attack.guard_frames
        attacker.energy += attack.guard_energy
        return
    if attack.kind == AttackKind.THROW:
        if victim.state == State.AIR:
            return
        start_keeping_attack(victims_character, victim, Action.THROW_SUFFER.value)
        if attacker.action != Action.THROW_SUFFER:
            start_keeping_attack(rules.characters[seat], attacker, Action.THROW_HIT.value)
    else:
        victim.speed_x, victim.speed_y = direction * attack.impact_x, attack.impact_y
        cornered = victim.x <= LEFT_CORNER or (victim.x >= RIGHT_CORNER and not is_projectile)
        if rules.version_7_1 and cornered:
            victim.speed_x, attacker.speed_x = 0, -direction * attack.impact_x
        _start_hit_stun(victims_character, victim, attack.knocks_down)
    victim.hp -= attack.damage + bonus
    victim.energy += attack.victim_energy
    attacker.energy += attack.hit_energy


@inlined
def _guard_recovery(action: int, kind: int) -> int:
    """What a victim in this action starts if it guards this kind of attack."""
    if Action.STAND_GUARD_RECOV <= action <= Action.AIR_GUARD_RECOV:
        return action
    guards_high = action == Action.STAND_GUARD or action == Action.AIR_GUARD
    if guards_high and (kind == AttackKind.HIGH or kind == AttackKind.OVERHEAD):
        return Action.STAND_GUARD_RECOV.value
    if action == Action.CROUCH_GUARD and (kind == AttackKind.HIGH or kind == AttackKind.LOW):
        return Action.CROUCH_GUARD_RECOV.value
    return NOT_GUARDED


@inlined
def _start_hit_stun(character: Character, victim: Fighter, knocked_down: bool) -> None:
    if knocked_down:
        action = Action.CHANGE_DOWN
    elif victim.state == State.STAND:
        action = Action.STAND_RECOV
    else:
        action = Action.CROUCH_RECOV if victim.state == State.CROUCH else Action.AIR_RECOV
    start_keeping_attack(character, victim, action.value)
    if knocked_down:
        victim.remaining = character.motions[action.value].frames
