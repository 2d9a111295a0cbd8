"""A model of this opponent, learnt during the game.

It starts as the champion's own policy, put in the opponent's place. Each choice seen then trains a
correction, which is linear in that policy's last hidden layer.
"""

import math
from typing import Annotated, Any

from sparring.bots.champion.hands import CHOICES, HOLD_FRAMES, Hands, find_options
from sparring.bots.champion.senses import Senses, sense_view
from sparring.bots.champion.styles import Style
from sparring.bots.champion.trail import Trail, as_they_see
from sparring.bots.champion.weights import HIDDEN
from sparring.bots.network.perceptron import (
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
FIRST_TRUST = 0.5
_TRUST_RATE, _BIAS_RATE, _CUE_RATE = 0.01, 0.03, 1.2


@record
class Forecast(Record):
    """What the opponent may choose at one moment, and what that was worked out from."""

    hands: Hands
    cues: Annotated[list[Float32], _CUES]
    """The hidden layer, at unit length."""
    prior: Annotated[list[Float32], CHOICES]
    """The policy's logits."""
    odds: Annotated[list[Float32], CHOICES]


@record
class Portrait(Record):
    """Make one with `trust` at FIRST_TRUST."""

    trust: float
    """How much the policy's logits count."""
    correction: Annotated[list[Float32], (_CUES + 1) * CHOICES]
    """A layer, as a Perceptron has them."""
    their_view: View
    pending: Forecast
    pending_frame: int
    """That of a forecast whose outcome is still to be seen, or 0."""


@compiled
def foresee(
    rules: Rules, policy: Perceptron, portrait: Portrait, trail: Trail, fight: Fight, out: Forecast
) -> None:
    """For a frame on which the opponent has control."""
    now, senses, scratch = uninitialised(Fight), uninitialised(Senses), uninitialised(Scratch)
    as_they_see(rules, trail, fight, portrait.their_view, now)
    find_options(rules, now, portrait.their_view.seat, True, out.hands.options)
    sense_view(rules, portrait.their_view, out.hands, now, Style.STANDARD.value, senses)
    prior, hidden = outputs_for(policy, senses, scratch), last_hidden(policy, scratch)
    squares = 1e-6
    for unit in hidden:
        squares += unit * unit
    for cue in range(_CUES):
        out.cues[cue] = hidden[cue] * (1 / math.sqrt(squares))
    odds: Any = out.odds
    apply_layer(portrait.correction, out.cues, odds)  # type: ignore[arg-type]
    for choice in range(CHOICES):
        out.prior[choice] = prior[choice]
        odds[choice] += portrait.trust * prior[choice]
    soften(odds, out.hands.options.mask, 1.0)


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
    """One step of gradient descent on the surprise."""
    odds: Any = forecast.odds
    total = odds.sum()
    for choice in range(CHOICES):
        error = (choice == made) - odds[choice] / total
        portrait.trust += _TRUST_RATE * error * forecast.prior[choice]
        portrait.correction[choice] += _BIAS_RATE * error
        for cue in range(_CUES):
            portrait.correction[(cue + 1) * CHOICES + choice] += (
                _CUE_RATE * error * forecast.cues[cue]
            )
    portrait.trust = min(max(portrait.trust, 0.0), 1.5)
