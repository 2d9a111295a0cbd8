"""A model of this opponent, learnt during the game.

It mixes two predictions. The first is the champion's own policy in the opponent's seat. The second
adds a linear correction on that policy's last hidden layer, trained online on each choice observed.
The second takes over only once it has predicted far better, because its noise costs rounds against
a strong opponent.
"""

import math
from typing import Annotated, Any

from sparring.bots.champion.features import NetworkInput, encode_view
from sparring.bots.champion.history import History, opponent_view
from sparring.bots.champion.styles import Style
from sparring.bots.champion.weights import HIDDEN
from sparring.bots.common.action_space import CHOICES, HOLD_FRAMES, InputState, find_decision
from sparring.bots.common.perceptron import (
    Perceptron,
    Scratch,
    apply_layer,
    forward,
    last_hidden,
    to_probabilities,
)
from sparring.core.intrinsics import uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Float32, Record, record
from sparring.fightingice import Fight, Rules, View
from sparring.fightingice.features import CHOICE_OF

_EMBEDDING = HIDDEN[-1]
_FIRST_TRUST, _FIRST_EVIDENCE = 0.5, -3.0
_TRUST_RATE, _BIAS_RATE, _WEIGHT_RATE = 0.01, 0.03, 1.2
MOST_EVIDENCE = 10.0
_PENALTY = 0.7
"""The penalty on the corrected prediction, in nats for each choice.

Even against the policy itself, the correction gains about half of this.
"""
_MIN_PROB = 0.02
"""Added to both probabilities when they are compared, as a choice seen mid-gesture is misread."""


@record
class Prediction(Record):
    """The predicted probabilities of the opponent's choices at one decision."""

    inputs: InputState
    embedding: Annotated[list[Float32], _EMBEDDING]
    """The policy's last hidden layer, scaled to unit length."""
    logits: Annotated[list[Float32], CHOICES]
    """The policy's logits."""
    plain: Annotated[list[Float32], CHOICES]
    corrected: Annotated[list[Float32], CHOICES]
    mixed: Annotated[list[Float32], CHOICES]
    """`plain`, `corrected` and `mixed` are probability distributions."""


@record
class OpponentModel(Record):
    """What has been learnt about this opponent. Make one with `new_model`."""

    trust: float
    """The weight of the policy's logits in the corrected prediction."""
    evidence: float
    """The log-odds that the corrected prediction is the better one."""
    temperature: float
    correction: Annotated[list[Float32], (_EMBEDDING + 1) * CHOICES]
    """A linear layer, in the layout that `apply_layer` takes."""
    history: History
    their_view: View
    pending: Prediction
    pending_frame: int
    """The frame of the prediction that is waiting for its outcome, or 0."""


def new_model(learns: bool) -> OpponentModel:
    """The model at the start of a game. One that will not learn relies on the policy alone."""
    return OpponentModel(_FIRST_TRUST, _FIRST_EVIDENCE if learns else -MOST_EVIDENCE, 1.0)


@compiled
def predict(
    rules: Rules, policy: Perceptron, model: OpponentModel, fight: Fight, out: Prediction
) -> None:
    """Predict the opponent's choice on a frame on which it has control."""
    now, obs, scratch = uninitialised(Fight), uninitialised(NetworkInput), uninitialised(Scratch)
    opponent_view(rules, model.history, fight, model.their_view, now)
    find_decision(rules, now, model.their_view.seat, True, out.inputs.decision)
    encode_view(rules, model.their_view, out.inputs, now, Style.STANDARD.value, obs)
    logits, hidden = forward(policy, obs, scratch), last_hidden(policy, scratch)
    squares = 1e-6
    for unit in hidden:
        squares += unit * unit
    for dim in range(_EMBEDDING):
        out.embedding[dim] = hidden[dim] * (1 / math.sqrt(squares))
    apply_layer(model.correction, out.embedding, out.corrected)  # type: ignore[arg-type]
    for choice in range(CHOICES):
        out.logits[choice], out.plain[choice] = logits[choice], logits[choice] / model.temperature
        out.corrected[choice] += model.trust * logits[choice]
    _softmax(out.plain, out.inputs.decision.mask)
    _softmax(out.corrected, out.inputs.decision.mask)
    share = 1 / (1 + math.exp(-model.evidence))
    for choice in range(CHOICES):
        out.mixed[choice] = share * out.corrected[choice] + (1 - share) * out.plain[choice]


@inlined
def _softmax(logits: Any, mask: Any) -> None:
    to_probabilities(logits, mask, 1.0)
    total = logits.sum()
    for choice in range(CHOICES):
        logits[choice] /= total


@compiled
def update_model(rules: Rules, policy: Perceptron, model: OpponentModel, view: View) -> None:
    """Learn from the last prediction's outcome, and make the next. Call it on every frame."""
    opponent, waited = view.opponent, view.frame - model.pending_frame
    if model.pending_frame and (not opponent.control or not 0 <= waited < HOLD_FRAMES):
        choice = CHOICE_OF[opponent.action]  # 0 for an action that cannot be chosen
        if choice and model.pending.inputs.decision.mask[choice] and 0 < waited <= HOLD_FRAMES:
            _learn(model, model.pending, choice)
        model.pending_frame = 0
    if opponent.control and not model.pending_frame:
        predict(rules, policy, model, view.fight, model.pending)
        model.pending_frame = view.frame


@inlined
def _learn(model: OpponentModel, prediction: Prediction, made: int) -> None:
    """Update the evidence, and take one step of gradient descent on the corrected prediction."""
    ratio = (prediction.corrected[made] + _MIN_PROB) / (prediction.plain[made] + _MIN_PROB)
    evidence = model.evidence + math.log(ratio) - _PENALTY
    model.evidence = min(max(evidence, -MOST_EVIDENCE), MOST_EVIDENCE)
    for choice in range(CHOICES):
        error = (choice == made) - prediction.corrected[choice]
        model.trust += _TRUST_RATE * error * prediction.logits[choice]
        model.correction[choice] += _BIAS_RATE * error
        for dim, value in enumerate(prediction.embedding):
            model.correction[(dim + 1) * CHOICES + choice] += _WEIGHT_RATE * error * value
    model.trust = min(max(model.trust, 0.0), 1.5)
