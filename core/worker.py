"""The worker process: plays the games that its supervisor asks for."""

import logging
import mmap
import os
import traceback
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import psutil

from sparring.core.errors import EngineError, InputError
from sparring.core.event import Event
from sparring.core.match import Referee
from sparring.core.player import Player
from sparring.core.processes import Channel, parent_channel
from sparring.core.seat import Fault, Seat

T = TypeVar("T")


class MeteredSeat(Seat):
    """A slower seat that adds up the memory that its own calls take."""

    _taken = 0

    def act(self, view: Any) -> Any:
        """`Seat.act`, metered."""
        return self._metered(partial(super().act, view))

    def call(self, function: Callable[..., T], *arguments: Any, loading: bool = False) -> T:
        """`Seat.call`, metered."""
        return self._metered(partial(super().call, function, *arguments, loading=loading))

    def _metered(self, call: Callable[[], T]) -> T:
        before = _memory_used()
        answer = call()
        self._taken += _memory_used() - before
        if self._taken > self.memory_mb << 20:
            raise Fault(self.index, "memory", f"It took more than {self.memory_mb} MB.")
        return answer


class Worker:
    """The requests that a worker answers, each by the method of its name."""

    def __init__(self, channel: Channel, event: Event, markers: Path, folder: Path | None) -> None:
        if folder:
            os.chdir(folder)
        self._channel = channel
        with markers.open("r+b") as file:
            shared = memoryview(mmap.mmap(file.fileno(), 0)).cast("q")
        self._markers = shared[:1], shared[1:]
        self._referee = Referee(event, planned_here=folder is None)
        channel.send((os.getpid(), self._referee.game.full_score))

    def prepare(self) -> None:
        """Warm every bot up. One that fails here will fail again in its own games."""
        for entrant in self._referee.event.entrants:
            with suppress(Fault):
                self._referee.load(entrant, 0, partial(self._seat, Seat))
        self._channel.send(None)

    def play(self, numbers: list[int], metered: bool) -> None:
        """Send a result for each game."""
        seat = partial(self._seat, MeteredSeat if metered else Seat)
        for number in numbers:
            self._channel.send(self._referee.play(number, seat))

    def close(self) -> None:
        """Stop the game's engines."""
        self._referee.game.close()

    def _seat(self, kind: type[Seat], index: int, label: str, player: Player, seed: int) -> Seat:
        seat = kind(index, label, player, seed, self._markers[index])
        limits = self._referee.event.limits
        seat.call_seconds, seat.memory_mb = limits.call_seconds, limits.memory_mb
        return seat


class ForwardToParent(logging.Handler):
    """Sends sparring's own notices to the user; bots' prints go to the log file."""

    def __init__(self, channel: Channel) -> None:
        super().__init__()
        self._channel = channel

    def emit(self, record: logging.LogRecord) -> None:
        """Send it as text, since its arguments may not pickle."""
        plain = {"name": record.name, "levelno": record.levelno, "msg": record.getMessage()}
        self._channel.send(logging.makeLogRecord(plain))


def _memory_used() -> int:
    return psutil.Process().memory_info().rss


def serve_parent(serve: Callable[[Channel], None]) -> None:
    """Be a child process: run `serve`, with notices and any failure going to the parent."""
    channel = parent_channel()
    logger = logging.getLogger("sparring")
    logger.setLevel(logging.INFO)
    logger.addHandler(ForwardToParent(channel))
    logger.propagate = False
    try:
        serve(channel)
    except Exception as error:
        expected = isinstance(error, InputError | EngineError)
        with suppress(OSError):  # the parent may be what has failed
            channel.send(error if expected else EngineError(traceback.format_exc()))
    # Not a normal exit, which would wait for any threads that bots left running.
    os._exit(0)


def _answer_requests(channel: Channel) -> None:
    with closing(Worker(channel, *channel.receive())) as worker:
        while request := channel.receive():
            getattr(worker, request[0])(*request[1:])


if __name__ == "__main__":
    serve_parent(_answer_requests)
