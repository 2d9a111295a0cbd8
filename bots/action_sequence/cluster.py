"""Spreads the measuring of fitness over the workers of a Dask cluster."""

import queue
import shutil
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

from distributed import Reschedule, WorkerPlugin, get_worker

from sparring.bots.action_sequence.trials import Measure, Trial, Worker
from sparring.core.cluster import connect
from sparring.core.cluster.fingerprint import check_fingerprints, fingerprints
from sparring.core.cluster.parcel import Parcel, pack
from sparring.core.cluster.station import Caretaker
from sparring.core.event import Event

TASKS_PER_THREAD = 2


@contextmanager
def measuring_on_cluster(event: Event, address: str) -> Iterator[Measure]:
    """Dask measures a lost worker's trials again elsewhere, with the same results."""
    run = f"sparring-{uuid4().hex}"
    with connect(address) as client:
        client.register_plugin(Caretaker(client.id, run), name=run)
        client.register_plugin(Gym(pack(event)), name=run)

        def measure(trials: Sequence[Trial]) -> list[float]:
            # In batches, since Dask takes about as long over a task as a trial does.
            tasks = max(1, TASKS_PER_THREAD * sum(client.nthreads().values()))
            size = -(-len(trials) // tasks)
            batches = (trials[start : start + size] for start in range(0, len(trials), size))
            futures = [client.submit(_measure_batch, run, each, pure=False) for each in batches]
            return [fitness for batch in client.gather(futures) for fitness in batch]

        try:
            yield measure
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.unregister_worker_plugin(run)


class Gym(WorkerPlugin):  # type: ignore[misc]
    """On each Dask worker: the opponent's files, and a process of ours for each busy thread."""

    def __init__(self, parcel: Parcel) -> None:
        self._parcel = parcel

    def setup(self, worker: Any) -> None:
        """This blocks the worker, so the slow part waits for the first task."""
        self._address = worker.address
        self._root = Path(tempfile.mkdtemp(prefix="sparring-", dir=worker.local_directory))
        self._event: Event | None = None
        self._hiring = threading.Lock()
        self._crew: list[Worker] = []
        self._idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
        self._closed = False

    def teardown(self, worker: Any) -> None:
        """End the processes, and remove the files."""
        with self._hiring:
            self._closed = True
        for each in self._crew:
            each.kill()  # closing alone could keep the Dask worker waiting
            each.close()
        shutil.rmtree(self._root, ignore_errors=True)

    def measure(self, trials: Sequence[Trial]) -> list[float]:
        """In an idle process, or a new one."""
        try:
            worker = self._take_worker()
            results = [worker.measure(trial) for trial in trials]
        except Exception:
            if self._closed:  # this Dask worker is leaving, and another can take over
                raise Reschedule from None
            raise
        self._idle.put(worker)
        return results

    def _take_worker(self) -> Worker:
        with self._hiring:
            if self._closed:
                raise Reschedule
            if not self._idle.empty():
                return self._idle.get()
            if self._event is None:
                expected = self._parcel.packages
                check_fingerprints(expected, fingerprints(expected), self._address)
                self._event = self._parcel.unpack(self._root)
            self._crew.append(Worker(self._event, self._root / self._parcel.working_folder))
            return self._crew[-1]


def _measure_batch(run: str, trials: Sequence[Trial]) -> list[float]:
    gym: Gym | None = get_worker().plugins.get(run)
    if gym is None:  # a worker that joined while the plugin was being handed out
        raise Reschedule
    return gym.measure(trials)
