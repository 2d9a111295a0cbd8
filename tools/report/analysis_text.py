"""An analysis as tables and sentences, for the terminal and the pages alike."""

import math
from dataclasses import dataclass, field

from sparring.core import Analysis, Bookmark, Breakdown, Weakness
from sparring.tools.report.summary import TextTable


@dataclass(frozen=True)
class CostlyMoment:
    """A decision after which a stronger bot thought less of the position."""

    at: Bookmark
    cost: float
    played: str
    advised: str


@dataclass(frozen=True)
class Review:
    """A bot's costliest moments, costliest first."""

    method: str = ""
    """A sentence on who judged which games, and what the costs are in."""
    moments: list[CostlyMoment] = field(default_factory=list)


@dataclass(frozen=True)
class BotAnalysis:
    """All that is shown about one bot."""

    label: str
    games: int
    analysis: Analysis
    review: Review = field(default_factory=Review)

    @property
    def bookmarks(self) -> list[Bookmark]:
        """The steps that it refers to."""
        examples = [it.example for it in self.analysis.findings if it.example]
        return examples + [it.at for it in self.review.moments]


def text_table(table: Breakdown) -> TextTable:
    """A table with its keys as headers."""
    headers = [key.replace("_", " ").capitalize() for key in table.rows[0]]
    return TextTable(headers, [[_cell(it) for it in row.values()] for row in table.rows])


def stake_of(finding: Weakness, unit: str) -> str:
    """What a finding costs, in words. A forfeit has no such figure."""
    return "" if math.isinf(finding.cost) else f"At stake: {finding.cost:,.1f} {unit}."


def moment_text(moment: CostlyMoment) -> str:
    """What happened at a costly moment."""
    return f"{moment.played} cost {moment.cost:,.0f}. The better choice: {moment.advised}."


def fragment_of(bookmark: Bookmark) -> str:
    """The end of a link that opens a page's viewer at a step."""
    round_number, step, _ = bookmark.time
    return (
        f"#game={bookmark.game}" + f"&round={round_number}" * (round_number > 0) + f"&frame={step}"
    )


def _cell(value: str | float) -> str:
    if isinstance(value, str):
        return value
    return f"{value:z,.1f}" if isinstance(value, float) else f"{value:,}"
