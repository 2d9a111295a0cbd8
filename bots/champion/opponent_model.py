"""A model of this opponent, learnt during the game.

It has two forecasts. One is the champion's own policy, put in the opponent's place. The other adds
a correction, linear in that policy's last hidden layer, which each choice seen trains. That takes
over only once it has done far better, since against a strong opponent its noise costs rounds.
"""

import math
from typing import Annotated, Any

from sparring.bots.champion.action_space import CHOICES, HOLD_FRAMES, Hands, find_options
from sparring.bots.champion.features import Senses, sense_view
from sparring.bots.champion.history import Trail, as_they_see
from sparring.bots.champion.styles import Style
from sparring.bots.champion.weights import HIDDEN
from sparring.bots.common.perceptron import (
    Perceptron,
    Scratch,
    apply_layer,
    last_hidden,
    outputs_for,
    soften,
)
from sparring.core.intrinsics import uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Float32, Record, record
from sparring.fightingice import Fight, Rules, View
from sparring.fightingice.features import CHOICE_OF

_CUES = HIDDEN[-1]
_FIRST_TRUST, _FIRST_EVIDENCE = 0.5, -3.0
_TRUST_RATE, _BIAS_RATE, _CUE_RATE = 0.01, 0.03, 1.2
MOST_EVIDENCE = 10.0
_HANDICAP = 0.7
"""In nats for each choice. Even against the policy itself, the correction gains about half that."""
_LEAST_CHANCE = 0.02
"""Added when forecasts are compared, since a choice that is seen mid-gesture is misread."""


@record
class Forecast(Record):
    """What the opponent may choose at one moment, and what that was worked out from."""

    hands: Hands
    cues: Annotated[list[Float32], _CUES]
    """The hidden layer, at unit length."""
    logits: Annotated[list[Float32], CHOICES]
    """The policy's."""
    plain: Annotated[list[Float32], CHOICES]
    corrected: Annotated[list[Float32], CHOICES]
    mixed: Annotated[list[Float32], CHOICES]
    """These three are chances."""


@record
class Portrait(Record):
    """Start one with FIRST_TRUST and FIRST_EVIDENCE."""

    trust: float
    """How much the policy's logits count in the corrected forecast."""
    evidence: float
    """The log-odds that the corrected forecast is the better one."""
    correction: Annotated[list[Float32], (_CUES + 1) * CHOICES]
    """A layer, as a Perceptron has them."""
    their_view: View
    pending: Forecast
    pending_frame: int
    """That of a forecast whose outcome is still to be seen, or 0."""


def new_model(learns: bool) -> Portrait:
    """The model at the start of a game. One that will not learn relies on the policy alone."""
    return Portrait(_FIRST_TRUST, _FIRST_EVIDENCE if learns else -MOST_EVIDENCE)


@compiled
def foresee(
    rules: Rules, policy: Perceptron, portrait: Portrait, trail: Trail, fight: Fight, out: Forecast
) -> None:
    """For a frame on which the opponent has control."""
    now, senses, scratch = uninitialised(Fight), uninitialised(Senses), uninitialised(Scratch)
    as_they_see(rules, trail, fight, portrait.their_view, now)
    find_options(rules, now, portrait.their_view.seat, True, out.hands.options)
    sense_view(rules, portrait.their_view, out.hands, now, Style.STANDARD.value, senses)
    logits, hidden = outputs_for(policy, senses, scratch), last_hidden(policy, scratch)
    squares = 1e-6
    for unit in hidden:
        squares += unit * unit
    for cue in range(_CUES):
        out.cues[cue] = hidden[cue] * (1 / math.sqrt(squares))
    apply_layer(portrait.correction, out.cues, out.corrected)  # type: ignore[arg-type]
    for choice in range(CHOICES):
        out.logits[choice] = out.plain[choice] = logits[choice]
        out.corrected[choice] += portrait.trust * logits[choice]
    _to_chances(out.plain, out.hands.options.mask)
    _to_chances(out.corrected, out.hands.options.mask)
    share = 1 / (1 + math.exp(-portrait.evidence))
    for choice in range(CHOICES):
        out.mixed[choice] = share * out.corrected[choice] + (1 - share) * out.plain[choice]


@inlined
def _to_chances(logits: Any, mask: Any) -> None:
    soften(logits, mask, 1.0)
    total = logits.sum()
    for choice in range(CHOICES):
        logits[choice] /= total


@compiled
def study(rules: Rules, policy: Perceptron, portrait: Portrait, trail: Trail, view: View) -> None:
    """Call it on every frame. It learns from how the last forecast fared, and makes another."""
    opponent, waited = view.opponent, view.frame - portrait.pending_frame
    if portrait.pending_frame and (not opponent.control or not 0 <= waited < HOLD_FRAMES):
        choice = CHOICE_OF[opponent.action]  # 0 for what only happens to a fighter
        if choice and portrait.pending.hands.options.mask[choice] and 0 < waited <= HOLD_FRAMES:
            _learn(portrait, portrait.pending, choice)
        portrait.pending_frame = 0
    if opponent.control and not portrait.pending_frame:
        foresee(rules, policy, portrait, trail, view.fight, portrait.pending)
        portrait.pending_frame = view.frame


@inlined
def _learn(portrait: Portrait, forecast: Forecast, made: int) -> None:
    """Weigh the two forecasts, and take a step of gradient descent on the corrected one."""
    ratio = (forecast.corrected[made] + _LEAST_CHANCE) / (forecast.plain[made] + _LEAST_CHANCE)
    evidence = portrait.evidence + math.log(ratio) - _HANDICAP
    portrait.evidence = min(max(evidence, -MOST_EVIDENCE), MOST_EVIDENCE)
    for choice in range(CHOICES):
        error = (choice == made) - forecast.corrected[choice]
        portrait.trust += _TRUST_RATE * error * forecast.logits[choice]
        portrait.correction[choice] += _BIAS_RATE * error
        for cue, strength in enumerate(forecast.cues):
            portrait.correction[(cue + 1) * CHOICES + choice] += _CUE_RATE * error * strength
    portrait.trust = min(max(portrait.trust, 0.0), 1.5)
