"""Is a new bot better than an old one? Feeds an event's games to a sequential test."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from sparring.core.contracts.result import Result
from sparring.core.contracts.schedule import Event
from sparring.core.errors import InputError
from sparring.core.stats.sprt import Sprt

NEW, OLD = 0, 1
ALIKE_ENOUGH = 50
"""This many samples, all the same, show that more games will tell us nothing."""


def schedule_for(opponents: int, max_games: int) -> tuple[list[tuple[int, int]], int]:
    """The pairs, and games for each, of an event whose bots are NEW, OLD, then any opponents."""
    pool = range(OLD + 1, OLD + 1 + opponents)
    pairs = [(version, other) for other in pool for version in (NEW, OLD)] or [(NEW, OLD)]
    if max_games < 2 * len(pairs):
        raise InputError(f"This comparison needs at least {2 * len(pairs)} games, not {max_games}.")
    return pairs, max_games // (2 * len(pairs)) * 2


class _Played(NamedTuple):
    half_points: int
    """The half points in NEW's favour: those that NEW won, or those that OLD gave away."""
    digest: int


@dataclass
class Matchup:
    """The samples against one opponent.

    While they are all the same games, the bots look deterministic, and only the first counts. Once
    two differ, the seed does matter, and each is a fair draw: dropping those that happen to repeat
    would weigh rare games above common ones.
    """

    opponent: str
    varies: bool = False
    held: list[int] = field(default_factory=list)
    _first: list[_Played] | None = None

    def evidence_in(self, sample: list[_Played]) -> list[int]:
        """The samples, as half points, that count now that this one has come."""
        value = sum(game.half_points for game in sample)
        if self._first is None:
            self._first = sample
            return [value]
        self.held.append(value)
        self.varies |= sample != self._first
        if not self.varies:
            return []
        released, self.held = self.held, []
        return released


class Comparison:
    """Takes results in any order, but judges them in the schedule's, so workers change nothing.

    A forfeit says nothing about strength, so one that comes before a verdict ends it without any.
    """

    def __init__(self, event: Event, test: Sprt) -> None:
        self.event, self.test = event, test
        self._links = 1 if len(event.pairs) == 1 else 2
        self.matchups = [
            Matchup(event.entrants[other].label) for _, other in event.pairs[:: self._links]
        ]
        self.counts = [0] * (4 * self._links + 1)
        self.games = 0
        """The number of games judged so far. They are the first ones of the schedule."""
        self.llr = 0.0
        self.verdict: str | None = None
        self._waiting: dict[int, _Played] = {}
        self._cycle = 2 * len(event.pairs)
        self._first_forfeit = inf

    @property
    def forfeited(self) -> bool:
        """Whether a forfeit is among the next games to judge, so that no verdict can come."""
        return not self.verdict and self._first_forfeit < self.games + self._cycle

    @property
    def finished(self) -> bool:
        """Whether further games would change nothing."""
        return bool(self.verdict) or self.forfeited

    @property
    def duplicates(self) -> int:
        """Games that were judged but do not count."""
        return 2 * self._links * sum(len(matchup.held) for matchup in self.matchups)

    def add(self, results: Iterable[Result]) -> None:
        """Count games in, until it is finished."""
        for result in results:
            if self.finished:
                return
            if result.culprit:
                self._first_forfeit = min(self._first_forfeit, result.number)
            else:
                self._waiting[result.number] = self._played(result)
            # Whole cycles only, so that no opponent weighs more than another.
            while not self.verdict:
                numbers = range(self.games, self.games + self._cycle)
                if not all(number in self._waiting for number in reversed(numbers)):
                    break
                self._judge([self._waiting.pop(number) for number in numbers])

    def _played(self, result: Result) -> _Played:
        version, _ = self.event.pairs[result.number % len(self.event.pairs)]
        lead = result.p1_score - result.p2_score
        if (result.p1 == self.event.entrants[version].label) != (version == NEW):
            lead = -lead
        return _Played((lead > 0) + (lead >= 0), result.digest)

    def _judge(self, cycle: list[_Played]) -> None:
        first, swapped = cycle[: len(cycle) // 2], cycle[len(cycle) // 2 :]
        for place, matchup in enumerate(self.matchups):
            its = slice(place * self._links, (place + 1) * self._links)
            for value in matchup.evidence_in(first[its] + swapped[its]):
                self.counts[value] += 1
        self.games += len(cycle)
        self.llr = self.test.llr(self.counts)
        self.verdict = self.test.verdict(self.llr, self.counts)
        stuck = all(len(matchup.held) + 1 >= ALIKE_ENOUGH for matchup in self.matchups)
        if not self.verdict and (stuck or self.games >= self.event.total):
            self.verdict = "inconclusive"
