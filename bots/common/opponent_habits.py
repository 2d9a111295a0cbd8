"""What a fighter tends to do, and so what the opponent may have done within the delay."""

from typing import Annotated

import numpy as np

from sparring.bots.common.tree_search import AIR_CHOICES, GROUND_CHOICES, Choices
from sparring.core.intrinsics import assign
from sparring.core.jit import compiled, inlined
from sparring.core.records import Record, record
from sparring.core.rng import Rng, random_below
from sparring.fightingice import (
    DELAY,
    Action,
    Fight,
    Fighter,
    Rules,
    State,
    View,
    copy_fight,
    keys_after,
    next_key,
    step_as,
)

GUESSES = 3
_IS_CHOICE = np.isin(np.arange(len(Action)), [*GROUND_CHOICES, *AIR_CHOICES])
_IN_AIR = np.isin(np.arange(len(Action)), AIR_CHOICES).astype(np.uint8)


@record
class Habits(Record):
    """Samples of a fighter's recent actions. Each action seen replaces a random one in its bag."""

    bags: Annotated[list[Choices], 2]
    """One bag for the ground, and one for the air."""
    action: int
    remaining: int
    """`action` and `remaining` are the fighter's on the last frame observed."""


def new_habits() -> Habits:
    """Return habits in which every action is equally likely."""
    return Habits(tuple(Choices(tuple(bag), len(bag)) for bag in (GROUND_CHOICES, AIR_CHOICES)))


@inlined
def observe(habits: Habits, fighter: Fighter, rng: Rng) -> None:
    """Note an action that a fighter has just started. Call it on every frame."""
    action, remaining = fighter.action, fighter.remaining
    if _IS_CHOICE[action] and (action != habits.action or remaining > habits.remaining):
        bag = habits.bags[_IN_AIR[action]]
        bag.actions[random_below(rng, bag.count)] = action
    habits.action, habits.remaining = action, remaining


@inlined
def habits_of(habits: Habits, fighter: Fighter) -> Choices:
    """Return the bag for a fighter on the ground or in the air."""
    return habits.bags[int(fighter.state == State.AIR)]


@compiled
def guess_present(rules: Rules, view: View, habits: Habits, fight: Fight, rng: Rng) -> None:
    """Guess the present: play the delayed frame on with this seat's keys and the other's habits.

    Whether this fighter has control is known, so a guess that contradicts it is sampled again.
    """
    me, opponent = fight.fighters[view.seat], fight.fighters[1 - view.seat]
    for _ in range(GUESSES):
        copy_fight(fight, view.fight)
        for age in range(DELAY):
            if opponent.control and not opponent.pad.queue:
                bag = habits_of(habits, opponent)
                action = bag.actions[random_below(rng, bag.count)]
                opponent.pad.queue = keys_after(opponent.pad, action, opponent.facing_right)
            step_as(rules, fight, view.seat, view.keys[age], next_key(opponent.pad))
        if me.control == view.control:
            break
    assign(me.pad, view.pad)
