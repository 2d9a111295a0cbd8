"""A one-ply search that improves the policy's choice, by sampling what the delay hides.

Each guess (a determinisation) samples the opponent's keys from the delayed frame until DELAY frames
from now; until then the opponent cannot see this choice. The simulator plays each of the policy's
likeliest choices against those keys, and the value network scores the result.

An exact search for combos won no more rounds, nor did dropping guesses that contradict the
control flag.
"""

import math
from enum import IntEnum
from typing import Annotated

from sparring.bots.champion.action_space import CHOICES, has_choice, keys_for, queue_choice
from sparring.bots.champion.features import SCRIPTED, NetworkInput, encode_state
from sparring.bots.champion.history import remember
from sparring.bots.champion.opponent_model import OpponentModel, Prediction, predict, update_model
from sparring.bots.champion.policy import Actor, run_policy
from sparring.bots.champion.styles import DISCOUNT, Style, StyleCounters, reward, set_counters
from sparring.bots.common.perceptron import Perceptron, Scratch, forward, sample_index
from sparring.core.intrinsics import assign, blank, clock_ns, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Byte, Record, record
from sparring.fightingice import (
    DELAY,
    RAW,
    Fight,
    Pad,
    Rules,
    View,
    copy_fight,
    next_key,
    round_over,
    step_as,
)

HORIZON = DELAY + 1
CANDIDATES = 8
_MIN_PROB = 1e-3
_PRIOR_GUESSES = 12
"""Mean values are shrunk toward 0, as if this many more guesses had each been worth 0."""
_PRUNE_MARGIN = 10.0
"""A candidate this many logits behind the best is dropped. It is about twice the sampling noise."""
_PRUNE_EVERY = 8
_MARGIN_NS = 1_000_000


class Ablation(IntEnum):
    """A part of the champion that can be left out, to measure what it adds."""

    NONE = 0
    THEIR_MOVES = 1
    """The opponent is then taken to press nothing."""
    MODEL = 2
    """The opponent is then taken to choose as the champion's own policy would."""
    EARLY_KEYS = 3
    """It then chooses only once it has control, and never cancels."""


@record
class Candidate(Record):
    """A choice that the search evaluates."""

    choice: int
    prior: float
    """Its unnormalised log-probability under the policy."""
    total: float


@record
class Shortlist(Record):
    """The candidates not yet pruned. All have been evaluated on the same guesses."""

    candidates: Annotated[list[Candidate], CANDIDATES]
    count: int
    guesses: int


@record
class Guess(Record):
    """One determinisation: a guess at the hidden present and at the opponent's next keys."""

    present: Fight
    their_keys: Annotated[list[Byte], HORIZON]


@record
class ChampionMemory(Record):
    """All that the champion keeps during a game."""

    actor: Actor
    value: Perceptron
    guesses: int
    value_weight: float
    """The number of logits that one unit of value is worth."""
    without: Ablation
    model: OpponentModel


@compiled
def decide(rules: Rules, view: View, memory: ChampionMemory) -> int:
    """Return the champion's keys for one frame."""
    actor, now = memory.actor, uninitialised(Fight)
    memory.model.their_view.seat = 1 - view.seat
    remember(memory.model.history, view.fight)
    if memory.guesses and memory.without != Ablation.MODEL:
        update_model(rules, actor.policy, memory.model, view)
    chooses = has_choice(rules, view, actor.inputs, now)
    if chooses and (view.control or memory.without != Ablation.EARLY_KEYS):
        run_policy(rules, view, actor, now)
        if memory.guesses:
            _search(rules, view, memory)
        queue_choice(rules, view, actor.inputs, now, sample_index(actor.probs, actor.rng))  # type: ignore[arg-type]
    return RAW + next_key(actor.inputs.pad)


@compiled
def _search(rules: Rules, view: View, memory: ChampionMemory) -> None:
    """Replace the policy's action probabilities with those that the search finds."""
    shortlist, guess = blank(Shortlist), uninitialised(Guess)
    _fill_shortlist(memory.actor, shortlist)
    for _ in range(memory.guesses):
        late = view.deadline_ns and clock_ns() > view.deadline_ns - _MARGIN_NS
        if late or shortlist.count == 1:
            break
        _make_guess(rules, view, memory, guess)
        shortlist.guesses += 1
        for place in range(shortlist.count):
            candidate = shortlist.candidates[place]
            candidate.total += _action_value(rules, view, memory, guess, candidate.choice)
        if shortlist.guesses % _PRUNE_EVERY == 0:
            _prune(memory, shortlist)
    best = _best_score(memory, shortlist)
    for place in range(shortlist.count):
        candidate = shortlist.candidates[place]
        memory.actor.probs[candidate.choice] = math.exp(_score(memory, shortlist, candidate) - best)


@inlined
def _fill_shortlist(actor: Actor, shortlist: Shortlist) -> None:
    """Shortlist the likeliest choices, and set every choice's probability to 0."""
    probs = actor.probs
    while shortlist.count < CANDIDATES:
        choice = probs.argmax()  # type: ignore[attr-defined]
        if probs[choice] < _MIN_PROB:
            break
        candidate = shortlist.candidates[shortlist.count]
        candidate.choice, candidate.prior, probs[choice] = choice, math.log(probs[choice]), 0
        shortlist.count += 1
    for choice in range(CHOICES):
        probs[choice] = 0


@inlined
def _score(memory: ChampionMemory, shortlist: Shortlist, candidate: Candidate) -> float:
    guesses = shortlist.guesses + _PRIOR_GUESSES
    return candidate.prior + memory.value_weight * candidate.total / guesses


@inlined
def _best_score(memory: ChampionMemory, shortlist: Shortlist) -> float:
    best = -math.inf
    for place in range(shortlist.count):
        best = max(best, _score(memory, shortlist, shortlist.candidates[place]))
    return best


@inlined
def _prune(memory: ChampionMemory, shortlist: Shortlist) -> None:
    bar, kept = _best_score(memory, shortlist) - _PRUNE_MARGIN, 0
    for place in range(shortlist.count):
        if _score(memory, shortlist, shortlist.candidates[place]) >= bar:
            assign(shortlist.candidates[kept], shortlist.candidates[place])
            kept += 1
    shortlist.count = kept


@compiled
def _make_guess(rules: Rules, view: View, memory: ChampionMemory, guess: Guess) -> None:
    """Sample a guess. It may contradict `view.control`; rejecting those wins no more rounds."""
    fight, prediction = uninitialised(Fight), blank(Prediction)
    copy_fight(fight, view.fight)
    for age in range(DELAY):
        theirs = _their_key(rules, view, memory, fight, prediction)
        step_as(rules, fight, view.seat, view.keys[age], theirs)
        remember(memory.model.history, fight)
    copy_fight(guess.present, fight)
    assign(guess.present.fighters[view.seat].pad, view.pad)
    for frame in range(HORIZON):
        guess.their_keys[frame] = _their_key(rules, view, memory, fight, prediction)
        step_as(rules, fight, view.seat, 0, guess.their_keys[frame])


@inlined
def _their_key(
    rules: Rules, view: View, memory: ChampionMemory, fight: Fight, prediction: Prediction
) -> int:
    seat, inputs, actor = 1 - view.seat, prediction.inputs, memory.actor
    opponent = fight.fighters[seat]
    if opponent.control and not inputs.pad.queue and memory.without != Ablation.THEIR_MOVES:
        predict(rules, actor.policy, memory.model, fight, prediction)
        choice = sample_index(prediction.mixed, actor.rng)  # type: ignore[arg-type]
        inputs.pad.queue = keys_for(rules.characters[seat], opponent.pad, inputs.decision, choice)
    return next_key(inputs.pad)


@compiled
def _action_value(
    rules: Rules, view: View, memory: ChampionMemory, guess: Guess, choice: int
) -> float:
    """Return the rewards until the next decision or the horizon, plus the value from there."""
    fight, counters, pad = uninitialised(Fight), blank(StyleCounters), blank(Pad)
    seat, style = view.seat, memory.actor.style
    copy_fight(fight, guess.present)
    set_counters(counters, rules, fight, seat)
    pad.queue = keys_for(rules.characters[seat], view.pad, memory.actor.inputs.decision, choice)
    total, weight = 0.0, 1.0
    for frame in range(HORIZON):
        step_as(rules, fight, seat, next_key(pad), guess.their_keys[frame])
        total += reward(style, counters, rules, fight, seat)
        weight *= DISCOUNT
        if round_over(rules, fight):
            return total
        if fight.fighters[seat].control and not pad.queue:
            break
    return total + weight * _value(rules, fight, seat, memory)


@compiled
def _value(rules: Rules, fight: Fight, seat: int, memory: ChampionMemory) -> float:
    obs, style = uninitialised(NetworkInput), memory.actor.style
    their_style = SCRIPTED if style == Style.SPEEDRUNNING else Style.STANDARD.value
    encode_state(rules, fight, seat, style, their_style, obs)
    return float(forward(memory.value, obs, uninitialised(Scratch))[0])
