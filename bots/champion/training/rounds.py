"""Plays training rounds in compiled code, and keeps the learners' samples."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from sparring.bots.champion.features import SCRIPTED, NetworkInput, encode_state
from sparring.bots.champion.policy import Actor, sample_choice
from sparring.bots.champion.styles import DISCOUNT, Rewards, StyleCounters, reward, set_counters
from sparring.bots.common.action_space import CHOICES, WAIT
from sparring.core.intrinsics import assign
from sparring.core.jit import compiled, inlined, threaded
from sparring.core.records import Byte, Float32, Record, record
from sparring.fightingice import (
    DELAY,
    OVER,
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
STOPPED = -2
_GAE_LAMBDA = 0.96
"""GAE's lambda, for each frame. It can be low because the value network sees the true state."""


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
    """The index of the seat's next sample, or LAST, or STOPPED if the round stopped early here."""
    game: int
    """The number of its game in the batch."""


@record
class TrainingSeat(Record):
    """A network that plays one seat. It is blank if a bot has the seat."""

    actor: Actor
    rewards: Rewards
    learns: bool
    counters: StyleCounters
    latest: int
    """The index of its latest sample, or LAST."""


@record
class TrainingRound(Record):
    """A round to play."""

    players: Annotated[list[TrainingSeat], 2]
    state: RoundState
    game: int
    samples: int
    """How many samples have been written."""
    stop_lead: int
    """The lead in HP at which the round stops early, or 0 to play it to its end."""


@threaded
def play_on(rules: Rules, training: TrainingRound, samples: Samples) -> int:
    """Go on from where `advance` has paused, and add the learners' samples.

    It returns OVER, or the seat of a Python bot that must answer. A round adds up to MOST_SAMPLES.
    """
    state = training.state
    while True:
        _add_rewards(rules, training, samples)
        if state.over or _stops_early(rules, training, samples):
            return OVER
        for seat in range(2):
            if state.controllers[seat].waiting:
                answer(state, seat, _act(rules, training, seat, samples))
        python_seat = advance(state)
        if python_seat >= 0:
            return python_seat


@inlined
def _add_rewards(rules: Rules, training: TrainingRound, samples: Samples) -> None:
    fight = training.state.fight
    for seat in range(2):
        player = training.players[seat]
        if fight.frame == DELAY:
            player.latest = LAST
            set_counters(player.counters, rules, fight, seat)
        elif player.latest != LAST:
            sample = samples[player.latest]
            sample.reward += reward(player.rewards, player.counters, rules, fight, seat)
            sample.frames += 1


@inlined
def _stops_early(rules: Rules, training: TrainingRound, samples: Samples) -> bool:
    """If the lead is large enough, add last samples, whose values stand for what would follow."""
    fighters = training.state.fight.fighters
    if not 0 < training.stop_lead <= abs(fighters[0].hp - fighters[1].hp):
        return False
    for seat in range(2):
        if training.players[seat].learns:
            _add_sample(rules, training, seat, -1, samples)
            samples[training.players[seat].latest].following = STOPPED
    return True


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
    sample.reward, sample.frames, sample.following, sample.game = 0, 0, LAST, training.game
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
        advantages[index] = 0 if sample.following == STOPPED else sample.reward - values[index]
        if sample.following >= 0:
            traced = _GAE_LAMBDA**sample.frames * advantages[sample.following]
            advantages[index] += DISCOUNT**sample.frames * (values[sample.following] + traced)
    return advantages
