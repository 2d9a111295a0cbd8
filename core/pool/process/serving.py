"""The inside of a child process: it calls the functions that its parent sends."""

import faulthandler
import io
import logging
import os
import signal
import sys
import traceback
from array import array
from bdb import BdbQuit
from collections.abc import Callable, Generator
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Any, NoReturn

import psutil

from sparring.core.contracts.seat import Fault
from sparring.core.errors import EngineError, InputError
from sparring.core.files import shared_cells
from sparring.core.pool.process.channel import Channel
from sparring.core.pool.process.marked_output import MarkedOutput

MAX_PRINTED_BYTES = 100_000_000


class Cell(IntEnum):
    """The int64s that a child shares with its parent's watchdog."""

    FIRST_MARKER = 0
    SECOND_MARKER = 1
    """The two markers are those of the seats, as in `Seat.marker`."""
    HEARTBEAT = 2
    """Counts up while the child waits for another process."""
    PID = 3
    """On Windows, the process that the parent started is only a launcher."""
    BASE_MEMORY = 4
    """The bytes in use before any bot was loaded."""


class MessageKind(IntEnum):
    """What a message from a child holds."""

    ITEM = 0
    RETURN = 1
    ERROR = 2
    LOG = 3


class _Printed(io.FileIO):
    """The child's output. What does not fit is dropped, so that printing is never a fault."""

    count = 0

    def write(self, text: Any) -> int:
        if self.count < MAX_PRINTED_BYTES:
            self.count += len(text)
            fits = self.count < MAX_PRINTED_BYTES
            with suppress(OSError):
                super().write(text if fits else b"\n[Further prints are left out.]\n")
        return len(text)


class ChildServer(logging.Handler):
    """Answers the parent's requests, and sends it sparring's own log messages."""

    def __init__(self) -> None:
        super().__init__()
        # The channel leaves the standard streams, which bots may then use as they like.
        self.channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._printed = _Printed(2, "w", closefd=False)
        # Whole lines, so that those of two processes do not mix in the log.
        self.output = MarkedOutput(self._printed, "utf-8", "backslashreplace", line_buffering=True)
        sys.stdout = sys.stderr = self.output
        self.cells = memoryview(array("q", [0] * len(Cell)))
        self.hosted: Any = None

    @property
    def bytes_written(self) -> int:
        """The bytes that this process has printed or sent to its parent."""
        return self._printed.count + self.channel.bytes_sent

    def emit(self, record: logging.LogRecord) -> None:
        """Send a log record as text, since its arguments may not pickle."""
        self.channel.send((MessageKind.LOG, (record.name, record.levelno, record.getMessage())))

    def answer(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        """Send what a function returns or raises, after any items that it yields."""
        try:
            value = function(*arguments)
            if isinstance(value, Generator):
                for item in value:
                    self.channel.send((MessageKind.ITEM, item))
                value = None
            if not self.output.closed:
                self.output.flush()
            self.channel.send((MessageKind.RETURN, value))
        except (InputError, EngineError, Fault) as error:
            self.channel.send((MessageKind.ERROR, error))
        except Exception:
            self.channel.send((MessageKind.ERROR, EngineError(traceback.format_exc())))


server: ChildServer
"""This process's server. It exists only in a child process."""


def serve() -> NoReturn:
    """Be a child process, until the parent hangs up."""
    global server
    server = ChildServer()
    faulthandler.enable()
    if not os.environ.get("PYTHONBREAKPOINT"):
        sys.breakpointhook = _refuse_breakpoint
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # so that a KeyboardInterrupt is a bot's doing
    logger = logging.getLogger("sparring")
    logger.handlers, logger.propagate = [server], False
    logger.setLevel(logging.INFO)
    status = 0
    try:
        while request := server.channel.receive():
            server.answer(*request)
        if hasattr(server.hosted, "close"):
            server.hosted.close()
    except BaseException as error:
        status = 1
        if not isinstance(error, EOFError | BrokenPipeError):
            traceback.print_exc()
    finally:
        os._exit(status)  # a normal exit would wait for any threads that bots left running


def _refuse_breakpoint(*_: Any, **__: Any) -> NoReturn:
    raise BdbQuit(
        "breakpoint() needs the terminal. Play a single game, with two bots and --games 1, or run"
        " sparring debug on this one."
    )


def attach(cells: Path, folder: Path) -> None:
    """The first request: share the cells, and go to the working folder."""
    server.cells = shared_cells(cells)
    server.cells[Cell.PID] = os.getpid()
    with suppress(OSError):  # Windows keeps a file for as long as it is mapped
        cells.unlink()
    os.chdir(folder)


def make_hosted(kind: Callable[..., object], *arguments: Any) -> None:
    """Make the object whose methods later requests call."""
    server.hosted = kind(*arguments)
    server.cells[Cell.BASE_MEMORY] = psutil.Process().memory_info().rss


def call_hosted(method: str, *arguments: Any) -> Any:
    """Call a method of that object."""
    return getattr(server.hosted, method)(*arguments)
