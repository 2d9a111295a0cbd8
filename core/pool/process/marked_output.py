"""Says at the start of each printed line which bot printed it, and when."""

import io
from collections.abc import Callable

from sparring.core.contracts.seat import Seat


class MarkedOutput(io.TextIOWrapper):
    """A text stream that puts `mark()` before each line."""

    mark: Callable[[], str] = str
    _in_line = False

    def write(self, text: str) -> int:
        """Write text, with a mark wherever it begins a line."""
        if not isinstance(text, str) or not text:
            return super().write(text)
        body = text.removesuffix("\n")
        if not self._in_line or "\n" in body:
            if not (mark := self.mark()):  # it is no bot's, and may be a prompt that has no end
                self._in_line = False
                return super().write(text)
            body = mark * (not self._in_line) + body.replace("\n", f"\n{mark}")
        self._in_line = not text.endswith("\n")
        super().write(body if self._in_line else f"{body}\n")
        return len(text)


def mark_of(seat: Seat, game: int | None) -> str:
    """The mark for what a seat's bot prints now, in the game of this number if it has one."""
    number = "" if game is None else f"game {game}, "
    return f"[{seat.label}, {number}{seat.time}] "
