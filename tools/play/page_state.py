"""What the games and the page share, across their threads."""

import threading
from typing import Any

from msgspec import Struct

from sparring.plugins.reversi.rules import BLACK, PASS, WHITE, Board, name_of

SEATS = {"black": BLACK, "white": WHITE}
_NAP_SECONDS = 0.25
"""Windows lets Ctrl-C through only between waits."""


class Refused(Exception):
    """The page asked for something that cannot be done now. The game goes on."""


class Resigned(Exception):
    """The person left a game for a new one."""


class ShownBoard(Struct, frozen=True):
    """A position as the page draws it."""

    rows: tuple[str, ...]
    scores: tuple[int, int]
    seat: int
    played: int | None
    """The action that led here."""


class PageState:
    """One game at a time: its positions so far, and what the person wants next."""

    def __init__(self, person: str, bot: str) -> None:
        self._names = {"person": person, "bot": bot}
        self._changed = threading.Condition()
        self.seat = BLACK
        """The person's seat."""
        self._version = self._game = 0
        self._frames: list[ShownBoard] = []
        self._asked: Board | None = None
        self._ending: dict[str, str] | None = None
        self._move: int | None = None
        self._next_seat: int | None = None

    # For the thread that plays the games.

    def begin(self, seat: int, first: Board) -> None:
        """Start a new game, with the person in this seat."""
        with self._changed:
            self._game += 1
            self.seat, self._frames = seat, []
            self._asked = self._ending = self._move = self._next_seat = None
            self.show(first, None)

    def show(self, board: Board, played: int | None) -> None:
        """Add a position to those that the page shows."""
        with self._changed:
            self._frames.append(ShownBoard(board.rows, board.scores, board.seat, played))
            self._announce()

    def ask(self, board: Board) -> int:
        """Wait for the person's move."""
        if board.legal_actions == (PASS,):
            return PASS
        with self._changed:
            self._asked, self._move = board, None
            self._announce()
            while self._move is None:
                if self._next_seat is not None:
                    self._asked = None
                    raise Resigned
                self._changed.wait(_NAP_SECONDS)
            return self._move

    def end(self, culprit: str, detail: str) -> int:
        """Show that the game is over, and wait for the person's seat in the next."""
        with self._changed:
            if self._next_seat is None:
                self._ending = {"culprit": culprit, "detail": detail}
                self._announce()
            while self._next_seat is None:
                self._changed.wait(_NAP_SECONDS)
            return self._next_seat

    # For the server's threads.

    def state(self, seen: int, seconds: float) -> dict[str, Any]:
        """All that the page shows, once it differs from version `seen` or time is up."""
        with self._changed:
            self._changed.wait_for(lambda: self._frames and self._version != seen, seconds)
            return {
                **self._names,
                "version": self._version,
                "game": self._game,
                "seat": self.seat,
                "frames": list(self._frames),
                "legal": self._asked.legal_actions if self._asked else (),
                "ending": self._ending,
            }

    def move(self, action: int, game: int, ply: int) -> None:
        """The person's move, in the position that the page shows."""
        with self._changed:
            if self._ending:
                raise Refused("The game is over.")
            if self._asked is None or (game, ply) != (self._game, len(self._frames) - 1):
                raise Refused("It is not your turn yet.")
            if action not in self._asked.legal_actions:
                square = name_of(action) if 0 <= action < PASS else "That"
                raise Refused(f"{square} is not a legal move. Choose a marked square.")
            self._asked, self._move = None, action
            self._announce()

    def restart(self, colour: str) -> None:
        """Ask for a new game, giving up any that is running."""
        with self._changed:
            self._next_seat = SEATS[colour]
            self._announce()

    def _announce(self) -> None:
        self._version += 1
        self._changed.notify_all()
