"""What a league is: who meets whom, and how the bots are ranked afterwards."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

from sparring.core.contracts.game import Game


class Merit(NamedTuple):
    """How a bot did in a league."""

    key: tuple[float, ...]
    """The figures to rank by, in order of importance. The highest ranks first."""
    figures: dict[str, float] = {}
    """Columns that the league adds to the table."""


class League(ABC):
    """A tournament format. The first line of its docstring tells users how it ranks."""

    games: ClassVar[int] = 10
    """The number of games that each pair plays, unless the user says otherwise."""
    has_opponents: ClassVar[bool] = False
    """The bots meet fixed opponents, who are not ranked, instead of each other."""

    def game_options(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """The game's options, with this league's defaults. Raise InputError if they do not suit."""
        return dict(given)

    def default_opponents(self, options: Mapping[str, Any]) -> list[str]:
        """For when the user names none. Without any, the first bot meets all the others."""
        return []

    def baselines(self, options: Mapping[str, Any]) -> list[str]:
        """Bots that join a round robin without being ranked, unless the user has entered them."""
        return []

    @abstractmethod
    def merits(self, store: Any, game: Game, standings: Sequence[Any]) -> dict[str, Merit]:
        """How each bot did, by label, given the event's `Store` and each bot's `Standing`."""


@dataclass(frozen=True)
class LeagueEntry:
    """A league as a plugin offers it, for `--format`."""

    name: str
    league: type[League] | str
    """The class, or "module:Class" to put off importing it."""
    game: str | None = None
    """The game that it is for; None for any."""
