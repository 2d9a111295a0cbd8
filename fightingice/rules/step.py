"""A round, frame by frame. Matches, search and training all run on these functions."""

from sparring.core.intrinsics import assign, blank
from sparring.core.jit import compiled, inlined
from sparring.fightingice.rules.actions import Action, State
from sparring.fightingice.rules.commands import press, wanted_action
from sparring.fightingice.rules.geometry import place
from sparring.fightingice.rules.hits import resolve_attacks
from sparring.fightingice.rules.motions import can_start, may_act, start
from sparring.fightingice.rules.movement import move, separate
from sparring.fightingice.rules.state import Fight, Fighter
from sparring.fightingice.rules.tables import ROUND_FRAMES, Character, Rules

START_X = (100, 460)
START_Y = 335


@compiled
def start_round(rules: Rules, fight: Fight) -> None:
    """Reset a state to the start of a round, before frame 0."""
    assign(fight, blank(Fight))
    fight.frame = -1
    for seat in range(2):
        character, fighter = rules.characters[seat], fight.fighters[seat]
        fighter.hp = rules.hp[seat]
        fighter.x = START_X[seat] + character.start_offsets[seat]
        fighter.y = START_Y
        fighter.remaining = 1
        fighter.facing_right = seat == 0
        place(fighter.body, character.motions[Action.NEUTRAL.value].body, fighter, character.width)


@compiled
def step(rules: Rules, fight: Fight, first_key: int, second_key: int) -> None:
    """Play one frame with these keys."""
    fight.frame += 1
    _read_keys(rules.characters[0], fight.fighters[0], first_key)
    _read_keys(rules.characters[1], fight.fighters[1], second_key)
    resolve_attacks(rules, fight)
    move(rules, fight, 0)
    move(rules, fight, 1)
    separate(fight.fighters[0], fight.fighters[1])


@inlined
def step_as(rules: Rules, fight: Fight, seat: int, mine: int, theirs: int) -> None:
    """`step`, with the keys of one seat and then the other's."""
    step(rules, fight, theirs if seat else mine, mine if seat else theirs)


@inlined
def round_over(rules: Rules, fight: Fight) -> bool:
    """Whether the frame played last ended the round."""
    knocked_out = min(fight.fighters[0].hp, fight.fighters[1].hp) <= 0
    return (fight.frame >= ROUND_FRAMES - 1) | (knocked_out & (not rules.time_mode))


@inlined
def final_hp(rules: Rules, fighter: Fighter) -> int:
    """A fighter's HP as a round's result gives it. Only in time mode can that be below 0."""
    return fighter.hp if rules.time_mode else max(fighter.hp, 0)


@inlined
def lead(fight: Fight, seat: int) -> int:
    """How much more HP a seat has than the other."""
    return fight.fighters[seat].hp - fight.fighters[1 - seat].hp


@inlined
def _read_keys(character: Character, fighter: Fighter, key: int) -> None:
    """Step 1 of a frame. Most of the time a fighter cannot act, and its keys need no reading."""
    pressed = press(fighter.pad, key)
    if may_act(character, fighter):
        in_air = fighter.state == State.AIR
        action = wanted_action(fighter.pad, pressed, fighter.facing_right, in_air)
        if can_start(character, fighter, action):
            start(character, fighter, action)
