"""The one class of child process. Workers, bots, checks and evolution all run in it."""

import logging
import math
import os
import signal
import subprocess
import sys
import sysconfig
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, TypeVar, cast
from uuid import uuid4

import psutil

from sparring.core.contracts.seat import IDLE, LOADING, Limits
from sparring.core.files import RUNNERS_NUMPY, shared_cells
from sparring.core.pool.process import reaper, serving
from sparring.core.pool.process.channel import Channel
from sparring.core.pool.process.lifetime import (
    Process,
    scratch_folder,
    start_process,
    started_by_bots,
    stop_process,
)
from sparring.core.pool.process.reaper import SCRATCH
from sparring.core.pool.process.serving import Cell, MessageKind

T = TypeVar("T")
Launch = Callable[[Path | None], tuple[Process, Channel]]
"""Starts a process that runs `serving.serve`, and prints to the given file or to our stderr."""

WATCH_SECONDS = 0.02
_SCAN_SECONDS = 0.1
# Exit statuses that usually come from outside: an operator, or a system short of memory.
_KILLED = {-signal.SIGTERM, -getattr(signal, "SIGKILL", signal.SIGTERM)}


class Died(Exception):
    """A child process ended, or was ended for passing a limit."""

    def __init__(self, ending: str, detail: str, markers: list[int], killed: bool = False) -> None:
        super().__init__(detail)
        self.ending, self.detail, self.killed = ending, detail, killed
        self.seat = next((seat for seat, it in enumerate(markers) if it != IDLE), None)
        """The seat whose call was running, if there was one."""
        self.loading = LOADING in markers


def child_environment(libraries: str = "") -> dict[str, str]:
    """Ours, with the same modules to import, a fixed order of sets and one thread for numpy.

    The modules in the folder `libraries` hide ours, but not those of the standard library.
    """
    first = [sysconfig.get_path("stdlib"), libraries] if libraries else []
    return {
        **({RUNNERS_NUMPY: version("numpy")} if libraries else {}),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        **os.environ,
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": os.pathsep.join(map(os.path.abspath, [*first, *sys.path])),
        SCRATCH: str(scratch_folder()),
    }


def spawn(log_file: Path | None, libraries: str = "") -> tuple[Process, Channel]:
    """Start a new interpreter.

    Unlike `multiprocessing`, this does not run the user's main script again, and it works inside
    daemon processes such as Dask's workers.
    """
    with log_file.open("ab") if log_file else nullcontext() as output:
        process = start_process(
            [sys.executable, "-P", "-u", "-c", f"from {serving.__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=output,
            env=child_environment(libraries),
        )
    return process, Channel(cast(IO[bytes], process.stdout), cast(IO[bytes], process.stdin))


class Child:
    """Calls functions in another process, which is killed if it passes a limit.

    Its errors are raised here, and its death as `Died`. One thread at a time may make requests.
    """

    def __init__(
        self,
        limits: Limits,
        log_file: Path | None = None,
        folder: Path | None = None,
        launch: Launch = spawn,
    ) -> None:
        """Start a process that prints to `log_file` and works in `folder`."""
        self.limits = limits
        self._cells_file = scratch_folder() / uuid4().hex
        self._cells_file.write_bytes(bytes(8 * len(Cell)))
        self._cells = shared_cells(self._cells_file)
        self._process, self._channel = launch(log_file)
        self._idle_seconds = limits.loading_seconds
        self._unanswered = self._messages = 0
        self._busy = threading.Event()
        self._verdict: Died | None = None
        self._handle: psutil.Process | None = None
        self._descendants: list[psutil.Process] = []
        self._next_scan = self._next_measure = 0.0
        weakref.finalize(self, _stop_if_ours, self._process, os.getpid()).atexit = False
        self.post(serving.attach, self._cells_file, folder or Path.cwd())
        threading.Thread(target=_watch, args=(weakref.ref(self), self._busy), daemon=True).start()

    @property
    def pid(self) -> int:
        """Its process id."""
        return self._process.pid

    @property
    def is_alive(self) -> bool:
        """Whether its process still runs."""
        return self._process.poll() is None

    def post(self, function: Callable[..., object], *arguments: Any) -> None:
        """Have a function called, without waiting. The next call raises its error, if any."""
        self._unanswered += 1
        with suppress(OSError, ValueError):  # if it has died, the next answer says so
            self._channel.send((function, arguments))

    def call(self, function: Callable[..., T], *arguments: Any, seconds: float | None = None) -> T:
        """A module-level function's result. Outside bots' calls it may take `seconds`."""
        self._begin(function, arguments, seconds)
        return cast(T, self._receive()[1])

    def host(self, kind: Callable[..., object], *arguments: Any) -> None:
        """Make an object there for `ask` and `stream`. The memory limit counts from then on."""
        self.post(serving.make_hosted, kind, *arguments)

    def ask(self, method: str, *arguments: Any, seconds: float | None = None) -> Any:
        """Call a method of the hosted object, and return its result."""
        return self.call(serving.call_hosted, method, *arguments, seconds=seconds)

    def stream(self, method: str, *arguments: Any, seconds: float | None = None) -> Iterator[Any]:
        """Start a generator of the hosted object now. Read it to its end, or close the child."""
        self._begin(serving.call_hosted, (method, *arguments), seconds)
        return (item for _, item in iter(self._receive, (MessageKind.RETURN, None)))

    def kill(self) -> None:
        """End it at once, with all that it started. Any thread may call this."""
        stop_process(self._process)
        for process in self._descendants:  # one may have left the group, and lost its parent
            reaper.kill_tree(process)
        self._busy.set()

    def close(self, patience: float = 0) -> None:
        """End it, after giving it some seconds to stop its engines."""
        with suppress(OSError, ValueError, subprocess.TimeoutExpired):
            if patience and not self._unanswered:
                self._channel.send(None)
                self._process.wait(patience)
        self.kill()
        self._channel.close()
        with suppress(OSError):
            self._cells_file.unlink()

    def _begin(
        self, function: Callable[..., object], arguments: Any, seconds: float | None
    ) -> None:
        self._idle_seconds = seconds or self.limits.loading_seconds
        self._busy.set()
        self.post(function, *arguments)

    def _receive(self) -> tuple[MessageKind, Any]:
        """The next item or result of the last request."""
        while True:
            try:
                reply, value = self._channel.receive()
            except (EOFError, ValueError):  # the second, once the channel is closed
                raise self._cause_of_death() from None
            self._messages += 1
            if reply is MessageKind.LOG:
                logging.getLogger(value[0]).log(value[1], "%s", value[2])
                continue
            # A call can take too much and return between two looks of the watchdog.
            if time.monotonic() > self._next_measure and self._is_over_memory():
                self.kill()
                raise self._cause_of_death()
            if reply is MessageKind.ITEM:
                return reply, value
            self._unanswered -= 1
            if not self._unanswered:
                self._busy.clear()
            if reply is MessageKind.ERROR:
                raise value
            if not self._unanswered:
                return reply, value

    def _enforce_limits(self) -> bool:
        """Watch it for as long as it has a request, and return whether it has survived."""
        last, waited = None, 0.0
        while self._verdict is None and self.is_alive:
            time.sleep(WATCH_SECONDS)
            if not self._busy.is_set():
                return True
            markers = self._markers()
            progress = markers, self._cells[Cell.HEARTBEAT], self._messages
            # Counted in ticks, so that a suspended machine makes nobody late.
            last, waited = progress, waited + WATCH_SECONDS if progress == last else 0.0
            if waited > (limit := self._time_limit(markers)):
                self._verdict = Died("timeout", f"One call took over {limit:g} s.", markers)
            else:
                self._is_over_memory()
        self.kill()
        return False

    def _markers(self) -> list[int]:
        return self._cells[: Cell.HEARTBEAT].tolist()

    def _time_limit(self, markers: list[int]) -> float:
        if LOADING in markers:
            return self.limits.loading_seconds
        if any(markers):
            return self.limits.call_seconds
        starting = self._unanswered > 1
        return max(self._idle_seconds, self.limits.loading_seconds * starting)

    def _is_over_memory(self) -> bool:
        """Whether the child uses too much memory. If so, that becomes its cause of death."""
        now = time.monotonic()
        self._next_measure = now + WATCH_SECONDS
        if not self._cells[Cell.BASE_MEMORY]:
            return False
        room = -math.inf
        with suppress(psutil.Error):
            self._handle = self._handle or psutil.Process(self._cells[Cell.PID])
            if now > self._next_scan:  # it reads the whole process table, so it is done less often
                began = time.thread_time()
                self._descendants = started_by_bots(self._handle)
                self._next_scan = now + max(_SCAN_SECONDS, 100 * (time.thread_time() - began))
            used = self._handle.memory_info().rss - self._cells[Cell.BASE_MEMORY]
            room = (self.limits.memory_mb << 20) - used
        if room == -math.inf or not _take_more_than(self._descendants, room):
            return False
        detail = f"It took more than {self.limits.memory_mb} MB."
        self._verdict = self._verdict or Died("memory", detail, self._markers())
        return True

    def _cause_of_death(self) -> Died:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self.kill()
        status = self._process.wait()
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        crash = Died("crash", f"Its process ended: {how}.", self._markers(), status in _KILLED)
        return self._verdict or crash


def _stop_if_ours(process: Process, parent: int) -> None:
    """Stop a process, unless this is a fork of its parent, which has copies of such objects."""
    if os.getpid() == parent:
        stop_process(process)


def _watch(reference: "weakref.ref[Child]", busy: threading.Event) -> None:
    """Watch a child while it is busy. It is held only then, so that a dropped one can end."""
    while reference():
        if busy.wait(5) and (child := reference()) and not child._enforce_limits():
            return
        child = None


def _take_more_than(processes: list[psutil.Process], room: float) -> bool:
    """Whether processes use more than `room` bytes, without the pages that they share."""
    resident = unique = 0
    for process in processes:
        with suppress(psutil.Error):
            resident += process.memory_info().rss
    for process in processes if resident > room else ():
        with suppress(psutil.Error):
            unique += process.memory_full_info().uss
    return unique > room
