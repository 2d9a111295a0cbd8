"""The calls that engine 4.5 makes and a sparring bot is spared: before and after a round's frames.

An AI that was written for that engine needs them to press the same keys. It may still hold a key
from the round before, and it acts on the frame that follows the last.
"""

from dataclasses import dataclass

from sparring.core import Seat
from sparring.fightingice.bot_api.round_loop import compile_extra_calls
from sparring.fightingice.bot_api.view import View

BREAK_FRAMES = 70
"""The empty frames before a round. Another DELAY follow while its first frames are played."""
OPTION = "py4j_offer"


@dataclass(frozen=True)
class Py4jOffer:
    """An engine's promise to make those calls, and where its JVM listens if it has one."""

    port: int = 0
    token: str | None = None
    has_screen: bool = False

    def make_to(self, seat: Seat) -> bool:
        """Before a seat starts: whether its bot is such an AI, and has taken the offer."""
        return seat.offer(OPTION, self)

    def warm_up(self) -> None:
        """Compile what the calls need. The AI does it as it loads, so that no other game waits."""
        if not self.port:
            compile_extra_calls()


def empty_view(control: bool) -> View:
    """The view that stands for an empty frame."""
    return View(frame=-1, control=control)


def answer_empty(seat: Seat, control: bool) -> int:
    """An AI's keys for an empty frame."""
    return int(seat.act(empty_view(control)))


def answer_break(seat: Seat) -> int:
    """Take an AI through the break before a round, and return its keys for the first frame."""
    return [answer_empty(seat, False) for _ in range(BREAK_FRAMES)][-1]
