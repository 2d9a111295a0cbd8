"""Runs games in a worker process, and decides who is to blame when that hangs or dies."""

import logging
import mmap
import signal
import struct
import subprocess
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from sparring.core.errors import EngineError
from sparring.core.event import Event
from sparring.core.processes import start_python, stop_process
from sparring.core.result import Result, result_of
from sparring.core.seat import IDLE, LOADING, LOADING_SECONDS, Fault

log = logging.getLogger(__name__)

ATTEMPTS = 3
WATCH_SECONDS = 0.02
# Exit statuses that usually come from outside: an operator, or a system short of memory.
_KILLED = {-signal.SIGTERM, -getattr(signal, "SIGKILL", signal.SIGTERM)}


class Died(Exception):
    """The worker is gone. `seat` is whose call was running, if anyone's was."""

    def __init__(self, seat: int | None, ending: str, detail: str, killed: bool = False) -> None:
        super().__init__(detail)
        self.seat, self.ending, self.detail, self.killed = seat, ending, detail, killed


class WorkerProcess:
    """One worker, watched by a thread that kills it when a bot passes a limit."""

    def __init__(self, log_file: Path | None, folder: Path | None) -> None:
        self._process, self._channel = start_python("sparring.core.worker", log_file)
        self._folder = folder
        with tempfile.NamedTemporaryFile(prefix="sparring-", delete=False) as file:
            file.write(bytes(16))
            file.flush()
            self._markers = mmap.mmap(file.fileno(), 0)
        self._marker_file = Path(file.name)
        self._verdict: Died | None = None
        self._memory_cap = float("inf")
        self._memory_checked = 0.0
        self.begun = False

    def begin(self, event: Event, metered: bool) -> int:
        """Have it set the game up. Returns its full score."""
        self.send((event, self._marker_file, self._folder))
        pid, full_score = self.receive()
        self._handle = psutil.Process(pid)  # on Windows, what we started is only a launcher
        self._remove_marker_file()
        self.begun = True
        self._limits = event.limits
        # Metered seats stop at their own limit between calls; past both, the running one is over.
        allowance = (event.limits.memory_mb << 20) * (2 if metered else 1)
        self._memory_cap = self._memory_used() + allowance
        threading.Thread(target=self._watch, daemon=True).start()
        return int(full_score)

    def send(self, request: object) -> None:
        """If the worker has died, the next `receive` says so."""
        with suppress(OSError):
            self._channel.send(request)

    def receive(self) -> Any:
        """Its next answer."""
        try:
            while isinstance(message := self._channel.receive(), logging.LogRecord):
                logger = logging.getLogger(message.name)
                logger.log(message.levelno, "%s", message.msg)
        except EOFError:
            raise self._cause_of_death() from None
        if isinstance(message, Exception):
            raise message
        return message

    def check_memory(self) -> None:
        """Catch a game that took too much and ended between two looks of the watching thread."""
        if time.monotonic() - self._memory_checked > WATCH_SECONDS:
            self._memory_checked = time.monotonic()
            if self._memory_used() > self._memory_cap:
                raise self._out_of_memory()

    def kill(self) -> None:
        """End it at once. Any thread may call this."""
        stop_process(self._process)

    def close(self, patience: float = 0) -> None:
        """End it, after giving it some seconds to stop its engines."""
        self.send(None)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        self.kill()
        self._channel.close()
        self._markers.close()
        self._remove_marker_file()

    def _watch(self) -> None:
        last: tuple[int, ...] = ()
        waited = 0.0
        while self._verdict is None and self._process.poll() is None:
            time.sleep(WATCH_SECONDS)
            markers = self._read_markers()
            # Counted in ticks, so that a suspended machine makes nobody late.
            waited = waited + WATCH_SECONDS if markers == last else 0.0
            last = markers
            limit = LOADING_SECONDS if LOADING in markers else self._limits.call_seconds
            if any(markers) and waited > limit:
                self._verdict = Died(self._running(), "timeout", f"One call took over {limit:g} s.")
            elif self._memory_used() > self._memory_cap:
                self._verdict = self._out_of_memory()
        self.kill()

    def _running(self) -> int | None:
        return next((seat for seat, it in enumerate(self._read_markers()) if it != IDLE), None)

    def _read_markers(self) -> tuple[int, ...]:
        try:
            return struct.unpack("2q", self._markers[:])
        except ValueError:  # closed, as the worker has gone
            return IDLE, IDLE

    def _memory_used(self) -> int:
        try:
            return self._handle.memory_info().rss
        except psutil.Error:
            return 0

    def _out_of_memory(self) -> Died:
        return Died(self._running(), "memory", f"It took more than {self._limits.memory_mb} MB.")

    def _cause_of_death(self) -> Died:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        status = stop_process(self._process)
        how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        crash = Died(self._running(), "crash", f"Its process ended: {how}.", status in _KILLED)
        return self._verdict or crash

    def _remove_marker_file(self) -> None:
        with suppress(OSError):  # Windows keeps a file for as long as it is mapped
            self._marker_file.unlink()


class Supervisor:
    """Plays games in isolation: a bot's hang, crash or greed costs it that game and no other."""

    def __init__(
        self, event: Event, log_file: Path | None = None, folder: Path | None = None
    ) -> None:
        """Bots print to `log_file`, and find relative paths from `folder`."""
        self._event = event
        self._log_file = log_file
        self._folder = folder
        self._worker: WorkerProcess | None = None
        self._cancelled = False

    def start(self) -> None:
        """Let the worker's interpreter start up ahead of its first game."""
        if self._worker is None and not self._cancelled:
            self._worker = WorkerProcess(self._log_file, self._folder)

    def prepare(self) -> None:
        """Fill the compiler's cache, so that other workers need only read it."""
        try:
            worker = self._running_worker()
            worker.send(("prepare",))
            worker.receive()
        except (Died, EngineError):  # it will happen again in a game, and be judged there
            self.close()

    def play(self, numbers: Iterable[int]) -> Iterator[Result]:
        """The results of these games, in order."""
        pending = deque(numbers)
        while pending:
            try:
                for result in self._attempt(list(pending)):
                    pending.popleft()
                    yield result
            except (Died, EngineError) as failure:
                yield self._settle(pending.popleft(), failure)

    def cancel(self) -> None:
        """From another thread: make `play` fail now."""
        self._cancelled = True
        if worker := self._worker:
            worker.kill()

    def close(self, patience: float = 0) -> None:
        """End the worker."""
        if self._worker:
            self._worker.close(patience)
            self._worker = None

    def _attempt(self, numbers: list[int], metered: bool = False) -> Iterator[Result]:
        worker = self._running_worker(metered)
        worker.send(("play", numbers, metered))
        for _ in numbers:
            result = worker.receive()
            if not metered:
                worker.check_memory()
            yield result

    def _settle(self, number: int, failure: Died | EngineError) -> Result:
        """A forfeit if a bot is surely to blame; otherwise the game again, in a new worker."""
        metered = False
        for attempt in range(ATTEMPTS + 1):
            self.close()
            if isinstance(failure, Died) and failure.ending == "memory" and not metered:
                metered = True  # both bots share the process: find out whose memory it was
            elif isinstance(failure, Died) and failure.seat is not None:
                if attempt or not failure.killed:
                    fault = Fault(failure.seat, failure.ending, failure.detail)
                    result = result_of(self._event.fixture(number), fault, self._full_score)
                    return result._replace(repeatable=not self._event.realtime)
            elif not self._cancelled and attempt < ATTEMPTS:
                log.warning("Game %d is played again, as no bot was at fault: %s", number, failure)
            if attempt < ATTEMPTS:
                try:
                    (result,) = self._attempt([number], metered)
                except (Died, EngineError) as again:
                    failure = again
                else:
                    if metered:
                        self.close()
                    return result
        raise EngineError(f"Game {number} cannot be played, through no bot's fault: {failure}")

    def _running_worker(self, metered: bool = False) -> WorkerProcess:
        self.start()
        if self._worker is None or self._cancelled:
            raise EngineError("The run was stopped.")
        if not self._worker.begun:
            self._full_score = self._worker.begin(self._event, metered)
        return self._worker
