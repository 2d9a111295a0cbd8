"""A model of a fighter: what it did lately in situations like this one."""

from typing import Annotated

from sparring.core.jit import compiled, inlined
from sparring.core.records import Byte, Record, record
from sparring.core.rng import Rng, random_below
from sparring.fightingice import (
    DELAY,
    Action,
    Fight,
    Plan,
    Rules,
    State,
    View,
    add_to_plan,
    copy_fight,
    random_action,
    step,
)
from sparring.fightingice.macros import ORDERS, keys_after, next_key
from sparring.fightingice.simulation import distance_in

RANGES, RANGE_WIDTH = 4, 90
REMEMBERED = 48
GUESSED_ACTIONS = 8
RANDOM_GUESSES = 4
"""The weight of a random action among those remembered."""
_DELIBERATE = sum(1 << action for action in ORDERS - {Action.NEUTRAL, Action.STAND, Action.AIR})


@record
class Habit(Record):
    """The last actions started in one kind of situation."""

    actions: Annotated[list[Byte], REMEMBERED]
    seen: int


@record
class Habits(Record):
    """A Habit for each range, on the ground and in the air."""

    situations: Annotated[list[Habit], 2 * RANGES]
    last_situation: int
    last_action: int


@inlined
def watch(habits: Habits, fight: Fight, seat: int) -> None:
    """Learn from a frame."""
    action = fight.fighters[seat].action
    if action != habits.last_action and _DELIBERATE >> action & 1:
        habit = habits.situations[habits.last_situation]
        habit.actions[habit.seen % REMEMBERED] = action
        habit.seen += 1
    habits.last_situation, habits.last_action = _situation(fight, seat), action


@compiled
def guess_action(habits: Habits, rules: Rules, fight: Fight, seat: int, rng: Rng) -> int:
    """Something that this seat might do now."""
    habit = habits.situations[_situation(fight, seat)]
    known = min(habit.seen, REMEMBERED)
    draw = random_below(rng, known + RANDOM_GUESSES)
    if draw < known:
        return habit.actions[draw]
    return random_action(rules.characters[seat], fight.fighters[seat], rng)


@inlined
def guess_plan(habits: Habits, rules: Rules, fight: Fight, seat: int, plan: Plan, rng: Rng) -> None:
    """Fill a blank plan with guesses."""
    for _ in range(GUESSED_ACTIONS):
        add_to_plan(plan, guess_action(habits, rules, fight, seat, rng))


@inlined
def guess_present(habits: Habits, rules: Rules, view: View, fight: Fight, rng: Rng) -> None:
    """Fill `fight`: the hidden frames played with this seat's true keys, and guesses at theirs."""
    copy_fight(fight, view.fight)
    opponent = fight.fighters[1 - view.seat]
    for age in range(DELAY):
        if opponent.control and not opponent.pad.queue:
            action = guess_action(habits, rules, fight, 1 - view.seat, rng)
            opponent.pad.queue = keys_after(opponent.pad, action, opponent.facing_right)
        mine, theirs = view.keys[age], next_key(opponent.pad)
        step(rules, fight, theirs if view.seat else mine, mine if view.seat else theirs)


@inlined
def _situation(fight: Fight, seat: int) -> int:
    in_air = fight.fighters[seat].state == State.AIR
    return RANGES * in_air + min(distance_in(fight) // RANGE_WIDTH, RANGES - 1)
