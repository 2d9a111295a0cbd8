"""Is a new bot better than an old one? Feeds an event's games to a sequential test."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple

from msgspec.structs import replace

from sparring.core.contracts.result import Result
from sparring.core.contracts.schedule import Event
from sparring.core.errors import InputError, unknown
from sparring.core.stats.leads import MIN_SAMPLES, Leads, leads_of
from sparring.core.stats.sprt import Sprt, estimate_elo

NEW, OLD = 0, 1
MEASURES = "wins", "hp"
"""What bots can be judged by: games won, or the lead in points."""
ALIKE_ENOUGH = 50
"""This many samples, all the same, show that more games will tell us nothing."""


def schedule_for(opponents: int, max_games: int) -> tuple[list[tuple[int, int]], int]:
    """The pairs, and games for each, of an event whose bots are NEW, OLD, then any opponents."""
    pool = range(OLD + 1, OLD + 1 + opponents)
    pairs = [(version, other) for other in pool for version in (NEW, OLD)] or [(NEW, OLD)]
    if max_games < 2 * len(pairs):
        raise InputError(f"This comparison needs at least {2 * len(pairs)} games, not {max_games}.")
    return pairs, max_games // (2 * len(pairs)) * 2


def with_shared_seeds(event: Event) -> Event:
    """The event of a comparison, in which NEW and OLD meet any pool with the same luck."""
    return replace(event, shared_seeds=len(event.pairs) > 1)


def checked_measure(by: str) -> str:
    """Return the name of a measure, or raise InputError."""
    if by not in MEASURES:
        raise unknown("measure", by, MEASURES)
    return by


def half_points_of(result: Result, label: str) -> int:
    """2 if a bot won a game, 1 if it drew, and 0 if it lost."""
    lead = (result.p1_score - result.p2_score) * (1 if result.p1 == label else -1)
    return (lead > 0) + (lead >= 0)


class _Played(NamedTuple):
    half_points: int
    """The half points in NEW's favour: those that NEW won, or those that OLD gave away."""
    leads: tuple[int, ...]
    """The lead in NEW's favour in each round."""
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
    held: list[list[_Played]] = field(default_factory=list)
    _first: list[_Played] | None = None

    def evidence_in(self, sample: list[_Played]) -> list[list[_Played]]:
        """The samples that count now that this one has come."""
        if self._first is None:
            self._first = sample
            return [sample]
        self.held.append(sample)
        self.varies |= sample != self._first
        if not self.varies:
            return []
        released, self.held = self.held, []
        return released


class Comparison:
    """Takes results in any order, but judges them in the schedule's, so workers change nothing.

    A forfeit says nothing about strength, so one that comes before a verdict ends it without any.
    """

    def __init__(self, event: Event, test: Sprt, by: str = "wins", stops: bool = True) -> None:
        """Unless it `stops` at a verdict, it judges every game, so that its gain has no bias."""
        self.event, self.test, self.by, self._stops = event, test, checked_measure(by), stops
        if by == "hp" and test.model != "logistic":
            raise InputError("--by hp takes its bounds in logistic Elo: leave --model out.")
        self._links = 1 if len(event.pairs) == 1 else 2
        self.matchups = [
            Matchup(event.entrants[other].label) for _, other in event.pairs[:: self._links]
        ]
        self.counts = [0] * (4 * self._links + 1)
        self.leads = Leads(self._links)
        self.games = 0
        """The number of games judged so far. They are the first ones of the schedule."""
        self.llrs = [(0, 0.0)]
        """The games judged and the log-likelihood ratio, after each cycle of the schedule."""
        self.verdict: str | None = None
        self._waiting: dict[int, _Played] = {}
        self._cycle = 2 * len(event.pairs)
        self._first_forfeit = inf
        self._lead_unit = "in score"

    @property
    def llr(self) -> float:
        """The log-likelihood ratio now."""
        return self.llrs[-1][1]

    @property
    def lead_bounds(self) -> tuple[float, float]:
        """What the test's two gains in Elo come to in points."""
        return self.leads.worth_of(self.test.elo0), self.leads.worth_of(self.test.elo1)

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

    def gains(self, confidence: float = 0.95) -> dict[str, Any]:
        """The gain in Elo and in points, with margins. After a forfeit, they are None."""
        figures: tuple[float | None, ...] = (None,) * 4
        if not self.forfeited:
            figures = *estimate_elo(self.counts, confidence), *self.leads.estimate(confidence)
        named = zip(("elo", "elo_margin", "lead", "lead_margin"), figures, strict=True)
        return {"by": self.by, **dict(named), "lead_unit": self._lead_unit}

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
        version, other = self.event.pairs[result.number % len(self.event.pairs)]
        favoured = self.event.entrants[version if version == NEW else other].label
        if result.rounds:
            self._lead_unit = "HP a round"
        return _Played(half_points_of(result, favoured), leads_of(result, favoured), result.digest)

    def _judge(self, cycle: list[_Played]) -> None:
        first, swapped = cycle[: len(cycle) // 2], cycle[len(cycle) // 2 :]
        for place, matchup in enumerate(self.matchups):
            its = slice(place * self._links, (place + 1) * self._links)
            for sample in matchup.evidence_in(first[its] + swapped[its]):
                self.counts[sum(game.half_points for game in sample)] += 1
                self.leads.add(place, [game.leads for game in sample])
        self.games += len(cycle)
        if self._stops:
            llr, self.verdict = self._test_wins() if self.by == "wins" else self._test_leads()
            self.llrs.append((self.games, llr))
        stuck = all(len(matchup.held) + 1 >= ALIKE_ENOUGH for matchup in self.matchups)
        if not self.verdict and (stuck or self.games >= self.event.total):
            self.verdict = "inconclusive"

    def _test_wins(self) -> tuple[float, str | None]:
        llr = self.test.llr(self.counts)
        return llr, self.test.verdict(llr, self.counts)

    def _test_leads(self) -> tuple[float, str | None]:
        if len(self.leads) < MIN_SAMPLES:
            return 0.0, None
        llr = self.leads.llr(*(bounds := self.lead_bounds))
        return llr, self.test.verdict_for(llr, *self.leads.estimate(), *bounds)
