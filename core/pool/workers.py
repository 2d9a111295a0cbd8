"""Spreads games over supervised workers on this machine."""

import queue
import threading
import time
from collections.abc import Generator, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from sparring.core.contracts.result import Result
from sparring.core.contracts.schedule import Event
from sparring.core.errors import InputError
from sparring.core.pool.host import CLOSING_SECONDS, MAX_BOT_PROCESSES, Job
from sparring.core.pool.pins import Pins, pinning
from sparring.core.pool.process.lifetime import available_cores
from sparring.core.pool.repeats import RepeatCheck
from sparring.core.pool.supervisor import Supervisor

MAX_WORKERS = 1024
BATCH_SECONDS = 0.1
GATHER_SECONDS = 0.05
_GAMES_IN_A_ROW = 16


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
    pins: Pins | None = None,
) -> Generator[list[Result], None, None]:
    """Play games (by default all), and yield the results as they come, in any order.

    Closing the generator stops the workers. What bots print goes to `log_file`. Events that are
    given the same `pins` play with the same version of each bot.
    """
    with pinning(event.entrants, pins) as pinned:
        schedule = _by_locality(event, iter(range(event.total) if numbers is None else numbers))
        yield from _play(Job(event, pinned, log_file), schedule, checked_workers(workers, event))


def _by_locality(event: Event, numbers: Iterator[int]) -> Iterator[int]:
    """Reorder a large event so that the bots for which a worker has processes meet each other."""
    if sum(entrant.own_code for entrant in event.entrants) < MAX_BOT_PROCESSES:
        yield from numbers

    def groups(number: int) -> list[int]:
        places = event.pairs[number % len(event.pairs)]
        return [*(place // (MAX_BOT_PROCESSES // 2 - 1) for place in places), *places]

    while window := list(islice(numbers, _GAMES_IN_A_ROW * len(event.pairs))):
        yield from sorted(window, key=groups)


def _play(job: Job, schedule: Iterator[int], workers: int) -> Iterator[list[Result]]:
    first = list(islice(schedule, workers))
    supervisors = [Supervisor(job) for _ in first]
    pool = _Pool(chain(first, schedule), RepeatCheck(job))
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

    def __init__(self, schedule: Iterator[int], repeats: RepeatCheck) -> None:
        self._schedule, self._repeats = schedule, repeats
        self._taking = threading.Lock()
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
                self._prepared.wait()
            size = 1
            while batch := self._next_batch(size):
                began = time.perf_counter()
                for result in supervisor.play(batch):
                    self._finished.put(result)
                # Long enough to hide the round trip, short enough for workers to end together.
                is_short = time.perf_counter() - began < BATCH_SECONDS
                size = 2 * size if is_short else max(1, size // 2)
        except Exception as error:
            self._finished.put(error)
        finally:
            if leads:
                self._prepared.set()
            supervisor.close(CLOSING_SECONDS)
            self._finished.put(None)

    def results(self, serving: int) -> Iterator[list[Result]]:
        """Whatever has finished, a few times a second, until every thread has."""
        while serving:
            try:
                # A wait without end would ignore Ctrl-C on Windows.
                news = [self._finished.get(timeout=1)]
            except queue.Empty:
                continue
            news += [self._finished.get() for _ in range(self._finished.qsize())]
            serving -= news.count(None)
            if results := self._repeats.marked([it for it in news if isinstance(it, Result)]):
                self.room.clear()
                yield results
                self.room.set()
            for each in news:
                if isinstance(each, Exception):
                    raise each
            if serving:
                time.sleep(GATHER_SECONDS)

    def _next_batch(self, size: int) -> list[int]:
        self.room.wait()
        with self._taking:
            return list(islice(self._schedule, size))
