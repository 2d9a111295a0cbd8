"""Flat Monte Carlo search for a close and lively fight, in place of a win."""

from typing import Annotated, Any

from msgspec import Meta

from sparring.bots.common.opponent_habits import (
    Habits,
    guess_present,
    habits_of,
    new_habits,
    observe,
)
from sparring.core.intrinsics import blank, clock_ns, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Record, record
from sparring.core.rng import Rng, random_below
from sparring.fightingice import (
    NOTHING,
    ROUND_FRAMES,
    CompiledBot,
    Fight,
    Fighter,
    Plan,
    Rules,
    State,
    View,
    add_to_plan,
    copy_fight,
    count_legal,
    distance_in,
    estimate_present,
    may_act,
    rollout,
    round_over,
)

HORIZON = 70
GUESSED_ACTIONS = 8
FIGHTING_RANGE = 80
# A position is penalised by the square of the gap in HP, divided by this.
TOLERATED_GAP = 20
WHEN_BEHIND, AT_THE_END = 2, 3
HP_FOR_ENERGY = 0.15
TRADED_HP = 0.6
PIXEL_OUT_OF_RANGE = 0.02
# Trading hits is rewarded until each side is on course to lose this much HP in a round.
PACE = 330
# It stays a little ahead until late: a lead is easy to give away, and a deficit may be for good.
MAX_CUSHION, CUSHION_SHARE = 45, 4


@record
class EntertainerMemory(Record):
    """The bot's options, and the habits that it has observed."""

    margin: int
    samples: int
    rng: Rng
    my_habits: Habits
    their_habits: Habits
    scores: Annotated[list[float], 32]
    """The total score of each legal action over the samples so far."""


@compiled
def _decide(rules: Rules, view: View, memory: EntertainerMemory) -> int:
    observe(memory.my_habits, view.me, memory.rng)
    observe(memory.their_habits, view.opponent, memory.rng)
    if not view.ready:
        return NOTHING
    now = uninitialised(Fight)
    estimate_present(rules, view, now)
    character, me = rules.characters[view.seat], now.fighters[view.seat]
    if not (view.control or (me.hit_confirm and may_act(character, me))):
        return NOTHING
    actions = character.repertoires[int(me.state == State.AIR)].actions
    scores: Any = memory.scores[: count_legal(character, me)]
    scores.fill(0)
    for _ in range(memory.samples):
        # Every action meets the same guess.
        guess_present(rules, view, memory.their_habits, now, memory.rng)
        mine, theirs = blank(Plan), blank(Plan)
        _guess_plan(memory.my_habits, me, mine, memory.rng)
        _guess_plan(memory.their_habits, now.fighters[1 - view.seat], theirs, memory.rng)
        for index in range(len(scores)):
            mine.actions[0] = actions[index]
            scores[index] += _try(rules, now, view.seat, mine, theirs, memory)
        if view.deadline_ns and clock_ns() >= view.deadline_ns:
            break
    return actions[int(scores.argmax())]


@inlined
def _guess_plan(habits: Habits, fighter: Fighter, plan: Plan, rng: Rng) -> None:
    bag = habits_of(habits, fighter)
    for _ in range(GUESSED_ACTIONS):
        add_to_plan(plan, bag.actions[random_below(rng, bag.count)])


@inlined
def _try(
    rules: Rules, now: Fight, seat: int, mine: Plan, theirs: Plan, memory: EntertainerMemory
) -> float:
    """Play both plans out, and score how close and lively the fight then is."""
    later = uninitialised(Fight)
    copy_fight(later, now)
    rollout(rules, later, seat, mine, theirs, HORIZON, memory.rng)

    saved = HP_FOR_ENERGY * (_energy_lead(later, seat) - _energy_lead(now, seat))
    lead: int = later.fighters[seat].hp - later.fighters[1 - seat].hp
    gap = lead + saved + memory.margin - _cushion(rules, later, seat)
    weight = (WHEN_BEHIND if gap < 0 else 1) * (AT_THE_END if round_over(rules, later) else 1)
    unevenness = weight * gap * gap / TOLERATED_GAP
    lost = _hp_lost(rules, now)
    traded = _hp_lost(rules, later) - lost if lost * ROUND_FRAMES < 2 * PACE * now.frame else 0
    out_of_range = max(distance_in(later) - FIGHTING_RANGE, 0)
    return TRADED_HP * traded - PIXEL_OUT_OF_RANGE * out_of_range - unevenness


@inlined
def _cushion(rules: Rules, fight: Fight, seat: int) -> int:
    """The lead to hold for now. It shrinks to nothing as time or the opponent's HP runs out."""
    room = (ROUND_FRAMES - fight.frame) // CUSHION_SHARE
    if not rules.time_mode:
        room = min(room, max(fight.fighters[1 - seat].hp, 0))
    return min(room // CUSHION_SHARE, MAX_CUSHION)


@inlined
def _energy_lead(fight: Fight, seat: int) -> int:
    return fight.fighters[seat].energy - fight.fighters[1 - seat].energy


@inlined
def _hp_lost(rules: Rules, fight: Fight) -> int:
    return rules.hp[0] + rules.hp[1] - fight.fighters[0].hp - fight.fighters[1].hp


class FightingEntertainer(CompiledBot):
    """Keeps trading blows, and steers toward an even finish."""

    decide = staticmethod(_decide)

    def __init__(
        self,
        margin: Annotated[int, Meta(ge=-1000, le=1000)] = 0,
        samples: Annotated[int, Meta(ge=1, le=10_000)] = 16,
    ) -> None:
        """`margin` is the HP by which the opponent should end ahead."""
        self.memory = EntertainerMemory(
            margin, samples, Rng(self.rng.getrandbits(64)), new_habits(), new_habits()
        )
