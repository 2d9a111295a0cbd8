"""Training rounds, compiled: played with the real delay, and kept as samples."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from sparring.bots.champion.action_space import CHOICES, WAIT
from sparring.bots.champion.features import SCRIPTED, NetworkInput, encode_state
from sparring.bots.champion.policy import Actor, sample_choice
from sparring.bots.champion.styles import DISCOUNT, StyleCounters, reward, set_counters
from sparring.core.intrinsics import assign
from sparring.core.jit import compiled, inlined, threaded
from sparring.core.records import Byte, Float32, Record, record
from sparring.fightingice import (
    DELAY,
    NOTHING,
    RAW,
    ROUND_FRAMES,
    Duel,
    Policy,
    Rules,
    ask,
    look,
    may_act,
    next_key,
    play_replies,
    round_over,
    sighted,
    start_duel,
)

Samples = NDArray[np.void]
MOST_SAMPLES = 2 * ROUND_FRAMES
"""From one round."""
LAST = -1
_THINKS_AHEAD = 4
_GAE_LAMBDA = 0.985
"""GAE's lambda, for each frame."""


@record
class Sample(Record):
    """A moment in a round, and what came of it before the same seat's next one."""

    obs: NetworkInput
    state: NetworkInput
    mask: Annotated[list[Byte], CHOICES]
    choice: int
    prob: Float32
    """That the policy would make that choice."""
    chosen: bool
    """Otherwise there was no choice, and it teaches only the value."""
    reward: Float32
    frames: int
    following: int
    """The index of the next one, or LAST."""


@record
class TrainingSeat(Record):
    """One seat: a network, or else a compiled bot."""

    actor: Actor
    script: Policy
    learns: bool
    hp: int
    energy: int
    """Both to start with."""
    counters: StyleCounters
    latest: int
    """The index of its latest sample, or LAST."""


@record
class TrainingRound(Record):
    """A round to play."""

    players: Annotated[list[TrainingSeat], 2]
    duel: Duel
    samples: int
    """How many are written."""


@threaded
def play_round(rules: Rules, episode: TrainingRound, samples: Samples) -> None:
    """Add the learners' samples. There must be room for MOST_SAMPLES more."""
    duel = episode.duel
    start_duel(rules, duel, 1)
    for seat in range(2):
        player, fighter = episode.players[seat], duel.fight.fighters[seat]
        fighter.hp, fighter.energy, player.latest = player.hp, player.energy, LAST
    while not sighted(duel):
        play_replies(rules, duel, NOTHING, NOTHING)
    for seat in range(2):
        set_counters(episode.players[seat].counters, rules, duel.fight, seat)
    while not round_over(rules, duel.fight):
        first = _reply(rules, episode, 0, samples)
        play_replies(rules, duel, first, _reply(rules, episode, 1, samples))
        for seat in range(2):
            player = episode.players[seat]
            if player.latest != LAST:
                sample, style = samples[player.latest], player.actor.style
                sample.reward += reward(style, player.counters, rules, duel.fight, seat)
                sample.frames += 1


@inlined
def _reply(rules: Rules, episode: TrainingRound, seat: int, samples: Samples) -> int:
    player, view = episode.players[seat], episode.duel.views[seat]
    look(episode.duel, seat)
    if player.script.function:
        # Asked on every frame, a searching bot would spend most of its time on keys that go unread.
        fighter = episode.duel.fight.fighters[seat]
        matters = fighter.remaining <= _THINKS_AHEAD or may_act(rules.characters[seat], fighter)
        return ask(player.script, rules, view) if matters else NOTHING
    choice = sample_choice(rules, view, player.actor)
    # The search asks for the value of a state at most DELAY + 1 frames after a choice.
    overdue = player.latest != LAST and samples[player.latest].frames > DELAY
    if player.learns and (choice >= 0 or overdue):
        _keep(rules, episode, seat, choice, samples)
    return RAW + next_key(player.actor.inputs.pad)


@compiled
def _keep(rules: Rules, episode: TrainingRound, seat: int, choice: int, samples: Samples) -> None:
    player, opponent = episode.players[seat], episode.players[1 - seat]
    actor, sample = player.actor, samples[episode.samples]
    if player.latest != LAST:
        samples[player.latest].following = episode.samples
    player.latest = episode.samples
    episode.samples += 1
    sample.reward, sample.frames, sample.following = 0, 0, LAST
    their_style = SCRIPTED if opponent.script.function else opponent.actor.style
    encode_state(rules, episode.duel.fight, seat, actor.style, their_style, sample.state)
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
