"""Spreads games over supervised workers on this machine."""

import os
import queue
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import psutil

from sparring.core.errors import InputError
from sparring.core.event import Event
from sparring.core.result import Result
from sparring.core.supervisor import Supervisor

MAX_WORKERS = 1024
BATCH_SECONDS = 0.1
GATHER_SECONDS = 0.05


def available_cores() -> int:
    """The cores that this process may use."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


def checked_workers(workers: int | None, event: Event | None = None) -> int:
    """The number of workers to use: by default, as many as the cores can keep busy."""
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"The number of workers must be 1 to {MAX_WORKERS}, not {workers}.")
    # In real time the engine and each bot need a core of their own.
    return workers or max(1, available_cores() // (3 if event and event.realtime else 1))


def play_games(
    event: Event,
    numbers: Iterable[int] | None = None,
    *,
    workers: int | None = None,
    log_file: Path | None = None,
) -> Generator[list[Result], None, None]:
    """Play games (by default all), and yield the results as they come, in any order.

    Closing the generator stops the workers. What bots print goes to `log_file`.
    """
    schedule = iter(range(event.total) if numbers is None else numbers)
    first = list(islice(schedule, checked_workers(workers, event)))
    supervisors = [Supervisor(event, log_file) for _ in first]
    pool = _Pool(chain(first, schedule))
    threads = [
        threading.Thread(target=pool.serve, args=(each, each is supervisors[0]), daemon=True)
        for each in supervisors
    ]
    try:
        for thread in threads:
            thread.start()
        yield from pool.results(len(threads))
    finally:
        pool.room.set()
        for supervisor in supervisors:
            supervisor.cancel()
        for thread in filter(threading.Thread.is_alive, threads):
            thread.join()


class _Pool:
    """What the threads that feed the workers share."""

    def __init__(self, schedule: Iterator[int]) -> None:
        self._schedule = schedule
        self._dealing = threading.Lock()
        self._prepared = threading.Event()
        self._finished: queue.SimpleQueue[Result | Exception | None] = queue.SimpleQueue()
        self.room = threading.Event()
        """Clear while the caller is busy with results, so that no backlog builds up."""
        self.room.set()

    def serve(self, supervisor: Supervisor, leads: bool) -> None:
        """Keep one worker busy until the schedule runs out."""
        try:
            if leads:
                supervisor.prepare()
                self._prepared.set()
            else:
                supervisor.start()
                self._prepared.wait()
            size = 1
            while batch := self._deal(size):
                began = time.monotonic()
                for result in supervisor.play(batch):
                    self._finished.put(result)
                # Long enough to hide the round trip, short enough for workers to end together.
                size = 2 * size if time.monotonic() - began < BATCH_SECONDS else max(1, size // 2)
        except Exception as error:
            self._finished.put(error)
        finally:
            if leads:
                self._prepared.set()
            supervisor.close(patience=5)
            self._finished.put(None)

    def results(self, serving: int) -> Iterator[list[Result]]:
        """Whatever has finished, a few times a second, until every thread has."""
        while serving:
            try:
                news = [
                    self._finished.get(timeout=1)
                ]  # a wait without end ignores Ctrl-C on Windows
            except queue.Empty:
                continue
            news += [self._finished.get() for _ in range(self._finished.qsize())]
            serving -= news.count(None)
            if results := [each for each in news if isinstance(each, Result)]:
                self.room.clear()
                yield results
                self.room.set()
            for each in news:
                if isinstance(each, Exception):
                    raise each
            if serving:
                time.sleep(GATHER_SECONDS)

    def _deal(self, size: int) -> list[int]:
        self.room.wait()
        with self._dealing:
            return list(islice(self._schedule, size))
