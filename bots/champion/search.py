"""A one-ply search that improves the policy's choice, by sampling what the delay hides.

Each guess (a determinisation) samples the opponent's keys from the delayed frame until DELAY frames
from now; until then the opponent cannot see this choice. The simulator plays each of the policy's
likeliest choices against those keys, and the value network scores the result.
"""

import math
from enum import IntEnum
from typing import Annotated

from sparring.bots.champion.action_space import CHOICES, has_choice, keys_for, take
from sparring.bots.champion.features import SCRIPTED, Senses, sense_truth
from sparring.bots.champion.history import Trail, lay
from sparring.bots.champion.opponent_model import Forecast, Portrait, foresee, study
from sparring.bots.champion.policy import Instinct, weigh
from sparring.bots.champion.styles import DISCOUNT, Style, StyleCounters, note, reward
from sparring.bots.common.perceptron import Perceptron, Scratch, draw, outputs_for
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
_LEAST_ODDS = 1e-3
_DOUBT = 12
"""Mean values are shrunk toward 0, as if this many more guesses had each been worth 0."""
_HOPELESS = 10.0
"""A candidate this many logits behind the best is dropped. It is about twice the sampling noise."""
_PRUNE_EVERY = 8
_MARGIN_NS = 1_000_000


class Part(IntEnum):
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
class Jury(Record):
    """The candidates not yet pruned. All have been evaluated on the same guesses."""

    candidates: Annotated[list[Candidate], CANDIDATES]
    count: int
    guesses: int


@record
class Guess(Record):
    """One guess at the hidden present and at the opponent's next keys."""

    present: Fight
    their_keys: Annotated[list[Byte], HORIZON]


@record
class ChampionMemory(Record):
    """All that the champion keeps during a game."""

    instinct: Instinct
    value: Perceptron
    guesses: int
    sharpness: float
    """The number of logits that one unit of value is worth."""
    without: Part
    trail: Trail
    portrait: Portrait


@compiled
def decide(rules: Rules, view: View, mind: ChampionMemory) -> int:
    """Return the champion's keys for one frame."""
    instinct, now = mind.instinct, uninitialised(Fight)
    mind.portrait.their_view.seat = 1 - view.seat
    lay(mind.trail, view.fight)
    if mind.guesses and mind.without != Part.MODEL:
        study(rules, instinct.policy, mind.portrait, mind.trail, view)
    chooses = has_choice(rules, view, instinct.hands, now)
    if chooses and (view.control or mind.without != Part.EARLY_KEYS):
        weigh(rules, view, instinct, now)
        if mind.guesses:
            _sharpen(rules, view, mind)
        take(rules, view, instinct.hands, now, draw(instinct.odds, instinct.rng))  # type: ignore[arg-type]
    return RAW + next_key(instinct.hands.pad)


@compiled
def _sharpen(rules: Rules, view: View, mind: ChampionMemory) -> None:
    """Replace the policy's action probabilities with those that the search finds."""
    jury, guess = blank(Jury), uninitialised(Guess)
    _nominate(mind.instinct, jury)
    for _ in range(mind.guesses):
        late = view.deadline_ns and clock_ns() > view.deadline_ns - _MARGIN_NS
        if late or jury.count == 1:
            break
        _make_guess(rules, view, mind, guess)
        jury.guesses += 1
        for place in range(jury.count):
            candidate = jury.candidates[place]
            candidate.total += _worth(rules, view, mind, guess, candidate.choice)
        if jury.guesses % _PRUNE_EVERY == 0:
            _prune(mind, jury)
    best = _best_score(mind, jury)
    for place in range(jury.count):
        candidate = jury.candidates[place]
        mind.instinct.odds[candidate.choice] = math.exp(_score(mind, jury, candidate) - best)


@inlined
def _nominate(instinct: Instinct, jury: Jury) -> None:
    """Shortlist the likeliest choices, and set every choice's probability to 0."""
    odds = instinct.odds
    while jury.count < CANDIDATES:
        choice = odds.argmax()  # type: ignore[attr-defined]
        if odds[choice] < _LEAST_ODDS:
            break
        candidate = jury.candidates[jury.count]
        candidate.choice, candidate.prior, odds[choice] = choice, math.log(odds[choice]), 0
        jury.count += 1
    for choice in range(CHOICES):
        odds[choice] = 0


@inlined
def _score(mind: ChampionMemory, jury: Jury, candidate: Candidate) -> float:
    return candidate.prior + mind.sharpness * candidate.total / (jury.guesses + _DOUBT)


@inlined
def _best_score(mind: ChampionMemory, jury: Jury) -> float:
    best = -math.inf
    for place in range(jury.count):
        best = max(best, _score(mind, jury, jury.candidates[place]))
    return best


@inlined
def _prune(mind: ChampionMemory, jury: Jury) -> None:
    bar, kept = _best_score(mind, jury) - _HOPELESS, 0
    for place in range(jury.count):
        if _score(mind, jury, jury.candidates[place]) >= bar:
            assign(jury.candidates[kept], jury.candidates[place])
            kept += 1
    jury.count = kept


@compiled
def _make_guess(rules: Rules, view: View, mind: ChampionMemory, guess: Guess) -> None:
    """Sample a guess. It may contradict `view.control`; rejecting those wins no more rounds."""
    fight, forecast = uninitialised(Fight), blank(Forecast)
    copy_fight(fight, view.fight)
    for age in range(DELAY):
        theirs = _their_key(rules, view, mind, fight, forecast)
        step_as(rules, fight, view.seat, view.keys[age], theirs)
        lay(mind.trail, fight)
    copy_fight(guess.present, fight)
    assign(guess.present.fighters[view.seat].pad, view.pad)
    for frame in range(HORIZON):
        guess.their_keys[frame] = _their_key(rules, view, mind, fight, forecast)
        step_as(rules, fight, view.seat, 0, guess.their_keys[frame])


@inlined
def _their_key(
    rules: Rules, view: View, mind: ChampionMemory, fight: Fight, forecast: Forecast
) -> int:
    seat, hands, instinct = 1 - view.seat, forecast.hands, mind.instinct
    opponent = fight.fighters[seat]
    if opponent.control and not hands.pad.queue and mind.without != Part.THEIR_MOVES:
        foresee(rules, instinct.policy, mind.portrait, mind.trail, fight, forecast)
        choice = draw(forecast.mixed, instinct.rng)  # type: ignore[arg-type]
        hands.pad.queue = keys_for(rules.characters[seat], opponent.pad, hands.options, choice)
    return next_key(hands.pad)


@compiled
def _worth(rules: Rules, view: View, mind: ChampionMemory, guess: Guess, choice: int) -> float:
    """Return the rewards until the next decision or the horizon, plus the value from there."""
    fight, tally, pad = uninitialised(Fight), blank(StyleCounters), blank(Pad)
    seat, style = view.seat, mind.instinct.style
    copy_fight(fight, guess.present)
    note(tally, rules, fight, seat)
    pad.queue = keys_for(rules.characters[seat], view.pad, mind.instinct.hands.options, choice)
    worth, weight = 0.0, 1.0
    for frame in range(HORIZON):
        step_as(rules, fight, seat, next_key(pad), guess.their_keys[frame])
        worth += reward(style, tally, rules, fight, seat)
        weight *= DISCOUNT
        if round_over(rules, fight):
            return worth
        if fight.fighters[seat].control and not pad.queue:
            break
    return worth + weight * _value(rules, fight, seat, mind)


@compiled
def _value(rules: Rules, fight: Fight, seat: int, mind: ChampionMemory) -> float:
    senses, style = uninitialised(Senses), mind.instinct.style
    rival = SCRIPTED if style == Style.SPEEDRUNNING else Style.STANDARD.value
    sense_truth(rules, fight, seat, style, rival, senses)
    return float(outputs_for(mind.value, senses, uninitialised(Scratch))[0])
