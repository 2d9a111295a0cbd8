"""Each bot's totals over the stored games."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice

from sparring.core.store import Store
from sparring.core.timing import ThinkTimes, TimeHistogram

# Each game twice, once as each seat saw it.
SEATS = """(
    SELECT p1 AS label, p2 AS opponent, p1_score AS score, p2_score AS conceded, culprit,
        p1_times AS times, p1_missed AS missed FROM games
    UNION ALL SELECT p2, p1, p2_score, p1_score, culprit, p2_times, p2_missed FROM games
)"""


@dataclass(frozen=True)
class Standing:
    """One line of the table."""

    label: str
    wins: int
    draws: int
    losses: int
    score: int
    conceded: int
    faults: int
    missed: int
    think_ms: ThinkTimes

    @property
    def games(self) -> int:
        """Games played."""
        return self.wins + self.draws + self.losses

    @property
    def share(self) -> float:
        """The part of its games that it won, a draw counting half."""
        return (self.wins + self.draws / 2) / self.games


def standings(store: Store) -> list[Standing]:
    """The bots that have played, best first: by share of games won, then by score."""
    totals = store.query(f"""
        SELECT label, sum(score > conceded), sum(score = conceded), sum(score < conceded),
            sum(score), sum(conceded), sum(culprit = label), sum(missed)
        FROM {SEATS} GROUP BY label
    """)
    times = _think_times(store)
    table = [Standing(*row, times[row[0]].summary()) for row in totals]  # type: ignore[call-arg]
    return sorted(table, key=lambda line: (-line.share, line.conceded - line.score, line.label))


def _think_times(store: Store) -> dict[str, TimeHistogram]:
    histograms: dict[str, TimeHistogram] = defaultdict(TimeHistogram)
    rows = store.query(f"SELECT label, times FROM {SEATS}")
    while chunk := list(islice(rows, 20_000)):
        packed = defaultdict(list)
        for label, times in chunk:
            packed[label].append(times)
        for label, parts in packed.items():
            histograms[label].add(b"".join(parts))
    return histograms
