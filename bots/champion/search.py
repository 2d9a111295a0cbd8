"""A one-ply search that improves the policy's choice, by sampling what the delay hides.

Each guess (a determinisation) samples the opponent's keys from the delayed frame until DELAY frames
from now; until then the opponent cannot see this choice. The simulator plays each of the policy's
likeliest choices against those keys, and the value network scores the result.

An exact search for combos won no more rounds, nor did dropping guesses that contradict the
control flag, or giving more weight to the guesses in which the choice goes most wrong.
"""

from enum import IntEnum
from typing import Annotated

from sparring.bots.champion.history import remember
from sparring.bots.champion.opponent_model import (
    OpponentModel,
    Prediction,
    draw_hypothesis,
    predict,
    update_model,
)
from sparring.bots.champion.policy import Actor, run_policy, value_of
from sparring.bots.champion.shortlist import Shortlist, fill_shortlist, prune, write_probabilities
from sparring.bots.champion.styles import (
    DISCOUNT,
    Rewards,
    StyleCounters,
    reward,
    set_counters,
)
from sparring.bots.common.action_space import WAIT, has_choice, keys_for, queue_choice
from sparring.bots.common.perceptron import Perceptron, sample_index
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
class Guess(Record):
    """One determinisation: a guess at the hidden present and at the opponent's next keys."""

    hypothesis: int
    present: Fight
    their_keys: Annotated[list[Byte], HORIZON]
    certain: bool
    """Whether the opponent had no choice to make in it."""


@record
class ChampionMemory(Record):
    """All that the champion keeps during a game."""

    actor: Actor
    value: Perceptron
    rewards: Rewards
    guesses: int
    without: Ablation
    model: OpponentModel
    choice: int
    """The choice made on the latest frame, or -1 if there was none to make."""
    now: Fight
    """The estimated present at that choice."""


@compiled
def decide(rules: Rules, view: View, memory: ChampionMemory) -> int:
    """Return the champion's keys for one frame."""
    actor, memory.choice = memory.actor, -1
    memory.model.their_view.seat = 1 - view.seat
    remember(memory.model.history, view.fight)
    if memory.guesses and memory.without != Ablation.MODEL:
        update_model(rules, memory.model, view)
    chooses = has_choice(rules, view, actor.inputs, memory.now)
    if chooses and (view.control or memory.without != Ablation.EARLY_KEYS):
        run_policy(rules, view, actor, memory.now)
        if memory.guesses:
            _search(rules, view, memory)
        memory.choice = sample_index(actor.probs, actor.rng)  # type: ignore[arg-type]
    return RAW + press(rules, view, memory)


@inlined
def press(rules: Rules, view: View, memory: ChampionMemory) -> int:
    """Queue the keys of this frame's choice, if it has one, and return the next keys to send."""
    if memory.choice >= 0:
        queue_choice(rules, view, memory.actor.inputs, memory.now, memory.choice)
    return next_key(memory.actor.inputs.pad)


@compiled
def _search(rules: Rules, view: View, memory: ChampionMemory) -> None:
    """Replace the policy's action probabilities with those that the search finds."""
    shortlist, guess = blank(Shortlist), uninitialised(Guess)
    fill_shortlist(shortlist, memory.actor.probs)
    guess.certain = False
    while shortlist.guesses < memory.guesses and shortlist.count > 1:
        if view.deadline_ns and clock_ns() > view.deadline_ns - _MARGIN_NS:
            break
        repeats = guess.certain  # then every guess is the same
        if not repeats:
            _make_guess(rules, view, memory, guess)
        for place in range(shortlist.count):
            candidate = shortlist.candidates[place]
            if not repeats:
                candidate.latest = _action_value(rules, view, memory, guess, candidate.choice)
            candidate.total += candidate.latest
        shortlist.guesses += 1
        if shortlist.guesses % _PRUNE_EVERY == 0:
            prune(shortlist)
    write_probabilities(shortlist, memory.actor.probs)


@compiled
def _make_guess(rules: Rules, view: View, memory: ChampionMemory, guess: Guess) -> None:
    """Sample a guess. It may contradict `view.control`; rejecting those wins no more rounds."""
    fight, prediction = uninitialised(Fight), blank(Prediction)
    copy_fight(fight, view.fight)
    guess.hypothesis = draw_hypothesis(memory.model, memory.actor.rng)
    for age in range(DELAY):
        theirs = _their_key(rules, memory, guess.hypothesis, fight, prediction)
        step_as(rules, fight, view.seat, view.keys[age], theirs)
        remember(memory.model.history, fight)
    copy_fight(guess.present, fight)
    assign(guess.present.fighters[view.seat].pad, view.pad)
    for frame in range(HORIZON):
        guess.their_keys[frame] = _their_key(rules, memory, guess.hypothesis, fight, prediction)
        step_as(rules, fight, view.seat, 0, guess.their_keys[frame])
    guess.certain = not prediction.inputs.decision.mask[WAIT]


@inlined
def _their_key(
    rules: Rules, memory: ChampionMemory, hypothesis: int, fight: Fight, prediction: Prediction
) -> int:
    seat, inputs, actor = memory.model.their_view.seat, prediction.inputs, memory.actor
    opponent = fight.fighters[seat]
    if opponent.control and not inputs.pad.queue and memory.without != Ablation.THEIR_MOVES:
        predict(rules, memory.model, hypothesis, fight, prediction)
        choice = sample_index(prediction.probs, actor.rng)  # type: ignore[arg-type]
        inputs.pad.queue = keys_for(rules.characters[seat], opponent.pad, inputs.decision, choice)
    return next_key(inputs.pad)


@compiled
def _action_value(
    rules: Rules, view: View, memory: ChampionMemory, guess: Guess, choice: int
) -> float:
    """Return the rewards until the next decision or the horizon, plus the value from there."""
    fight, counters, pad = uninitialised(Fight), blank(StyleCounters), blank(Pad)
    seat = view.seat
    copy_fight(fight, guess.present)
    set_counters(counters, rules, fight, seat)
    pad.queue = keys_for(rules.characters[seat], view.pad, memory.actor.inputs.decision, choice)
    total, weight = 0.0, 1.0
    for frame in range(HORIZON):
        step_as(rules, fight, seat, next_key(pad), guess.their_keys[frame])
        total += reward(memory.rewards, counters, rules, fight, seat)
        weight *= DISCOUNT
        if round_over(rules, fight):
            return total
        if fight.fighters[seat].control and not pad.queue:
            break
    return total + weight * value_of(rules, fight, seat, memory.actor.style, memory.value)
