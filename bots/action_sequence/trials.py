"""Spreads the measuring of fitness over worker processes on this machine."""

import logging
import queue
import subprocess
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sparring.core.errors import EngineError
from sparring.core.event import Event
from sparring.core.processes import start_python, stop_process

CLOSING_SECONDS = 5


class Trial(NamedTuple):
    """A game for one chromosome. Its result depends on nothing else."""

    actions: tuple[str, ...]
    seat: int
    seed: int


Measure = Callable[[Sequence[Trial]], list[float]]
"""Gives the fitness that each trial finds."""


class Worker:
    """A spawned process that measures one trial at a time."""

    def __init__(self, event: Event, folder: Path | None = None) -> None:
        """The opponent finds relative paths from `folder`."""
        self._process, self._channel = start_python(f"{__package__}.fitness", None)
        # Sent with the first trial, since the worker starts to compile as soon as it has them.
        self._terms: tuple[Event, Path] | None = event, folder or Path.cwd()

    def measure(self, trial: Trial) -> float:
        """Pass on the worker's notices, and raise its errors."""
        try:
            if self._terms:
                self._channel.send(self._terms)
                self._terms = None
            self._channel.send(trial)
            while isinstance(answer := self._channel.receive(), logging.LogRecord):
                logging.getLogger(answer.name).handle(answer)
        except (EOFError, OSError):
            status = stop_process(self._process)
            raise EngineError(f"A worker died, with status {status}.") from None
        if isinstance(answer, Exception):
            raise answer
        return float(answer)

    def kill(self) -> None:
        """End the process. A call of `measure` that waits for it then raises."""
        stop_process(self._process)

    def close(self) -> None:
        """Let the worker stop its engine, if it is free to, and then end it."""
        with suppress(OSError, subprocess.TimeoutExpired):
            if self._terms is None:
                self._channel.send(None)
                self._process.wait(CLOSING_SECONDS)
        self.kill()
        self._channel.close()


@contextmanager
def measuring_here(event: Event, workers: int) -> Iterator[Measure]:
    """Workers, each of which takes the next trial as soon as it is free."""
    idle: queue.LifoQueue[Worker] = queue.LifoQueue()

    def measure_one(trial: Trial) -> float:
        worker = idle.get()
        try:
            return worker.measure(trial)
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        crew = [stack.enter_context(closing(Worker(event))) for _ in range(workers)]
        threads = stack.enter_context(ThreadPoolExecutor(workers))
        for worker in crew:
            idle.put(worker)
        compiled = False

        def measure(trials: Sequence[Trial]) -> list[float]:
            nonlocal compiled
            # The very first goes alone, and fills the compiler's cache for the other workers.
            alone = [] if compiled else list(threads.map(measure_one, trials[:1]))
            compiled = True
            return alone + list(threads.map(measure_one, trials[len(alone) :]))

        try:
            yield measure
        except BaseException:
            for worker in crew:  # or an interrupt would wait for the trials under way
                worker.kill()
            raise
