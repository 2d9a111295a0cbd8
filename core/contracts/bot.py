"""What a bot is."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any, ClassVar, NamedTuple
from weakref import WeakValueDictionary

SEATS: WeakValueDictionary[int, Any] = WeakValueDictionary()
"""The seat of each bot that is playing, by its `id`. A bot that held it could not be copied."""


class Round(NamedTuple):
    """One round of a game that has several."""

    points: tuple[int, int]
    """What each seat ended with, such as HP."""
    steps: int


class Outcome(NamedTuple):
    """How a game went. Pairs are in seat order."""

    scores: tuple[int, int]
    steps: int
    replay: bytes = b""
    """In the game's own versioned format. Games that went the same way have equal replays."""
    rounds: tuple[Round, ...] = ()


class Share(NamedTuple):
    """A part of a whole, such as the moves that came from an opening book, out of all moves."""

    part: int
    whole: int

    def __str__(self) -> str:
        percent = f" ({self.part / self.whole:.1%})" if self.whole else ""
        return f"{self.part:,} of {self.whole:,}{percent}"


@dataclass(slots=True)
class GameInfo:
    """What a bot is told as a game starts."""

    seat: int
    """0 for the first player, 1 for the second."""
    rules: Any
    """The game's rules, in the form that its manual page gives."""
    call_seconds: float = 10
    """The seconds that one call may take. A longer call forfeits the game."""


class Bot(ABC):
    """A player. Each game gets a new instance; options are keyword arguments of `__init__`."""

    is_language_model: ClassVar[bool] = False
    """Whether a language model chooses its actions. Some competitions take only such bots."""
    model_parameters: ClassVar[float | None] = None
    """How many parameters that model has, such as 1.5e9."""

    @cached_property
    def rng(self) -> Random:
        """The bot's own generator. The runner seeds it before `__init__` runs."""
        return Random()

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Raise InputError, before any game, if it cannot play this Game with these options."""

    @classmethod
    def files(cls, **options: Any) -> Iterable[Path]:
        """Files that decide its play, besides its source and the options that are paths."""
        return ()

    @classmethod
    def model_size(cls, **options: Any) -> float | None:
        """`model_parameters`, for a bot whose options choose its model."""
        return cls.model_parameters

    @classmethod
    def for_export(cls, folder: Path, **options: Any) -> Mapping[str, Any]:
        """The options of an exported entry. What it would download may be written to `folder`."""
        return options

    @abstractmethod
    def act(self, view: Any) -> Any:
        """Choose what to do. `view.legal_actions` is never empty."""

    def note(self, text: object) -> None:
        """Attach text to the current step, for the viewer. Outside a game this does nothing."""
        if seat := SEATS.get(id(self)):
            seat.add_note(str(text))

    def on_game_start(self, info: GameInfo) -> None:
        """Called once before the first `act`."""

    def on_round_end(self, result: Round) -> None:
        """Called after each round, in a game that has rounds."""

    def on_game_end(self, outcome: Outcome) -> None:
        """Called once after the last `act` of a game that ended normally."""

    def report_shares(self) -> Mapping[str, Share]:
        """Named shares of this game, which a tournament adds up. Called after `on_game_end`."""
        return {}

    def warm_up(self, view: Any) -> None:
        """Compile or load what `act` needs, often just by `self.act(view)`.

        Called once a process, off the clock, on a spare instance after its `on_game_start`.
        """

    @classmethod
    def _warm_up_view(cls, view: Any) -> Any:
        """The game's sample view, as this kind of bot would be shown it."""
        return view
