"""Acting by the policy network alone, as in training."""

from typing import Annotated

from sparring.bots.champion.action_space import CHOICES, InputState, has_choice, queue_choice
from sparring.bots.champion.features import NetworkInput, encode_view
from sparring.bots.common.perceptron import (
    Perceptron,
    Scratch,
    forward,
    sample_index,
    to_probabilities,
)
from sparring.core.intrinsics import uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Float32, Record, record
from sparring.core.rng import Rng
from sparring.fightingice import Fight, Rules, View


@record
class Actor(Record):
    """A policy network, with the state that it needs to play one seat."""

    policy: Perceptron
    style: int
    temperature: float
    rng: Rng
    inputs: InputState
    obs: NetworkInput
    probs: Annotated[list[Float32], CHOICES]
    """Unnormalised action probabilities at the last decision; the largest is 1."""


@compiled
def run_policy(rules: Rules, view: View, actor: Actor, now: Fight) -> None:
    """Fill in `actor.obs` and `actor.probs`, after `has_choice` has returned True."""
    encode_view(rules, view, actor.inputs, now, actor.style, actor.obs)
    probs = forward(actor.policy, actor.obs, uninitialised(Scratch))
    to_probabilities(probs, actor.inputs.decision.mask, actor.temperature)
    for choice in range(CHOICES):
        actor.probs[choice] = probs[choice]


@inlined
def sample_choice(rules: Rules, view: View, actor: Actor) -> int:
    """Sample a choice and queue its keys, or return -1 if there is none. Call it every frame."""
    now = uninitialised(Fight)
    if not has_choice(rules, view, actor.inputs, now):
        return -1
    run_policy(rules, view, actor, now)
    choice = sample_index(actor.probs, actor.rng)  # type: ignore[arg-type]
    queue_choice(rules, view, actor.inputs, now, choice)
    return choice
