"""Acting by the policy network alone, as in training."""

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
    """A policy network, with the state that it needs to play one seat."""

    policy: Perceptron
    style: int
    temperature: float
    rng: Rng
    hands: Hands
    senses: Senses
    odds: Annotated[list[Float32], CHOICES]
    """Unnormalised action probabilities at the last decision; the largest is 1."""


@compiled
def weigh(rules: Rules, view: View, instinct: Instinct, now: Fight) -> None:
    """Fill in `actor.obs` and `actor.probs`, after `has_choice` has returned True."""
    sense_view(rules, view, instinct.hands, now, instinct.style, instinct.senses)
    odds = outputs_for(instinct.policy, instinct.senses, uninitialised(Scratch))
    soften(odds, instinct.hands.options.mask, instinct.temperature)
    for choice in range(CHOICES):
        instinct.odds[choice] = odds[choice]


@inlined
def react(rules: Rules, view: View, instinct: Instinct) -> int:
    """Sample a choice and queue its keys, or return -1 if there is none. Call it every frame."""
    now = uninitialised(Fight)
    if not has_choice(rules, view, instinct.hands, now):
        return -1
    weigh(rules, view, instinct, now)
    choice = draw(instinct.odds, instinct.rng)  # type: ignore[arg-type]
    take(rules, view, instinct.hands, now, choice)
    return choice
