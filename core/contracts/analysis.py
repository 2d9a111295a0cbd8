"""What a game can tell about why a bot wins and loses."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sparring.core.contracts.notes import Timestamp


class Appearance(NamedTuple):
    """One of a bot's games."""

    number: int
    seat: int
    replay: bytes
    watchable: bool = True
    """Whether the viewer can show it. Examples are best taken from such games."""


@dataclass(frozen=True)
class Bookmark:
    """A step of a stored game, at which the viewer can be opened."""

    game: int
    time: Timestamp

    def __str__(self) -> str:
        return f"game {self.game}, {self.time}"


@dataclass(frozen=True)
class Weakness:
    """A finding: one way in which a bot loses."""

    name: str
    """A short name that stays the same from run to run, such as `guard low`."""
    text: str
    cost: float
    """What is at stake, in the analysis's `unit`. Findings are ranked by it."""
    example: Bookmark | None = None


@dataclass(frozen=True)
class Breakdown:
    """A table of an analysis. Its rows all have the same keys, and the first names the row."""

    name: str
    title: str
    rows: list[dict[str, str | int | float]]
    json_only: bool = False
    """Whether it is too long to print."""


@dataclass(frozen=True)
class Analysis:
    """The findings and tables about one bot."""

    unit: str = ""
    """That of the findings' costs, such as "HP a round"."""
    findings: list[Weakness] = field(default_factory=list)
    tables: list[Breakdown] = field(default_factory=list)
