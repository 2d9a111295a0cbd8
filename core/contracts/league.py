"""What a league is: who meets whom, and how the bots are ranked afterwards."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from sparring.core.contracts.game import Game

if TYPE_CHECKING:  # plugins import this module, and must not wait for numpy
    from sparring.core.store import Store
    from sparring.core.tournaments.standings import Standing

POINTS = (25, 18, 15, 12, 10, 8, 6, 4, 2, 1)
"""What the places earn, where several leagues are summed."""


class Merit(NamedTuple):
    """How a bot did in a league."""

    key: tuple[float, ...]
    """The highest ranks first."""
    figures: dict[str, float] = {}
    """Columns that the league adds to the table."""


@dataclass(frozen=True)
class Placing:
    """One line of a league's table."""

    place: int
    label: str
    figures: dict[str, float]

    @property
    def points(self) -> int:
        """What the place earns."""
        return POINTS[self.place - 1] if self.place <= len(POINTS) else 0


class League(ABC):
    """A tournament format. The first line of its docstring tells users how it ranks."""

    games: ClassVar[int] = 10
    """For each pair, unless the user says otherwise."""
    has_opponents: ClassVar[bool] = False
    """The bots meet fixed opponents, who are not ranked, instead of each other."""

    def game_options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The game's options, with this league's defaults. Raise InputError if they do not suit."""
        return dict(given)

    def default_opponents(self, options: Mapping[str, Any]) -> list[str]:
        """For when the user names none. Without any, the first bot meets all the others."""
        return []

    @abstractmethod
    def merits(
        self, store: "Store", game: Game, standings: "Sequence[Standing]"
    ) -> dict[str, Merit]:
        """How each bot in `standings` did, by label."""


@dataclass(frozen=True)
class LeagueEntry:
    """A league as a plugin offers it, for `--format`."""

    name: str
    league: type[League] | str
    """The class, or "module:Class" to put off importing it."""
    game: str | None = None
    """The game that it is for; None for any."""


def placings(merits: Mapping[str, Merit]) -> list[Placing]:
    """Best first. Bots of equal merit share the higher place."""
    places: dict[tuple[float, ...], int] = {}
    ranked = sorted(merits.items(), key=lambda item: item[1].key, reverse=True)
    return [
        Placing(places.setdefault(merit.key, place), label, merit.figures)
        for place, (label, merit) in enumerate(ranked, 1)
    ]


def sum_points(leagues: Mapping[str, Sequence[Placing]]) -> list[Placing]:
    """The overall table. Its figures are the points from each league, and their total."""
    earned: dict[str, dict[str, float]] = {}
    for name, table in leagues.items():
        for line in table:
            earned.setdefault(line.label, dict.fromkeys(leagues, 0))[name] = line.points
    totals = {label: sum(points.values()) for label, points in earned.items()}
    return placings(
        {
            label: Merit((total,), {"Points": total, **earned[label]})
            for label, total in totals.items()
        }
    )
