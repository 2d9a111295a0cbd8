"""Bradley-Terry ratings on the Elo scale, with 95% intervals.

The fit is penalised by Jeffreys' prior (Firth's method). That keeps a bot that wins everything
finite, and takes out the bias of the plain estimate, where a fixed prior would add one.

Games put no upper limit on a gap that the weaker side never scored across. The fit's own interval
ends not far past the smallest gap that explains such a whitewash, so that end is moved further out.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

ELO_PER_LOGIT = 400 / math.log(10)
_Z_95 = NormalDist().inv_cdf(0.975)
_MAX_ITERATIONS = 500
_MAX_STEP = 2.0
_PRECISION = 0.01 / ELO_PER_LOGIT
_MAX_HIDDEN_GAP = 6000 / ELO_PER_LOGIT
"""Chosen by simulation, to cover fields whose true Elo has a standard deviation of up to 2,000."""

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Rating:
    """Elo above the mean of the field, and the ends of its 95% interval."""

    elo: float
    low: float
    high: float


def rate(meetings: Iterable[tuple[str, str, int, int, int]]) -> dict[str, Rating]:
    """Ratings from two labels, and the first one's wins, draws and losses, for any number of pairs.

    A draw is half a win. Every bot must be linked to every other by a chain of games.
    """
    places: dict[str, int] = {}
    rows = [
        (places.setdefault(one, len(places)), places.setdefault(other, len(places)), *counts)
        for one, other, *counts in meetings
    ]
    if not rows:
        return {}
    first, second, won, drawn, lost = np.array(rows).T
    wins, draws = np.zeros((2, len(places), len(places)))
    np.add.at(wins, (first, second), won)
    np.add.at(wins, (second, first), lost)
    np.add.at(draws, (first, second), drawn)
    columns = ELO_PER_LOGIT * _fit(wins, draws + draws.T)
    return dict(zip(places, map(Rating, *columns.tolist()), strict=True))


def _fit(wins: Array, draws: Array) -> Array:
    """Strengths in logits, then their lower and upper ends. Matrices are by bot and opponent."""
    games, points = wins + wins.T + draws, wins + draws / 2
    strengths = np.zeros(len(games))
    for _ in range(_MAX_ITERATIONS):
        expected = 0.5 + 0.5 * np.tanh((strengths[:, None] - strengths) / 2)
        spread = expected * expected.T
        # The prior amounts to virtual drawn games: as many for a pair as its leverage on the fit.
        virtual = games * spread * _variance_of_differences(_inverse_information(games * spread))
        inverse = _inverse_information((games + virtual) * spread)
        step = inverse @ (points + virtual / 2 - (games + virtual) * expected).sum(axis=1)
        longest = np.abs(step).max()
        if longest < _PRECISION:
            break
        strengths += step * min(1, _MAX_STEP / longest)
    # Results vary less than the model has it when some are draws, which it knows nothing of.
    noise = np.maximum(games * spread - draws / 4, 0) + virtual * spread
    errors = np.sqrt((inverse @ _laplacian(noise) * inverse).sum(axis=1))
    skews = _skews(inverse, (games + virtual) * spread * (1 - 2 * expected))
    below, above = (errors * _quantile(z, skews) for z in (-_Z_95, _Z_95))
    down, up = _hidden_gaps(points)
    return np.array([strengths, strengths - np.hypot(below, down), strengths + np.hypot(above, up)])


def _hidden_gaps(points: Array) -> tuple[Array, Array]:
    """How far each bot may lie below its estimate, and above it, with no game to show it.

    A bot can rise, together with all who scored against it directly or through others, and every
    result only becomes likelier. It then gains on the mean by the share of the field left behind.
    The more pairs lie across such gaps, the wider the field is likely to be, and the gaps with it.
    """
    reaches = _transitive_closure(points > 0)
    met = points + points.T > 0
    unbounded = (met & ~(reaches & reaches.T)).sum() / met.sum()
    gap = _MAX_HIDDEN_GAP * math.sqrt(unbounded)
    return gap * (1 - reaches.mean(axis=1)), gap * (1 - reaches.mean(axis=0))


def _transitive_closure(edges: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Whether a chain of edges leads from each bot to each other. Every bot reaches itself."""
    reaches = edges | np.eye(len(edges), dtype=bool)
    while True:
        paths = reaches.astype(np.float32)  # numpy multiplies floats far faster than booleans
        shorter, reaches = reaches, paths @ paths > 0
        if (reaches == shorter).all():
            return reaches


def _skews(inverse: Array, third_cumulants: Array) -> Array:
    """How lopsided the likelihood is along the line on which each bot's strength is least certain.

    After 10-0, "much stronger still" fits the games far better than "much weaker".
    """
    lines = inverse / np.sqrt(inverse.diagonal())
    # The sum over pairs of cumulant * (one's move - other's move) ** 3, multiplied out.
    terms = lines * third_cumulants.sum(axis=1)[:, None] - 3 * third_cumulants @ lines
    skews: Array = (lines**2 * terms).sum(axis=0)
    return skews


def _quantile(z: float, skews: Array) -> Array:
    """Where, in standard errors, a log-gamma likelihood has fallen as far as a normal one at z."""
    return z - skews * z**2 / 6 + skews**2 * z**3 / 36


def _laplacian(weights: Array) -> Array:
    totals: Array = np.diag(weights.sum(axis=1))
    return totals - weights


def _inverse_information(weights: Array) -> Array:
    """Only differences can be known, so this is the inverse for strengths whose mean is 0."""
    shift = 1 / len(weights)
    return np.linalg.inv(_laplacian(weights) + shift) - shift


def _variance_of_differences(covariance: Array) -> Array:
    own = covariance.diagonal()
    variances: Array = own[:, None] + own - 2 * covariance
    return variances
