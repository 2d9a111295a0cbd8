"""The choices that the search compares, and how their values change their probabilities.

Each keeps its logit from the policy and gains more for its value, as in piKL (Jacob et al. 2022).
"""

import math
from typing import Annotated, Any

from sparring.core.intrinsics import assign
from sparring.core.jit import inlined
from sparring.core.records import Record, record

CANDIDATES = 8
_MIN_PROB = 1e-3
_VALUE_WEIGHT = 100.0
"""One HP of expected value is worth one logit. More and less both lose rounds to an exploiter."""
_PRIOR_GUESSES = 12
"""Mean values are shrunk toward 0, as if this many more guesses had each been worth 0."""
_PRUNE_MARGIN = 10.0
"""A candidate this many logits behind the best is dropped. It is about twice the sampling noise."""


@record
class Candidate(Record):
    """A choice that the search evaluates."""

    choice: int
    prior: float
    """Its unnormalised log-probability under the policy."""
    latest: float
    total: float
    """Its value on the latest guess, and the sum over all guesses."""


@record
class Shortlist(Record):
    """The candidates not yet pruned. All have been evaluated on the same guesses."""

    candidates: Annotated[list[Candidate], CANDIDATES]
    count: int
    guesses: int


@inlined
def fill_shortlist(shortlist: Shortlist, probs: Any) -> None:
    """Put the likeliest choices on a blank shortlist, and set every choice's probability to 0."""
    while shortlist.count < CANDIDATES and probs.max() >= _MIN_PROB:
        choice, candidate = probs.argmax(), shortlist.candidates[shortlist.count]
        candidate.choice, candidate.prior, probs[choice] = choice, math.log(probs[choice]), 0
        shortlist.count += 1
    for choice in range(len(probs)):
        probs[choice] = 0


@inlined
def prune(shortlist: Shortlist) -> None:
    """Drop the candidates that are far behind."""
    bar, kept = _best_score(shortlist) - _PRUNE_MARGIN, 0
    for place in range(shortlist.count):
        if _score(shortlist, shortlist.candidates[place]) >= bar:
            assign(shortlist.candidates[kept], shortlist.candidates[place])
            kept += 1
    shortlist.count = kept


@inlined
def write_probabilities(shortlist: Shortlist, probs: Any) -> None:
    """Write the candidates' unnormalised probabilities."""
    best = _best_score(shortlist)
    for place in range(shortlist.count):
        candidate = shortlist.candidates[place]
        probs[candidate.choice] = math.exp(_score(shortlist, candidate) - best)


@inlined
def _score(shortlist: Shortlist, candidate: Candidate) -> float:
    return candidate.prior + _VALUE_WEIGHT * candidate.total / (shortlist.guesses + _PRIOR_GUESSES)


@inlined
def _best_score(shortlist: Shortlist) -> float:
    best = -math.inf
    for place in range(shortlist.count):
        best = max(best, _score(shortlist, shortlist.candidates[place]))
    return best
