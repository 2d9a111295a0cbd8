"""Running the two networks, and acting by the policy alone, as in training."""

from typing import Annotated

from sparring.bots.champion.features import SCRIPTED, NetworkInput, encode_state, encode_view
from sparring.bots.champion.styles import Style
from sparring.bots.champion.weights import Weights
from sparring.bots.common.action_space import CHOICES, InputState, has_choice, queue_choice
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
from sparring.fightingice import Action, Fight, Rules, View
from sparring.fightingice.features import ACTIONS

TEMPERATURE = 0.7
"""Training samples at temperature 1 in order to explore. Play is greedier."""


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


def new_actor(weights: Weights, style: str, seed: int, temperature: float = TEMPERATURE) -> Actor:
    """Return an actor. It points into `weights`, which must outlive it."""
    return Actor(weights.packed_policy.perceptron, Style[style.upper()], temperature, Rng(seed))


def probabilities_of(actor: Actor) -> dict[Action, float]:
    """Return the legal actions' probabilities at the actor's last decision, likeliest first."""
    probs, mask = actor.probs[:], actor.inputs.decision.mask[:]
    total, order = sum(probs), sorted(range(CHOICES), key=probs.__getitem__, reverse=True)
    return {ACTIONS[choice]: probs[choice] / total for choice in order if mask[choice]}


@compiled
def value_of(rules: Rules, fight: Fight, seat: int, style: int, network: Perceptron) -> float:
    """Return the value network's estimate of a seat's rewards from a true state on."""
    obs = uninitialised(NetworkInput)
    their_style = Style.STANDARD.value if style == Style.STANDARD else SCRIPTED
    encode_state(rules, fight, seat, style, their_style, obs)
    return float(forward(network, obs, uninitialised(Scratch))[0])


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
