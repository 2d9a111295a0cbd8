"""Evidence from the lead in points, such as HP, which says more about a game than who won it.

Elo is turned into points by one model: a round's lead is normal, with the spread that was seen, and
a game goes to whoever wins most of its rounds.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, sqrt
from statistics import NormalDist, fmean

from sparring.core.contracts.result import Result

MIN_SAMPLES = 10
"""Fewer samples than this say too little about their own variance to decide anything."""
_PRIOR_SAMPLES = 4
"""Samples that happen to be equal show no variance, so it starts from this many usual ones."""
_LEAST_SPREAD = 0.1


def leads_of(result: Result, label: str) -> tuple[int, ...]:
    """A bot's lead in each round. In a game without rounds, it is the one lead in score."""
    ends = [each.points for each in result.rounds] or [(result.p1_score, result.p2_score)]
    sign = 1 if result.p1 == label else -1
    return tuple(sign * (first - second) for first, second in ends)


@dataclass
class _Moments:
    """A running mean, and the sum of squared deviations from it."""

    count: int = 0
    mean: float = 0
    squares: float = 0

    def add(self, value: float) -> None:
        self.count += 1
        step = value - self.mean
        self.mean += step / self.count
        self.squares += step * (value - self.mean)


class Leads:
    """The points a round that a new version gains over an old one."""

    def __init__(self, links: int) -> None:
        """`links` is 1 for a direct match, and 2 if both versions meet a pool."""
        self._links = links
        self._samples, self._rounds_a_game = _Moments(), _Moments()
        self._rounds: dict[tuple[int, int], _Moments] = defaultdict(_Moments)

    def __len__(self) -> int:
        return self._samples.count

    def add(self, opponent: int, games: Sequence[Sequence[int]]) -> None:
        """Count a sample: the leads in NEW's favour, for each link in one seat, then the other."""
        self._samples.add(sum(map(fmean, games)) / 2)
        for place, leads in enumerate(games):
            self._rounds_a_game.add(len(leads))
            for lead in leads:
                self._rounds[opponent, place % self._links].add(lead)

    def estimate(self, confidence: float = 0.95) -> tuple[float, float]:
        """The gain, and half the width of its interval."""
        z = NormalDist().inv_cdf((1 + confidence) / 2)
        student = z + (z**3 + z) / (4 * max(len(self) - 1, 1))  # Fisher's expansion of t
        return self._samples.mean, student * sqrt(self._variance() / len(self))

    def worth_of(self, elo: float) -> float:
        """The gain in points that would be worth this logistic Elo between even bots."""
        chance = 1 / (1 + 10 ** (-elo / self._links / 400))
        # The games won grow this many times faster than the rounds won.
        others = round(self._rounds_a_game.mean) - 1
        steepness = (others + 1) * comb(others, others // 2) / (1 << others)
        return self._links * NormalDist().inv_cdf(chance) / steepness * self._spread()

    def llr(self, low: float, high: float) -> float:
        """The log-likelihood ratio of a gain of `high` points to one of `low`."""
        return len(self) * (high - low) * (self._samples.mean - (low + high) / 2) / self._variance()

    def _spread(self) -> float:
        """The standard deviation of a round's lead between two given bots."""
        pairs = self._rounds.values()
        variance = sum(it.squares for it in pairs) / sum(it.count - 1 for it in pairs)
        return max(sqrt(variance), _LEAST_SPREAD)

    def _variance(self) -> float:
        """The variance of a sample."""
        if_independent = self._spread() ** 2 * self._links / (2 * self._rounds_a_game.mean)
        squares = self._samples.squares + _PRIOR_SAMPLES * if_independent
        return squares / (len(self) - 1 + _PRIOR_SAMPLES)
