"""Work other than an event's games, such as measuring fitness, in the same kind of process."""

import queue
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from sparring.core.contracts.schedule import Event
from sparring.core.contracts.seat import Fault
from sparring.core.errors import EngineError, InputError
from sparring.core.pool.cluster import Cluster, connect
from sparring.core.pool.host import CLOSING_SECONDS, ChildHost, Job, start_host
from sparring.core.pool.pins import pinning
from sparring.core.pool.process.child import Died
from sparring.core.pool.workers import checked_workers

RunTasks = Callable[[Sequence[Any]], list[Any]]


@contextmanager
def task_workers(
    event: Event,
    host: type[ChildHost],
    opponent: str,
    *,
    workers: int | None = None,
    cluster: str | Cluster | None = None,
) -> Iterator[RunTasks]:
    """A function that returns `host.run_task(task)` for each of some tasks, in their order.

    The tasks run in child processes, which may load the event's entrant labelled `opponent`. It is
    held to the event's limits, and its failure is raised as an InputError.
    """
    make_worker = partial(_TaskWorker, host, opponent)
    with ExitStack() as stack:
        job = Job(event, stack.enter_context(pinning(event.entrants)))
        if cluster is None:
            running = _running_here([make_worker(job) for _ in range(checked_workers(workers))])
        else:
            address, allowed = Cluster.of(cluster)
            client = stack.enter_context(connect(address))
            from sparring.core.pool.cluster.dispatch import running_on_cluster

            running = running_on_cluster(client, job, make_worker, allowed)
        yield stack.enter_context(running)


class _TaskWorker:
    """A `Worker` of one child process."""

    def __init__(self, host: type[ChildHost], opponent: str, job: Job) -> None:
        self._opponent = next(it for it in job.event.entrants if it.label == opponent)
        self._child = start_host(job, opponent, host)
        self.cancel, self.close = self._child.kill, self._child.close

    def prepare(self) -> None:
        """The first task compiles what is needed."""

    def play(self, tasks: Sequence[Any]) -> list[Any]:
        try:
            return [self._child.ask("run_task", task) for task in tasks]
        except (Died, Fault) as failure:
            if isinstance(failure, Died) and failure.seat is None and not self._opponent.own_code:
                raise EngineError(f"A worker died. {failure}") from None
            raise InputError(
                f"The opponent {self._opponent.bot} failed ({failure.ending}):\n{failure.detail}"
            ) from None


@contextmanager
def _running_here(workers: list[_TaskWorker]) -> Iterator[RunTasks]:
    """Each worker takes the next task as soon as it is free."""
    idle: queue.LifoQueue[_TaskWorker] = queue.LifoQueue()
    compiled = False

    def run_one(task: Any) -> Any:
        worker = idle.get()
        try:
            return worker.play([task])[0]
        finally:
            idle.put(worker)

    def run(tasks: Sequence[Any]) -> list[Any]:
        nonlocal compiled
        # The very first goes alone, and fills the compiler's cache for the other workers.
        alone = [] if compiled else list(threads.map(run_one, tasks[:1]))
        compiled = True
        return alone + list(threads.map(run_one, tasks[len(alone) :]))

    with ExitStack() as stack:
        for worker in workers:
            stack.callback(worker.close, CLOSING_SECONDS)
            idle.put(worker)
        threads = stack.enter_context(ThreadPoolExecutor(len(workers)))
        try:
            yield run
        except BaseException:
            for worker in workers:  # or an interrupt would wait for the tasks under way
                worker.cancel()
            raise
