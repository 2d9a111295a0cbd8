"""Playing by the policy alone, which is what training learns from."""

from typing import Annotated

from sparring.bots.champion.action_space import CHOICES, Hands, has_choice, take
from sparring.bots.champion.features import Senses, sense_view
from sparring.bots.common.perceptron import Perceptron, Scratch, draw, outputs_for, soften
from sparring.core.intrinsics import uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Float32, Record, record
from sparring.core.rng import Rng
from sparring.fightingice import Fight, Rules, View


@record
class Instinct(Record):
    """A policy in play."""

    policy: Perceptron
    style: int
    temperature: float
    rng: Rng
    hands: Hands
    senses: Senses
    odds: Annotated[list[Float32], CHOICES]
    """Both at the last choice. The likeliest has odds of 1."""


@compiled
def weigh(rules: Rules, view: View, instinct: Instinct, now: Fight) -> None:
    """Fill in the senses and odds, once `has_choice` has said that there is one."""
    sense_view(rules, view, instinct.hands, now, instinct.style, instinct.senses)
    odds = outputs_for(instinct.policy, instinct.senses, uninitialised(Scratch))
    soften(odds, instinct.hands.options.mask, instinct.temperature)
    for choice in range(CHOICES):
        instinct.odds[choice] = odds[choice]


@inlined
def react(rules: Rules, view: View, instinct: Instinct) -> int:
    """Call it on every frame. It queues the keys of a choice and returns that, or else -1."""
    now = uninitialised(Fight)
    if not has_choice(rules, view, instinct.hands, now):
        return -1
    weigh(rules, view, instinct, now)
    choice = draw(instinct.odds, instinct.rng)  # type: ignore[arg-type]
    take(rules, view, instinct.hands, now, choice)
    return choice
