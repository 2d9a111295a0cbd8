"""Totals over the stored games: for each pair of bots, and for each bot."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from sparring.core.stats.ratings import Rating, rate
from sparring.core.stats.timing import ThinkTimes, TimeHistogram
from sparring.core.store import Store


class Series(NamedTuple):
    """The games between two bots in the same seats that had the same kind of ending."""

    p1: str
    p2: str
    ending: str
    culprit: str
    wins: int
    draws: int
    losses: int
    """The wins, draws and losses are those of the first seat."""
    p1_score: int
    p2_score: int
    p1_missed: int
    p2_missed: int
    identical: bool
    """All games of these two in these seats went the same way, and none was forfeited."""
    first_win: int | None
    first_draw: int | None
    first_loss: int | None
    """The numbers of the first game that was won, drawn and lost, if there was one."""

    @property
    def games(self) -> int:
        """Games played."""
        return self.wins + self.draws + self.losses

    @property
    def examples(self) -> list[int]:
        """The numbers of its first win, draw and loss, where it has them."""
        firsts = self.first_win, self.first_draw, self.first_loss
        return sorted(number for number in firsts if number is not None)

    @property
    def duplicates(self) -> int:
        """Games that only repeat the first, because neither bot uses chance.

        Where some games differ, the equal ones are independent draws that happened to coincide, as
        they often do on a small board. Dropping those would bias the ratings.
        """
        return self.games - 1 if self.identical else 0


@dataclass
class Tally:
    """A bot's totals, against one opponent or all."""

    wins: int = 0
    draws: int = 0
    losses: int = 0
    score: int = 0
    conceded: int = 0
    faults: int = 0
    missed: int = 0
    """Steps of real-time games that went by without its answer."""

    @property
    def games(self) -> int:
        """Games played."""
        return self.wins + self.draws + self.losses

    @property
    def share(self) -> float:
        """The part of its games that it won, a draw counting half."""
        return (self.wins + self.draws / 2) / self.games

    def add(self, series: Series, seat: int) -> None:
        """Count in games that it played in this seat."""
        self.wins += series.losses if seat else series.wins
        self.draws += series.draws
        self.losses += series.wins if seat else series.losses
        self.score += series.p2_score if seat else series.p1_score
        self.conceded += series.p1_score if seat else series.p2_score
        self.missed += series.p2_missed if seat else series.p1_missed
        if series.culprit == (series.p2 if seat else series.p1):
            self.faults += series.games


@dataclass(kw_only=True)
class Standing(Tally):
    """A bot's line in the standings: its totals, rating and think times."""

    label: str
    rating: Rating
    think_ms: ThinkTimes
    over_budget: int
    """Calls that took longer than the game allows for a step."""


def all_series(store: Store) -> list[Series]:
    """All that the tables need, in one pass over the games."""
    rows = store.query("""
        SELECT p1, p2, ending, culprit,
            sum(p1_score > p2_score), sum(p1_score = p2_score), sum(p1_score < p2_score),
            sum(p1_score), sum(p2_score), sum(p1_missed), sum(p2_missed),
            min(digest) = max(digest) AND ending = 'normal'
                AND count(*) OVER (PARTITION BY p1, p2) = 1,
            min(number) FILTER (WHERE p1_score > p2_score),
            min(number) FILTER (WHERE p1_score = p2_score),
            min(number) FILTER (WHERE p1_score < p2_score)
        FROM games GROUP BY p1, p2, ending, culprit
    """)
    return list(map(Series._make, rows))


def cross_table(played: Iterable[Series]) -> dict[str, dict[str, Tally]]:
    """Each bot's totals against each opponent that it met."""
    table: dict[str, dict[str, Tally]] = defaultdict(dict)
    for series in played:
        table[series.p1].setdefault(series.p2, Tally()).add(series, 0)
        table[series.p2].setdefault(series.p1, Tally()).add(series, 1)
    return dict(table)


def standings(
    store: Store, played: Sequence[Series] | None = None, budget_ms: float | None = None
) -> list[Standing]:
    """The bots that have played, best first: by share of games won, then by score."""
    played = all_series(store) if played is None else played
    ratings = rate(map(_evidence, played))
    lines = {
        label: Standing(
            label=label,
            rating=ratings[label],
            think_ms=times.summary(),
            over_budget=times.calls_over(budget_ms) if budget_ms else 0,
        )
        for label, times in _think_times(store).items()
    }
    for series in played:
        lines[series.p1].add(series, 0)
        lines[series.p2].add(series, 1)
    return sorted(lines.values(), key=lambda it: (-it.share, it.conceded - it.score, it.label))


def _evidence(series: Series) -> tuple[str, str, int, int, int]:
    copies = series.duplicates + 1
    wins, draws, losses = (count // copies for count in (series.wins, series.draws, series.losses))
    return series.p1, series.p2, wins, draws, losses


def _think_times(store: Store) -> dict[str, TimeHistogram]:
    histograms: dict[str, TimeHistogram] = defaultdict(TimeHistogram)
    rows = store.query("SELECT p1, p1_times, p2, p2_times FROM games")
    while chunk := list(islice(rows, 20_000)):
        packed = defaultdict(list)
        for p1, p1_times, p2, p2_times in chunk:
            packed[p1].append(p1_times)
            packed[p2].append(p2_times)
        for label, parts in packed.items():
            histograms[label].add(b"".join(parts))
    return histograms
