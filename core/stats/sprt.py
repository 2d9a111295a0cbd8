"""The generalised sequential probability ratio test (GSPRT) that chess engine testing uses.

A sample is the mean score of a few games that belong together. `counts` says how often each
possible value came up, from all lost to all won: five counts for seat-swapped pairs, and nine for
a pair of each version against one opponent, the old version's losses counting as wins.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import asinh, log, log10, sqrt
from statistics import NormalDist

from sparring.core.errors import InputError, unknown

MAX_ELO = {"logistic": 800, "normalised": 100}
_NORMALISED_SCALE = 800 / log(10)
_PRINTED_PRECISION = 0.1
"""An interval must clear a bound by this much Elo, so that it still does when it is rounded."""
_LOOSEST_ALPHA = 0.1
"""The 95% interval holds "better" to about this error rate, however large `alpha` is."""
_UNSEEN = 1e-3
"""A small count that replaces a count of 0, so that either hypothesis can be fitted."""


@dataclass(frozen=True)
class Sprt:
    """Tests "the gain is `elo0`" against "it is `elo1`"."""

    elo0: float = 0
    elo1: float = 20
    alpha: float = 0.05
    """The chance of "better" when the gain is `elo0`."""
    beta: float = 0.05
    """The chance of "not better" when the gain is `elo1`."""
    model: str = "logistic"

    def __post_init__(self) -> None:
        if self.model not in MAX_ELO:
            raise unknown("Elo model", self.model, MAX_ELO)
        limit = MAX_ELO[self.model]
        if not -limit <= self.elo0 < self.elo1 <= limit:
            raise InputError(
                f"The Elo bounds must rise, within ±{limit} for the {self.model} model:"
                f" not {self.elo0:g} and {self.elo1:g}."
            )
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise InputError("alpha and beta are chances above 0 and below 0.5, such as 0.05.")

    @property
    def bounds(self) -> tuple[float, float]:
        """Wald's limits on the log-likelihood ratio."""
        lower = log(self.beta / (1 - min(self.alpha, _LOOSEST_ALPHA)))
        return lower, log((1 - self.beta) / self.alpha)

    def logistic_elos(self, counts: Sequence[int]) -> tuple[float, float]:
        """`elo0` and `elo1` on the scale of `estimate_elo`, at the spread of these results."""
        if self.model == "logistic":
            return self.elo0, self.elo1
        _, variance = _moments(_with_spread(counts))
        edge = sqrt(variance * _games(counts)) / _NORMALISED_SCALE / _links(counts)
        return _gain(0.5 + self.elo0 * edge, counts), _gain(0.5 + self.elo1 * edge, counts)

    def llr(self, counts: Sequence[int]) -> float:
        """The log-likelihood ratio of the best fit with `elo1` to the best fit with `elo0`."""
        if not any(counts):
            return 0.0
        weights = [count or _UNSEEN for count in counts]
        low, high = (self._fit(weights, elo) for elo in (self.elo0, self.elo1))
        return sum(w * log(one / zero) for w, zero, one in zip(weights, low, high, strict=True))

    def verdict(self, llr: float, counts: Sequence[int]) -> str | None:
        """None while the test must go on, as it does until the estimate agrees with the LLR."""
        lower, upper = self.bounds
        if lower < llr < upper:
            return None
        low, high = self.logistic_elos(counts)
        return self.verdict_for(llr, *estimate_elo(counts), low + _PRINTED_PRECISION, high)

    def verdict_for(
        self, llr: float, gain: float, margin: float, low: float, high: float
    ) -> str | None:
        """The verdict for a gain in any unit, given its margin and the two hypotheses."""
        lower, upper = self.bounds
        if llr >= upper and gain - margin > low:
            return "better"
        return "not better" if llr <= lower and gain < high else None

    def _fit(self, weights: list[float], elo: float) -> list[float]:
        """The likeliest distribution of samples among those with this gain."""
        values, games = _values(weights), _games(weights)
        edge = elo / _links(weights)
        if self.model == "logistic":
            score = 1 / (1 + 10 ** (-edge / 400))
            return _tilted(weights, [value - score for value in values])
        # The constraint, (mean - 1/2) / deviation = ratio, is linearised at the last fit.
        ratio = edge / _NORMALISED_SCALE * sqrt(games)
        fit = [1 / len(weights)] * len(weights)
        for _ in range(10):
            mean, variance = _moments(fit)
            pull = ratio / sqrt(variance) / 2
            gaps = [value - 0.5 - pull * (variance + (value - mean) ** 2) for value in values]
            last, fit = fit, _tilted(weights, gaps)
            if all(abs(old - new) < 1e-8 for old, new in zip(last, fit, strict=True)):
                break
        return fit


def estimate_elo(counts: Sequence[int], confidence: float = 0.95) -> tuple[float, float]:
    """The gain in logistic Elo, and half the width of its interval. Both are finite.

    The interval is Wilson's, with the variance of the samples. It is symmetric on the Elo scale,
    however one-sided the results are.
    """
    weights = _with_spread(counts)
    mean, variance = _moments(weights)
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    logits = 2 * asinh(z * sqrt(variance / sum(weights)) / (2 * mean * (1 - mean)))
    return _gain(mean, counts), _links(counts) * 400 / log(10) * logits


def _with_spread(counts: Sequence[int]) -> Sequence[int]:
    """The counts, with one more at each end if all samples are equal and show no variance."""
    if sum(map(bool, counts)) > 1:
        return counts
    return [counts[0] + 1, *counts[1:-1], counts[-1] + 1]


def _gain(score: float, counts: Sequence[int]) -> float:
    """The logistic Elo for a mean score of samples such as these."""
    return _links(counts) * 400 * log10(score / (1 - score))


def _games(counts: Sequence[float]) -> int:
    """The number of games in one sample."""
    return len(counts) // 2


def _links(counts: Sequence[float]) -> int:
    """1 for a direct match. Through a pool it is 2: new over the pool, and the pool over old."""
    return _games(counts) // 2


def _values(counts: Sequence[float]) -> list[float]:
    return [place / (len(counts) - 1) for place in range(len(counts))]


def _moments(weights: Sequence[float]) -> tuple[float, float]:
    total, weighted = sum(weights), list(zip(weights, _values(weights), strict=True))
    mean = sum(weight * value for weight, value in weighted) / total
    return mean, sum(weight * (value - mean) ** 2 for weight, value in weighted) / total


def _tilted(weights: list[float], gaps: list[float]) -> list[float]:
    """The likeliest distribution under which `gaps` average 0.

    It is weight / (1 + tilt * gap), scaled. Newton's method finds the tilt, kept between the poles.
    """
    terms = list(zip(weights, gaps, strict=True))
    low, tilt, high = -1 / max(gaps), 0.0, -1 / min(gaps)
    for _ in range(100):
        excess = slope = 0.0
        for weight, gap in terms:
            term = gap / (1 + tilt * gap)
            excess += weight * term
            slope += weight * term * term
        if excess * excess < 1e-18 * slope:
            break
        low, high = (tilt, high) if excess > 0 else (low, tilt)
        tilt += excess / slope
        if not low < tilt < high:
            tilt = (low + high) / 2
    total = sum(weights)
    return [weight / total / (1 + tilt * gap) for weight, gap in terms]
