"""A league's table of places, and the points that several leagues add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sparring.core.contracts.league import Merit

POINTS = (25, 18, 15, 12, 10, 8, 6, 4, 2, 1)
"""What the places earn, where several leagues are summed."""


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


def placings(merits: Mapping[str, Merit]) -> list[Placing]:
    """The table, best first. Bots of equal merit share the higher place."""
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
