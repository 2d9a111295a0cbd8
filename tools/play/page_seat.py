"""The person's seat: what it does in every game."""

import secrets
from collections.abc import Callable
from datetime import datetime
from typing import Any, ClassVar, TypeVar

from sparring.core import Fault, Player, Seat
from sparring.tools.play.commands import Command, NewGame, Stop
from sparring.tools.play.server import PageServer

C = TypeVar("C", bound=Command)


class PageSeat(Seat):
    """A seat with no bot. A person who leaves forfeits, so that the game is kept."""

    page: ClassVar[str]
    drawing: ClassVar[str] = ""
    """These two are as `PageServer` takes them."""
    options: ClassVar[dict[str, Any]] = {}
    """The game's options that playing a person needs."""

    def __init__(self, index: int, label: str, server: PageServer) -> None:
        super().__init__(index, label, Player(), 0)
        self.started = ""
        """The time of the person's first move, or empty before it."""
        self._server, self._id = server, secrets.randbits(48)
        self._leaving: NewGame | Stop | None = None

    def open_page(self, game: Any, labels: tuple[str, str], record: dict[str, int]) -> None:
        """Show the page a new game. `record` counts the earlier ones by how they ended."""
        about = {"id": self._id, "seat": self.index, "labels": labels, "record": record}
        about |= {"page": self.page, **self.prepare(game, labels)}
        self._server.show(game=about, position=None, ending=None)

    def prepare(self, game: Any, labels: tuple[str, str]) -> dict[str, Any]:
        """Get ready for a game, and return what else its page needs throughout."""
        return {}

    def wait_to_leave(self) -> NewGame | Stop:
        """After the game: wait until a new one is wanted, or the program must end."""
        while not self._leaving:
            self._next_command()
        return self._leaving

    def _wait_for(self, kind: type[C], fits: Callable[[C], bool]) -> C:
        """Wait for a command of the game. Those that do not fit are from tabs that lag behind."""
        while not self._leaving:
            if isinstance(command := self._next_command(), kind) and fits(command):
                self.started = self.started or time_now()
                return command
        how = "cut short when the server stopped" if isinstance(self._leaving, Stop) else "given up"
        raise Fault(self.index, "exit", f"The game was {how}.")

    def _next_command(self) -> Command | Stop | None:
        command = self._server.next_command()
        if isinstance(command, Command) and command.game != self._id:
            return None
        if isinstance(command, NewGame | Stop):
            self._leaving = command
        return command


def time_now() -> str:
    """The local time with its offset from UTC, in ISO 8601."""
    return datetime.now().astimezone().isoformat(timespec="seconds")
