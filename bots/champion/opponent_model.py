"""A model of this opponent, learnt during the game.

It mixes two predictions. The first is the champion's own policy in the opponent's seat. The second
adds a linear correction on that policy's last hidden layer, trained online on each choice observed.
The second takes over only once it has predicted far better, because its noise costs rounds against
a strong opponent.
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
"""The penalty on the corrected prediction, in nats for each choice.

Even against the policy itself, the correction gains about half of this.
"""
_LEAST_CHANCE = 0.02
"""Added to both probabilities when they are compared, as a choice seen mid-gesture is misread."""


@record
class Forecast(Record):
    """The predicted probabilities of the opponent's choices at one decision."""

    hands: Hands
    cues: Annotated[list[Float32], _CUES]
    """The policy's last hidden layer, scaled to unit length."""
    logits: Annotated[list[Float32], CHOICES]
    """The policy's logits."""
    plain: Annotated[list[Float32], CHOICES]
    corrected: Annotated[list[Float32], CHOICES]
    mixed: Annotated[list[Float32], CHOICES]
    """`plain`, `corrected` and `mixed` are probability distributions."""


@record
class Portrait(Record):
    """What has been learnt about this opponent. Make one with `new_model`."""

    trust: float
    """The weight of the policy's logits in the corrected prediction."""
    evidence: float
    """The log-odds that the corrected prediction is the better one."""
    correction: Annotated[list[Float32], (_CUES + 1) * CHOICES]
    """A linear layer, in the layout that `apply_layer` takes."""
    their_view: View
    pending: Forecast
    pending_frame: int
    """The frame of the prediction that is waiting for its outcome, or 0."""


def new_model(learns: bool) -> Portrait:
    """The model at the start of a game. One that will not learn relies on the policy alone."""
    return Portrait(_FIRST_TRUST, _FIRST_EVIDENCE if learns else -MOST_EVIDENCE)


@compiled
def foresee(
    rules: Rules, policy: Perceptron, portrait: Portrait, trail: Trail, fight: Fight, out: Forecast
) -> None:
    """Predict the opponent's choice on a frame on which it has control."""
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
    """Learn from the last prediction's outcome, and make the next. Call it on every frame."""
    opponent, waited = view.opponent, view.frame - portrait.pending_frame
    if portrait.pending_frame and (not opponent.control or not 0 <= waited < HOLD_FRAMES):
        choice = CHOICE_OF[opponent.action]  # 0 for an action that cannot be chosen
        if choice and portrait.pending.hands.options.mask[choice] and 0 < waited <= HOLD_FRAMES:
            _learn(portrait, portrait.pending, choice)
        portrait.pending_frame = 0
    if opponent.control and not portrait.pending_frame:
        foresee(rules, policy, portrait, trail, view.fight, portrait.pending)
        portrait.pending_frame = view.frame


@inlined
def _learn(portrait: Portrait, forecast: Forecast, made: int) -> None:
    """Update the evidence, and take one step of gradient descent on the corrected prediction."""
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
