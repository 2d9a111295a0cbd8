"""A seat that stops its bot in a debugger at one step."""

import os
import pdb
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sparring.core import Player, Seat, Timestamp


class Arrived(Exception):
    """Ends the game once the bot has been brought to its step."""


def is_same_step(one: Timestamp, other: Timestamp) -> bool:
    """Whether two times agree. A game without rounds counts as round 1."""
    return (one.round or 1, one.step) == (other.round or 1, other.step)


class DebugSeat(Seat):
    """At `stop`, it calls `arrive` with the view instead of asking the bot, and raises Arrived."""

    stop: Timestamp | None = None
    arrive: Callable[[Any], None]

    def act(self, view: Any) -> Any:
        """Play as usual until the step comes."""
        if self.stop and is_same_step(self.time, self.stop):
            self.arrive(view)
            raise Arrived
        return super().act(view)

    def act_in_debugger(self, view: Any) -> Any:
        """Ask the bot: in pdb, or else in the debugger that `breakpoint()` is set to open."""
        if sys.breakpointhook is sys.__breakpointhook__ and not os.environ.get("PYTHONBREAKPOINT"):
            debugger = _Pdb()
            answer = self.call(debugger.runcall, self.bot.act, view)
            if debugger.has_quit:
                raise Arrived
            return answer
        return self.call(_stop_before, self.bot.act, view)


class _Pdb(pdb.Pdb):
    """`runcall` returns None when the user quits, which must not pass for the bot's answer."""

    has_quit = False

    def set_quit(self) -> None:
        self.has_quit = True
        super().set_quit()


def _stop_before(act: Callable[[Any], Any], view: Any) -> Any:
    breakpoint()
    return act(view)  # Step into this call to reach the bot.


class CountingSeat(Seat):
    """A seat with no bot, which only lists the times at which it is asked."""

    def __init__(self, index: int) -> None:
        super().__init__(index, "", Player(), 0)
        self.asked: list[Timestamp] = []

    def start(self, rules: Any) -> None:
        """There is no bot to make."""
        self._started = True

    def act(self, view: Any) -> Any:
        """Keep the time, and give any legal answer."""
        self.asked.append(self.time)
        self.think_times.append(0)
        return view.legal_actions[0]

    def end_round(self, result: Any) -> None:
        """There is no bot to tell."""


@contextmanager
def breakpoints(hook: Callable[..., Any]) -> Iterator[None]:
    """Have `breakpoint()` call another function for a while."""
    usual, sys.breakpointhook = sys.breakpointhook, hook
    try:
        yield
    finally:
        sys.breakpointhook = usual
