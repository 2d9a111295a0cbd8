"""A model of this opponent, learnt during the game.

It weighs three hypotheses by how well each has predicted the choices observed so far.
"""

import math
from enum import IntEnum
from typing import Annotated, Any

from sparring.bots.champion.features import NetworkInput, encode_view
from sparring.bots.champion.history import History, opponent_view
from sparring.bots.champion.styles import Style
from sparring.bots.champion.weights import HIDDEN, Weights
from sparring.bots.common.action_space import CHOICES, HOLD_FRAMES, InputState, find_decision
from sparring.bots.common.perceptron import (
    Perceptron,
    Scratch,
    apply_layer,
    forward,
    last_hidden,
    sample_index,
    to_probabilities,
)
from sparring.core.intrinsics import uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Float32, Record, record
from sparring.core.rng import Rng
from sparring.fightingice import Fight, Rules, View
from sparring.fightingice.features import CHOICE_OF


class Hypothesis(IntEnum):
    """A way in which the opponent may choose."""

    POLICY = 0
    """As the champion's own policy would."""
    EXPLOITER = 1
    """As the network that was trained to beat that policy would."""
    HABITS = 2
    """By a linear correction on the policy's last hidden layer, trained on each choice observed."""


HYPOTHESES = len(Hypothesis)
_EMBEDDING = HIDDEN[-1]
_FIRST_TRUST, _FIRST_EVIDENCE = 0.5, (0.0, 0.0, -3.0)
_TRUST_RATE, _BIAS_RATE, _WEIGHT_RATE = 0.01, 0.03, 1.2
_LEAST_EVIDENCE = -10.0
_PENALTIES = (0.0, 0.0, 0.7)
"""In nats for each choice. The correction's noise costs rounds against a strong opponent, and even
against the policy itself it gains about half of its penalty."""
_MIN_PROB = 0.02
"""Added to the probabilities that are compared, as a choice seen mid-gesture is misread."""


@record
class Prediction(Record):
    """The probabilities of the opponent's choices at one decision, under one hypothesis."""

    inputs: InputState
    probs: Annotated[list[Float32], CHOICES]
    logits: Annotated[list[Float32], CHOICES]
    embedding: Annotated[list[Float32], _EMBEDDING]
    """The policy's last hidden layer, scaled to unit length. Only HABITS sets it."""


@record
class OpponentModel(Record):
    """What has been learnt about this opponent. Make one with `new_model`."""

    networks: Annotated[list[Perceptron], HYPOTHESES]
    evidence: Annotated[list[float], HYPOTHESES]
    """The log-odds of each hypothesis against the likeliest."""
    trust: float
    """The weight of the policy's logits in the corrected prediction."""
    correction: Annotated[list[Float32], (_EMBEDDING + 1) * CHOICES]
    """A linear layer, in the layout that `apply_layer` takes."""
    history: History
    their_view: View
    pending: Annotated[list[Prediction], HYPOTHESES]
    pending_frame: int
    """The frame of the predictions that are waiting for their outcome, or 0."""


@record
class _Odds(Record):
    each: Annotated[list[Float32], HYPOTHESES]


def new_model(weights: Weights, learns: bool) -> OpponentModel:
    """The model at the start of a game. One that will not learn relies on the policy alone."""
    policy = weights.packed_policy.perceptron
    networks = policy, weights.packed_exploiter.perceptron, policy
    evidence = _FIRST_EVIDENCE if learns else (0.0, -math.inf, -math.inf)
    return OpponentModel(networks, evidence, _FIRST_TRUST)


@inlined
def draw_hypothesis(model: OpponentModel, rng: Rng) -> int:
    """Sample a hypothesis by its evidence."""
    odds: Any = uninitialised(_Odds).each
    for hypothesis in range(HYPOTHESES):
        odds[hypothesis] = math.exp(model.evidence[hypothesis])
    return sample_index(odds, rng)


@compiled
def predict(
    rules: Rules, model: OpponentModel, hypothesis: int, fight: Fight, out: Prediction
) -> None:
    """Predict the opponent's choice on a frame on which it has control."""
    now, obs, scratch = uninitialised(Fight), uninitialised(NetworkInput), uninitialised(Scratch)
    opponent_view(rules, model.history, fight, model.their_view, now)
    find_decision(rules, now, model.their_view.seat, True, out.inputs.decision)
    encode_view(rules, model.their_view, out.inputs, now, Style.STANDARD.value, obs)
    logits = forward(model.networks[hypothesis], obs, scratch)
    for choice in range(CHOICES):
        out.logits[choice] = out.probs[choice] = logits[choice]
    if hypothesis == Hypothesis.HABITS:
        _correct(model, last_hidden(model.networks[hypothesis], scratch), out)
    probs: Any = out.probs
    to_probabilities(probs, out.inputs.decision.mask, 1.0)
    total = probs.sum()
    for choice in range(CHOICES):
        probs[choice] /= total


@inlined
def _correct(model: OpponentModel, hidden: Any, out: Prediction) -> None:
    squares = 1e-6
    for unit in hidden:
        squares += unit * unit
    for dim in range(_EMBEDDING):
        out.embedding[dim] = hidden[dim] * (1 / math.sqrt(squares))
    apply_layer(model.correction, out.embedding, out.probs)  # type: ignore[arg-type]
    for choice in range(CHOICES):
        out.probs[choice] += model.trust * out.logits[choice]


@compiled
def update_model(rules: Rules, model: OpponentModel, view: View) -> None:
    """Learn from the last predictions' outcome, and make the next. Call it on every frame."""
    opponent, waited = view.opponent, view.frame - model.pending_frame
    if model.pending_frame and (not opponent.control or not 0 <= waited < HOLD_FRAMES):
        choice = CHOICE_OF[opponent.action]  # 0 for an action that cannot be chosen
        if choice and model.pending[0].inputs.decision.mask[choice] and 0 < waited <= HOLD_FRAMES:
            _weigh(model, choice)
            _learn_habit(model, model.pending[Hypothesis.HABITS.value], choice)
        model.pending_frame = 0
    if opponent.control and not model.pending_frame:
        for hypothesis in range(HYPOTHESES):
            predict(rules, model, hypothesis, view.fight, model.pending[hypothesis])
        model.pending_frame = view.frame


@inlined
def _weigh(model: OpponentModel, made: int) -> None:
    """Update the evidence by Bayes' rule, but rule nothing out, as an opponent may change."""
    evidence, best = model.evidence, -math.inf
    for each in range(HYPOTHESES):
        evidence[each] += math.log(model.pending[each].probs[made] + _MIN_PROB) - _PENALTIES[each]
        best = max(best, evidence[each])
    for each in range(HYPOTHESES):
        evidence[each] = max(evidence[each] - best, _LEAST_EVIDENCE)


@inlined
def _learn_habit(model: OpponentModel, prediction: Prediction, made: int) -> None:
    """Take one step of gradient descent on the corrected prediction."""
    for choice in range(CHOICES):
        error = (choice == made) - prediction.probs[choice]
        model.trust += _TRUST_RATE * error * prediction.logits[choice]
        model.correction[choice] += _BIAS_RATE * error
        for dim, value in enumerate(prediction.embedding):
            model.correction[(dim + 1) * CHOICES + choice] += _WEIGHT_RATE * error * value
    model.trust = min(max(model.trust, 0.0), 1.5)
