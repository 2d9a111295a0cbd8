"""Plays training rounds in compiled code, and keeps the learners' samples."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from sparring.bots.champion.action_space import CHOICES, WAIT
from sparring.bots.champion.features import SCRIPTED, NetworkInput, encode_state
from sparring.bots.champion.policy import Actor, sample_choice
from sparring.bots.champion.styles import DISCOUNT, StyleCounters, reward, set_counters
from sparring.core.intrinsics import assign
from sparring.core.jit import compiled, threaded
from sparring.core.records import Byte, Float32, Record, record
from sparring.fightingice import (
    DELAY,
    RAW,
    ROUND_FRAMES,
    RoundState,
    Rules,
    advance,
    answer,
    next_key,
)

Samples = NDArray[np.void]
MOST_SAMPLES = 2 * ROUND_FRAMES
"""The most that one round can add."""
LAST = -1
_GAE_LAMBDA = 0.985
"""GAE's lambda, for each frame."""


@record
class Sample(Record):
    """A state in a round, and the reward from then until the same seat's next sample."""

    obs: NetworkInput
    state: NetworkInput
    mask: Annotated[list[Byte], CHOICES]
    choice: int
    prob: Float32
    """The probability that the policy gave to that choice."""
    chosen: bool
    """Whether there was a choice. A sample without one trains only the value network."""
    reward: Float32
    frames: int
    following: int
    """The index of the seat's next sample, or LAST."""


@record
class TrainingSeat(Record):
    """A network that plays one seat. It is blank if a bot has the seat."""

    actor: Actor
    learns: bool
    counters: StyleCounters
    latest: int
    """The index of its latest sample, or LAST."""


@record
class TrainingRound(Record):
    """A round to play."""

    players: Annotated[list[TrainingSeat], 2]
    state: RoundState
    samples: int
    """How many samples have been written."""


@threaded
def play_round(rules: Rules, training: TrainingRound, samples: Samples) -> None:
    """Play a started round, and add the learners' samples. MOST_SAMPLES more must have room."""
    state = training.state
    training.players[0].latest = training.players[1].latest = LAST
    while not state.over:
        advance(state)
        for seat in range(2):
            player = training.players[seat]
            if state.fight.frame == DELAY:
                set_counters(player.counters, rules, state.fight, seat)
            elif player.latest != LAST:
                sample, style = samples[player.latest], player.actor.style
                sample.reward += reward(style, player.counters, rules, state.fight, seat)
                sample.frames += 1
            if state.controllers[seat].waiting:
                answer(state, seat, _act(rules, training, seat, samples))


@compiled
def _act(rules: Rules, training: TrainingRound, seat: int, samples: Samples) -> int:
    player = training.players[seat]
    choice = sample_choice(rules, training.state.views[seat], player.actor)
    # The search asks for the value of a state at most DELAY + 1 frames after a choice.
    overdue = player.latest != LAST and samples[player.latest].frames > DELAY
    if player.learns and (choice >= 0 or overdue):
        _add_sample(rules, training, seat, choice, samples)
    return RAW + next_key(player.actor.inputs.pad)


@compiled
def _add_sample(
    rules: Rules, training: TrainingRound, seat: int, choice: int, samples: Samples
) -> None:
    player, state = training.players[seat], training.state
    actor, sample = player.actor, samples[training.samples]
    if player.latest != LAST:
        samples[player.latest].following = training.samples
    player.latest = training.samples
    training.samples += 1
    sample.reward, sample.frames, sample.following = 0, 0, LAST
    scripted = state.controllers[1 - seat].has_bot
    their_style = SCRIPTED if scripted else training.players[1 - seat].actor.style
    encode_state(rules, state.fight, seat, actor.style, their_style, sample.state)
    sample.chosen, sample.choice = choice >= 0, max(choice, WAIT)
    if sample.chosen:
        assign(sample.obs, actor.obs)
        probs: Any = actor.probs
        sample.prob = probs[choice] / probs.sum()
        for each in range(CHOICES):
            sample.mask[each] = actor.inputs.decision.mask[each]


@threaded
def advantages_of(samples: Samples, values: NDArray[np.float32]) -> NDArray[np.float32]:
    """Generalised advantage estimates, over steps of unequal length."""
    advantages = np.empty_like(values)
    for index in range(len(samples) - 1, -1, -1):
        sample = samples[index]
        advantages[index] = sample.reward - values[index]
        if sample.following != LAST:
            traced = _GAE_LAMBDA**sample.frames * advantages[sample.following]
            advantages[index] += DISCOUNT**sample.frames * (values[sample.following] + traced)
    return advantages
