"""What a bot's name stands for."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sparring.core.contracts.bot import Bot


@dataclass(frozen=True)
class BotEntry:
    """A bot as a plugin offers it."""

    name: str
    bot: type[Bot] | str
    """The class, or "module:Class" to put off importing it."""
    game: str | None = None
    """The game that it plays; None for any. A game's own bot shadows a generic namesake."""
    needs: str | None = None
    """For a generic bot: the "module:Class" from which the games that it plays derive."""
    repeats: bool = False
    """For a built-in bot: a seed is known to fix its play, so runs need not check that."""


@dataclass(frozen=True)
class Player:
    """A resolved name: a bot class with its options, or something that the engine hosts."""

    bot: type[Bot] | None = None
    options: dict[str, Any] = field(default_factory=dict)
    hosted: Any = None
    """For a seat with no `act`: whatever the game needs in order to run it."""
    files: tuple[Path, ...] = ()
    """Files that decide its play, besides the class's source and options that are paths."""
    folder: Path | None = None
    """The working folder of its games, if it has one of its own."""
    seeded: bool = True
    """False if it runs a program whose use of chance no seed controls."""
