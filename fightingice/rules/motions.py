"""Starting an action, and when a fighter may."""

from sparring.core.jit import inlined
from sparring.fightingice.rules.geometry import place
from sparring.fightingice.rules.state import Fighter
from sparring.fightingice.rules.tables import Character


@inlined
def start_keeping_attack(character: Character, fighter: Fighter, action: int) -> None:
    """Start an action. One that is already running keeps its remaining frames."""
    motion = character.motions[action]
    if action != fighter.action:
        fighter.action = action  # type: ignore[assignment]
        fighter.remaining = motion.frames
        fighter.hit_confirm = False
        fighter.energy += motion.attack.start_energy
        place(fighter.body, motion.body, fighter, character.width)
    fighter.state = motion.state
    fighter.control = motion.control
    if motion.speed_x != 0:
        fighter.speed_x = motion.speed_x if fighter.facing_right else -motion.speed_x
    fighter.speed_y += motion.speed_y


@inlined
def start(character: Character, fighter: Fighter, action: int) -> None:
    """Start an action. A new one drops the fighter's live attack."""
    fighter.attacking &= action == fighter.action
    start_keeping_attack(character, fighter, action)


@inlined
def may_act(character: Character, fighter: Fighter) -> bool:
    """Whether a fighter's keys can start anything now: it has control, or may cancel."""
    if not fighter.hit_confirm:
        return fighter.control
    current = character.motions[fighter.action]
    late_enough = current.cancel_frame <= current.frames - fighter.remaining
    return fighter.control | (late_enough & (current.cancel_level >= character.lowest_level))


@inlined
def can_start(character: Character, fighter: Fighter, action: int) -> bool:
    """Whether a fighter that `may_act` can pay for this action, and if need be cancel into it."""
    wanted = character.motions[action]
    allowed = fighter.control | (character.motions[fighter.action].cancel_level >= wanted.level)
    return allowed & (fighter.energy >= -wanted.attack.start_energy)
