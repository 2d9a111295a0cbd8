"""Playing a state forward with planned or random actions."""

from typing import Annotated

from sparring.core.jit import compiled, inlined
from sparring.core.records import Byte, Record, record
from sparring.core.rng import Rng, random_below
from sparring.fightingice.bot_api.macros import keys_after, next_key, plain_keys
from sparring.fightingice.rules.actions import State
from sparring.fightingice.rules.motions import can_start, may_act
from sparring.fightingice.rules.state import Fight, Fighter
from sparring.fightingice.rules.step import lead, round_over, step
from sparring.fightingice.rules.tables import MAX_ENERGY, Character, Rules

MAX_PLAN = 32


@record
class Plan(Record):
    """What one fighter does in a rollout. A blank one does nothing."""

    actions: Annotated[list[Byte], MAX_PLAN]
    """Each action is entered once the fighter has control, or can cancel into it."""
    length: int
    then_random: bool
    """Whether, after the actions, it draws a legal action whenever its keys run out."""


@inlined
def add_to_plan(plan: Plan, action: int) -> None:
    """Append an action, if there is room."""
    if plan.length < MAX_PLAN:
        plan.actions[plan.length] = action
        plan.length += 1


@inlined
def count_legal(character: Character, fighter: Fighter) -> int:
    """How many actions of the repertoire for its state a fighter can pay for."""
    repertoire = character.repertoires[int(fighter.state == State.AIR)]
    return repertoire.affordable[min(max(fighter.energy, 0), MAX_ENERGY)]


@inlined
def random_action(character: Character, fighter: Fighter, rng: Rng) -> int:
    """One of a fighter's legal actions, drawn uniformly."""
    repertoire = character.repertoires[int(fighter.state == State.AIR)]
    return repertoire.actions[random_below(rng, count_legal(character, fighter))]


@compiled
def rollout(
    rules: Rules, fight: Fight, seat: int, mine: Plan, theirs: Plan, frames: int, rng: Rng
) -> int:
    """Play `fight` on, to the round's end at most, and return how much `seat`'s lead in HP grew."""
    before = lead(fight, seat)
    first, second = (theirs, mine) if seat else (mine, theirs)
    first_done = second_done = 0
    for _ in range(frames):
        if round_over(rules, fight):
            break
        first_done = _follow(rules.characters[0], fight.fighters[0], first, first_done, rng)
        second_done = _follow(rules.characters[1], fight.fighters[1], second, second_done, rng)
        step(rules, fight, next_key(fight.fighters[0].pad), next_key(fight.fighters[1].pad))
    return lead(fight, seat) - before


@inlined
def _follow(character: Character, fighter: Fighter, plan: Plan, done: int, rng: Rng) -> int:
    """Queue the next action if it is time to, and return how much of the plan is then done."""
    pad = fighter.pad
    if done < plan.length:
        if may_act(character, fighter) and not pad.queue:
            action = plan.actions[done]
            if fighter.control or can_start(character, fighter, action):
                pad.queue = keys_after(pad, action, fighter.facing_right)
                return done + 1
    elif plan.then_random:
        # Drawn on every frame, since a branch on the queue would be mispredicted on most.
        action = random_action(character, fighter, rng)
        if may_act(character, fighter) & (pad.queue == 0):
            keys = keys_after(pad, action, fighter.facing_right)
        else:
            keys = plain_keys(action, fighter.facing_right)  # the first key goes unread anyway
        pad.queue |= keys * (pad.queue == 0)
    return done
