"""The choices that the search compares, and the mix of them that guards against a best reply.

The candidates and the guesses form a small matrix game. The champion is drawn to the candidates
with the best values, and the opponent to the guesses in which those go most wrong. Both start from
the policy, so the solution is a regularised equilibrium, as in piKL (Jacob et al. 2022).
"""

import math
from typing import Annotated, Any

from sparring.core.intrinsics import assign
from sparring.core.jit import compiled, inlined
from sparring.core.records import Float32, Record, record

CANDIDATES = 8
MOST_GUESSES = 10_000
_MIN_PROB = 1e-3
_PRIOR_GUESSES = 12
"""Mean values are shrunk toward 0, as if this many more guesses had each been worth 0."""
_PRUNE_MARGIN = 10.0
"""A candidate this many logits behind the best is dropped. It is about twice the sampling noise."""
_ITERATIONS = 16


@record
class Candidate(Record):
    """A choice that the search evaluates."""

    choice: int
    column: int
    """Where its values are in each row of the shortlist."""
    prior: float
    """Its unnormalised log-probability under the policy."""
    score: float
    """Its logit against the opponent's latest mix of guesses."""
    mean_score: float
    prob: float


@record
class Shortlist(Record):
    """The candidates not yet pruned. All have been evaluated on the same guesses."""

    value_weight: float
    """The number of logits that one unit of value is worth to the champion."""
    caution: float
    """The same for the opponent. At 0, the opponent is taken to follow the guesses blindly."""
    min_prob: float
    candidates: Annotated[list[Candidate], CANDIDATES]
    count: int
    guesses: int
    values: Annotated[list[Annotated[list[Float32], CANDIDATES]], MOST_GUESSES]
    """A row for each guess."""


@inlined
def fill_shortlist(shortlist: Shortlist, probs: Any) -> None:
    """Shortlist the likeliest choices, and set every choice's probability to 0."""
    shortlist.count = shortlist.guesses = 0
    while shortlist.count < CANDIDATES and probs.max() >= shortlist.min_prob:
        choice, candidate = probs.argmax(), shortlist.candidates[shortlist.count]
        candidate.choice, candidate.column = choice, shortlist.count
        candidate.prior, probs[choice] = math.log(probs[choice]), 0
        shortlist.count += 1
    for choice in range(len(probs)):
        probs[choice] = 0


@compiled
def solve(shortlist: Shortlist) -> None:
    """Set the candidates' probabilities by fictitious play, each side replying to the other."""
    for place in range(shortlist.count):
        shortlist.candidates[place].prob = 0
    for iteration in range(_ITERATIONS):
        _score(shortlist)
        best, total = -math.inf, 0.0
        for place in range(shortlist.count):
            best = max(best, shortlist.candidates[place].score)
        for place in range(shortlist.count):
            total += math.exp(shortlist.candidates[place].score - best)
        for place in range(shortlist.count):
            each, step = shortlist.candidates[place], 1 / (iteration + 1)
            each.prob += step * (math.exp(each.score - best) / total - each.prob)
            each.mean_score += step * (each.score - each.mean_score)


@inlined
def _score(shortlist: Shortlist) -> None:
    """Score the candidates, weighting each guess by how much the present mix would regret it.

    Weighting by value would dwell on the guesses in which no choice helps.
    """
    candidates, count, total = shortlist.candidates, shortlist.count, 1e-9
    for place in range(count):
        candidates[place].score = 0
    for guess in range(shortlist.guesses):
        values, best, regret = shortlist.values[guess], -math.inf, 0.0
        for place in range(count):
            best = max(best, values[candidates[place].column])
        for place in range(count):
            regret += candidates[place].prob * (best - values[candidates[place].column])
        weight = math.exp(min(shortlist.caution * regret, 50))
        total += weight
        for place in range(count):
            candidates[place].score += weight * values[candidates[place].column]
    shrinkage = shortlist.guesses / (shortlist.guesses + _PRIOR_GUESSES)
    for place in range(count):
        each = candidates[place]
        each.score = each.prior + shortlist.value_weight * shrinkage * each.score / total


@inlined
def prune(shortlist: Shortlist) -> None:
    """Drop the candidates that are far behind."""
    solve(shortlist)
    best, kept = -math.inf, 0
    for place in range(shortlist.count):
        best = max(best, shortlist.candidates[place].mean_score)
    for place in range(shortlist.count):
        candidate = shortlist.candidates[place]
        if candidate.mean_score >= best - _PRUNE_MARGIN or candidate.prob > 1 / CANDIDATES:
            assign(shortlist.candidates[kept], candidate)
            kept += 1
    shortlist.count = kept
