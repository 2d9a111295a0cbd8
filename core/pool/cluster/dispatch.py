"""Hands an event's games out to a cluster, a bounded number at a time."""

import logging
import queue
import re
import sys
import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from distributed import Client, Future

from sparring.core.contracts.result import Result
from sparring.core.errors import EngineError
from sparring.core.pool.cluster.worker_plugin import Batch, Worker, play_batch, sent_to_workers
from sparring.core.pool.host import Job
from sparring.core.pool.repeats import RepeatCheck
from sparring.core.pool.supervisor import Supervisor

BATCH_SECONDS = 0.5
TASKS_PER_THREAD = 2
RECOUNT_SECONDS = 1
_MISSING = re.compile(r"^(FileNotFoundError|ModuleNotFoundError|ImportError|OSError): .*", re.M)
log = logging.getLogger(__name__)


def play_on_cluster(
    client: Client, job: Job, numbers: Iterable[int] | None, allowed: Collection[str]
) -> Generator[list[Result], None, None]:
    """Play games on a cluster, and yield their results. Dask replays a lost worker's games."""
    schedule = iter(range(job.event.total) if numbers is None else numbers)
    repeats, said = RepeatCheck(job), set[str]()
    with (
        sent_to_workers(client, job, Supervisor, allowed) as run,
        closing(Supervisor(job)) as local,
    ):
        for batch in _batches(client, run, schedule):
            _write_printed(batch.printed, job.log_file)
            for warning in sorted(set(batch.warnings) - said):
                said.add(warning)
                log.warning("%s", warning)
            yield [_confirmed(result, local, repeats) for result in batch.results]


@contextmanager
def running_on_cluster(
    client: Client, job: Job, worker: Callable[[Job], Worker], allowed: Collection[str]
) -> Iterator[Callable[[Sequence[Any]], list[Any]]]:
    """The function that `task_workers` gives. Dask runs a lost worker's tasks again elsewhere."""

    def run_tasks(tasks: Sequence[Any]) -> list[Any]:
        # In batches, since Dask's cost for a task can be as great as the task's own.
        size = -(-len(tasks) // _room(client))
        shares = (tasks[start : start + size] for start in range(0, len(tasks), size))
        batches = client.gather([client.submit(play_batch, run, it, pure=False) for it in shares])
        _write_printed(b"".join(batch.printed for batch in batches), None)
        return [result for batch in batches for result in batch.results]

    with sent_to_workers(client, job, worker, allowed) as run:
        yield run_tasks


def _room(client: Client) -> int:
    """How many batches keep the cluster busy."""
    return max(1, TASKS_PER_THREAD * int(sum(client.nthreads().values())))


def _batches(client: Client, run: str, schedule: Iterator[int]) -> Iterator[Batch]:
    finished: queue.SimpleQueue[Future] = queue.SimpleQueue()
    in_flight: set[Future] = set()
    size, room, counted = 1, 1, float("-inf")
    try:
        while True:
            if time.monotonic() - counted > RECOUNT_SECONDS:  # workers come and go
                if client.status != "running":
                    raise EngineError("The scheduler has gone.")
                room = _room(client)
                counted = time.monotonic()
            while len(in_flight) < room and (numbers := list(islice(schedule, size))):
                in_flight.add(future := client.submit(play_batch, run, numbers, pure=False))
                future.add_done_callback(finished.put)
            if not in_flight:
                return
            with suppress(queue.Empty):
                in_flight.remove(future := finished.get(timeout=RECOUNT_SECONDS))
                batch: Batch = future.result()
                # Long enough to hide the scheduler, short enough for workers to end together.
                fitting = len(batch.results) * BATCH_SECONDS / max(batch.seconds, 1e-6)
                size = max(1, min(int(fitting), 4 * len(batch.results)))
                yield batch
    finally:
        for future in in_flight:
            future.release()


def _confirmed(result: Result, local: Supervisor, repeats: RepeatCheck) -> Result:
    """The result that counts. A game that failed for what a worker lacks is played again here."""
    missing = _MISSING.search(result.detail)
    if missing is None:
        return result
    (again,) = repeats.marked(list(local.play([result.number])))
    if not _MISSING.search(again.detail):
        log.warning(
            "%s lacks something on the cluster, so those games are played on this machine. %s",
            result.culprit,
            missing[0],
        )
    return again


def _write_printed(printed: bytes, log_file: Path | None) -> None:
    """Pass on what bots printed on a worker."""
    if printed and log_file:
        with log_file.open("ab") as file:
            file.write(printed)
    elif printed:
        sys.stderr.write(printed.decode(errors="replace"))
