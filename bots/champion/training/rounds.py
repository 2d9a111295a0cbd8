"""Training rounds, compiled: played with the real delay, and kept as samples."""

from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from sparring.bots.champion.action_space import CHOICES, WAIT
from sparring.bots.champion.features import SCRIPTED, Senses, sense_truth
from sparring.bots.champion.policy import Instinct, react
from sparring.bots.champion.styles import DISCOUNT, StyleCounters, note, reward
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
_TRACE_DECAY = 0.985
"""GAE's lambda, for each frame."""


@record
class Sample(Record):
    """A moment in a round, and what came of it before the same seat's next one."""

    seen: Senses
    truth: Senses
    mask: Annotated[list[Byte], CHOICES]
    choice: int
    chance: Float32
    """That the policy would make that choice."""
    chosen: bool
    """Otherwise there was no choice, and it teaches only the value."""
    reward: Float32
    frames: int
    following: int
    """The index of the next one, or LAST."""


@record
class Contestant(Record):
    """One seat: a network, or else a compiled bot."""

    instinct: Instinct
    script: Policy
    learns: bool
    hp: int
    energy: int
    """Both to start with."""
    tally: StyleCounters
    latest: int
    """The index of its latest sample, or LAST."""


@record
class TrainingRound(Record):
    """A round to play."""

    contestants: Annotated[list[Contestant], 2]
    duel: Duel
    samples: int
    """How many are written."""


@threaded
def play_round(rules: Rules, bout: TrainingRound, samples: Samples) -> None:
    """Add the learners' samples. There must be room for MOST_SAMPLES more."""
    duel = bout.duel
    start_duel(rules, duel, 1)
    for seat in range(2):
        contestant, fighter = bout.contestants[seat], duel.fight.fighters[seat]
        fighter.hp, fighter.energy, contestant.latest = contestant.hp, contestant.energy, LAST
    while not sighted(duel):
        play_replies(rules, duel, NOTHING, NOTHING)
    for seat in range(2):
        note(bout.contestants[seat].tally, rules, duel.fight, seat)
    while not round_over(rules, duel.fight):
        first = _reply(rules, bout, 0, samples)
        play_replies(rules, duel, first, _reply(rules, bout, 1, samples))
        for seat in range(2):
            contestant = bout.contestants[seat]
            if contestant.latest != LAST:
                sample, style = samples[contestant.latest], contestant.instinct.style
                sample.reward += reward(style, contestant.tally, rules, duel.fight, seat)
                sample.frames += 1


@inlined
def _reply(rules: Rules, bout: TrainingRound, seat: int, samples: Samples) -> int:
    contestant, view = bout.contestants[seat], bout.duel.views[seat]
    look(bout.duel, seat)
    if contestant.script.function:
        # Asked on every frame, a searching bot would spend most of its time on keys that go unread.
        fighter = bout.duel.fight.fighters[seat]
        matters = fighter.remaining <= _THINKS_AHEAD or may_act(rules.characters[seat], fighter)
        return ask(contestant.script, rules, view) if matters else NOTHING
    choice = react(rules, view, contestant.instinct)
    # The search asks for the value of a state at most DELAY + 1 frames after a choice.
    overdue = contestant.latest != LAST and samples[contestant.latest].frames > DELAY
    if contestant.learns and (choice >= 0 or overdue):
        _keep(rules, bout, seat, choice, samples)
    return RAW + next_key(contestant.instinct.hands.pad)


@compiled
def _keep(rules: Rules, bout: TrainingRound, seat: int, choice: int, samples: Samples) -> None:
    contestant, rival = bout.contestants[seat], bout.contestants[1 - seat]
    instinct, sample = contestant.instinct, samples[bout.samples]
    if contestant.latest != LAST:
        samples[contestant.latest].following = bout.samples
    contestant.latest = bout.samples
    bout.samples += 1
    sample.reward, sample.frames, sample.following = 0, 0, LAST
    rival_style = SCRIPTED if rival.script.function else rival.instinct.style
    sense_truth(rules, bout.duel.fight, seat, instinct.style, rival_style, sample.truth)
    sample.chosen, sample.choice = choice >= 0, max(choice, WAIT)
    if sample.chosen:
        assign(sample.seen, instinct.senses)
        odds: Any = instinct.odds
        sample.chance = odds[choice] / odds.sum()
        for each in range(CHOICES):
            sample.mask[each] = instinct.hands.options.mask[each]


@threaded
def advantages_of(samples: Samples, values: NDArray[np.float32]) -> NDArray[np.float32]:
    """Generalised advantage estimates, over steps of unequal length."""
    advantages = np.empty_like(values)
    for index in range(len(samples) - 1, -1, -1):
        sample = samples[index]
        advantages[index] = sample.reward - values[index]
        if sample.following != LAST:
            traced = _TRACE_DECAY**sample.frames * advantages[sample.following]
            advantages[index] += DISCOUNT**sample.frames * (values[sample.following] + traced)
    return advantages
