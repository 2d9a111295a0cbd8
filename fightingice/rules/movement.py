"""How fighters move, and how they push each other."""

from sparring.core.intrinsics import assign
from sparring.core.jit import inlined
from sparring.fightingice.rules.actions import Action, State
from sparring.fightingice.rules.geometry import centre, grounded, half, overlap, place, shift
from sparring.fightingice.rules.motions import start
from sparring.fightingice.rules.state import MAX_PROJECTILES, Fight, Fighter
from sparring.fightingice.rules.tables import FLOOR, MAX_ENERGY, STAGE_WIDTH, Character, Rules

NUDGE = 2


@inlined
def move(rules: Rules, fight: Fight, seat: int) -> None:
    """Step 4 of a frame, for one fighter."""
    character, fighter = rules.characters[seat], fight.fighters[seat]
    shift(fighter, fighter.speed_x, 0)
    if fighter.speed_y:
        shift(fighter, 0, fighter.speed_y)
    fighter.energy = min(fighter.energy, MAX_ENERGY)
    if grounded(fighter):
        fighter.speed_x -= (fighter.speed_x > 0) - (fighter.speed_x < 0)
        _land(character, fighter, rules.version_7_1)
    else:
        fighter.speed_y = 1 if fighter.body.top <= 0 else fighter.speed_y + 1
    fighter.remaining -= 1
    if fighter.remaining <= 0:
        start(character, fighter, _following_action(fighter).value)
    motion = character.motions[fighter.action]
    if fighter.remaining == motion.frames - motion.attack.startup:
        _attack(fight, seat, character, fighter)
    if fighter.control:
        _face(character, fighter, fight.fighters[1 - seat])


@inlined
def _land(character: Character, fighter: Fighter, version_7_1: bool) -> None:
    if version_7_1 and fighter.state == State.AIR:
        lands = character.motions[Action.LANDING.value].lands
        start(character, fighter, Action.LANDING.value if lands else Action.STAND.value)
    elif character.motions[fighter.action].lands:
        start(character, fighter, Action.LANDING.value)
    fighter.speed_y = 0
    if fighter.body.bottom != FLOOR:
        shift(fighter, 0, FLOOR - fighter.body.bottom)


@inlined
def _following_action(fighter: Fighter) -> Action:
    if fighter.action == Action.CHANGE_DOWN:
        return Action.DOWN
    if fighter.action == Action.DOWN:
        return Action.RISE
    if fighter.state == State.AIR or not grounded(fighter):
        return Action.AIR
    return Action.CROUCH if fighter.state == State.CROUCH else Action.STAND


@inlined
def _attack(fight: Fight, seat: int, character: Character, fighter: Fighter) -> None:
    """The row's attack goes live, even an empty one. One with speed leaves as a projectile."""
    attack = character.motions[fighter.action].attack
    fighter.attack_action = fighter.action
    fighter.attack_age = 0
    place(fighter.attack_box, attack.box, fighter, character.width)
    fighter.attacking = attack.speed_x + attack.speed_y == 0
    if fighter.attacking:
        return
    if fight.projectile_count == MAX_PROJECTILES:
        fight.overflowed = True
        return
    projectile = fight.projectiles[fight.projectile_count]
    fight.projectile_count += 1
    assign(projectile.box, fighter.attack_box)
    projectile.owner = seat
    projectile.action = fighter.action
    projectile.speed_x = attack.speed_x if fighter.facing_right else -attack.speed_x
    projectile.age = 0


@inlined
def _face(character: Character, fighter: Fighter, other: Fighter) -> None:
    if fighter.facing_right != (centre(fighter.body) < centre(other.body)):
        fighter.facing_right = not fighter.facing_right
        turn = character.width - 2 * character.pivot
        fighter.x += turn if fighter.facing_right else -turn
        place(fighter.body, character.motions[fighter.action].body, fighter, character.width)


@inlined
def separate(first: Fighter, second: Fighter) -> None:
    """Step 5 of a frame: bodies, then walls."""
    if overlap(first.body, second.body):
        _push(first, second)
        if overlap(first.body, second.body):
            gap = centre(second.body) - centre(first.body)
            first_is_left = gap > 0 or (gap == 0 and first.facing_right)
            shift(first, -NUDGE if first_is_left else NUDGE, 0)
            shift(second, NUDGE if first_is_left else -NUDGE, 0)
    _keep_on_stage(first)
    _keep_on_stage(second)


@inlined
def _push(first: Fighter, second: Fighter) -> None:
    if abs(first.speed_x) < abs(second.speed_x):
        shift(first, second.speed_x - first.speed_x, 0)
    elif abs(second.speed_x) < abs(first.speed_x):
        shift(second, first.speed_x - second.speed_x, 0)
    else:
        shift(first, second.speed_x, 0)
        shift(second, first.speed_x, 0)


@inlined
def _keep_on_stage(fighter: Fighter) -> None:
    body = fighter.body
    if body.left < 0 or body.right > STAGE_WIDTH:
        shift(fighter, -body.left if body.left < 0 else STAGE_WIDTH - body.right, 0)
        if fighter.action == Action.DOWN:
            fighter.speed_x = -half(fighter.speed_x)
