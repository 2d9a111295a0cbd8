"""What a game adapter is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from sparring.core.contracts.analysis import Analysis, Appearance
from sparring.core.contracts.bot import Outcome
from sparring.core.contracts.notes import Timestamp
from sparring.core.contracts.player import Player
from sparring.core.contracts.seat import Seat
from sparring.core.errors import InputError


@dataclass(frozen=True)
class Verdict:
    """How a replay compares with the rules as they are here."""

    steps: int
    """The number of steps on which the replay and the rules agree."""
    difference: str | None = None
    """The first difference in words, or None if there is none."""
    note: str | None = None


class Game(ABC):
    """Plays games between two seats. Its options are keyword arguments of `__init__`.

    `__init__` checks them, raising InputError, and starts nothing: stored results are opened with
    it too. One instance plays many games.
    """

    default_bots: ClassVar[tuple[str, ...]] = ()
    """Who plays in a tournament that names nobody."""
    budget_ms: ClassVar[float | None] = None
    """The time that a bot has for one step under the game's own rules, if they set one."""
    brief_settings: ClassVar[Mapping[str, Any]] = {}
    """Options that make a game short, for the first trial of a submission."""
    full_score: int = 1
    """What a seat scores when the other one forfeits."""
    realtime: bool = False
    """Whether the clock shapes play, so that a seed does not fix the game."""
    mirrors: bool = False
    """Whether each bot's process can step a copy of the game, and swap answers by `Seat.link`."""

    @abstractmethod
    def play(self, seats: tuple[Seat, Seat], seed: int) -> Outcome:
        """Call `start` on both seats, then `act` as the game requires.

        Let a seat's Fault pass, after setting its `partial` outcome if there is a replay to keep.
        """

    @classmethod
    def choices(cls) -> dict[str, list[str]]:
        """For `sparring list`: what there is to choose from here, such as engines, by title."""
        return {}

    def admit(self, label: str, player: Player) -> None:
        """Raise InputError, before any game, if a player cannot take part."""
        if player.bot is None:
            raise InputError(f"{label} must be hosted by an engine that this game does not use.")

    def settings(self) -> dict[str, Any]:
        """Plain data that replaces the options given when the game is rebuilt elsewhere or later.

        A game whose options name files returns their contents here, so that results stand alone.
        """
        return {}

    def verify(self, replay: bytes) -> Verdict:
        """Play a replay of this game again, and compare."""
        raise InputError(f"{type(self).__name__} cannot verify its replays.")

    def playthrough(self, replay: bytes) -> Iterator[str]:
        """A line for each step of a replay: where it is, what was played, and the state after."""
        raise InputError(f"{type(self).__name__} cannot spell its replays out.")

    def analyse(self, games: Iterable[Appearance]) -> Analysis:
        """For `sparring analyse`: what these games of one bot show, beyond their scores."""
        return Analysis()

    def retrace(self, replay: bytes, seat: Seat) -> Iterator[str | None]:
        """For `sparring debug`: start a seat, and give it its views of a replay, whatever it says.

        After each `act`, yield how the answer differs from the replay's, or None if it does not.
        Without this method, `sparring debug` plays the game again from its seed.
        """
        raise InputError(f"{type(self).__name__} cannot retrace its replays.")

    def save_position(self, path: Path, replay: bytes, time: Timestamp, view: Any) -> None:
        """Write a file for the view that `retrace` gave a seat at this time."""
        raise InputError(f"{type(self).__name__} cannot save positions.")

    @classmethod
    def view_at(cls, position: Any, seat: int | None, **options: Any) -> Any:
        """The view of a position: a file's Path, or the game's own form. `options` are its own."""
        raise InputError(f"{cls.__name__} has no positions.")

    def sample(self) -> tuple[Any, Any] | None:
        """Rules and a first-seat view on which bots can warm up."""
        return None

    def warm_up(self) -> None:
        """Compile or load what `play` needs."""

    def close(self) -> None:
        """Stop whatever `play` started."""


@dataclass(frozen=True)
class GameEntry:
    """A game as a plugin offers it."""

    name: str
    game: type[Game] | str
    """The class, or "module:Class" to put off importing it."""


@dataclass(frozen=True)
class GameOption:
    """Lists one of a game's options in `--help`, which imports no game."""

    game: str
    name: str
    help: str
    metavar: str | None = None
    """The name of the flag's value in `--help`. If it is None, the flag is a switch."""
    per_bot: bool = False
    """Takes one value, or one for each bot. The game is given a mapping by label."""
