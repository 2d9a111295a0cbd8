"""How a game is shown in a browser."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from sparring.core.contracts.game import Game


@dataclass(frozen=True)
class Film:
    """A game as pictures, worked out in Python so that the browser needs no rules."""

    length: int
    """The number of pictures."""
    data: Any
    """What the script needs in order to draw them: anything that can be JSON."""
    round_starts: tuple[int, ...] = (0,)
    """The first picture of each round. With `first_step`, it ties notes and links to pictures."""
    first_step: int = 0
    """The step that such a picture shows. Each later picture shows the next step."""

    def pictures_of(self, number: int) -> range:
        """The pictures of the round of this number, from 1. It is empty if there is none."""
        edges = *self.round_starts, self.length
        return range(edges[number - 1], edges[number]) if 0 < number < len(edges) else range(0)


class Drawing(ABC):
    """Turns a game's replays into films, and has the script that paints them."""

    script: ClassVar[Path]
    """JavaScript that defines `painter(data, labels)`, which returns `(context, index) => caption`.

    That draws one picture on a 2D canvas, and returns a line of text about it. The manual's page on
    plugins lists what more it may offer.
    """
    libraries: ClassVar[tuple[Path, ...]] = ()
    """Further JavaScript files, which run before the script."""
    size: ClassVar[tuple[int, int]]
    """The width and height that the script draws on."""
    pictures_per_second: ClassVar[float] = 2

    @abstractmethod
    def film(self, game: Game, replay: bytes) -> Film:
        """The film of a replay, which may have been cut short by a fault."""

    def source(self) -> str:
        """The libraries and the script, as one text."""
        return "\n".join(it.read_text(encoding="utf-8") for it in (*self.libraries, self.script))


@dataclass(frozen=True)
class DrawingEntry:
    """A drawing as a plugin offers it."""

    game: str
    drawing: type[Drawing] | str
    """The class, or "module:Class" to put off importing it."""
