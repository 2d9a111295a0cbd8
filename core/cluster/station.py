"""A run as one Dask worker sees it: the unpacked files, and supervised processes kept warm."""

import asyncio
import shutil
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, NamedTuple

from distributed import Reschedule, SchedulerPlugin, WorkerPlugin, get_worker

from sparring.core.cluster.fingerprint import check_fingerprints, fingerprints
from sparring.core.cluster.parcel import Parcel
from sparring.core.event import Event
from sparring.core.result import Result
from sparring.core.supervisor import Supervisor

MAX_PRINTED_BYTES = 1 << 20
CLOSING_SECONDS = 5


class Batch(NamedTuple):
    """What a task sends back."""

    results: list[Result]
    printed: bytes
    seconds: float


class Table(NamedTuple):
    """Where one of a worker's threads has its games played."""

    supervisor: Supervisor
    log_file: Path


class Station(WorkerPlugin):  # type: ignore[misc]
    """Dask gives a copy to each worker, those that join later too."""

    def __init__(self, parcel: Parcel) -> None:
        self._parcel = parcel

    def setup(self, worker: Any) -> None:
        """This blocks the worker, so the slow part waits for the first task."""
        self._address = worker.address
        # In the worker's own scratch folder, which Dask clears even after a kill.
        self._folder = Path(tempfile.mkdtemp(prefix="sparring-", dir=worker.local_directory))
        self._root = self._folder.resolve() / "files"
        self._event: Event | None = None
        self._opening = threading.Lock()
        self._tables: list[Table] = []
        self._free: list[Table] = []
        self._turn = threading.Condition()
        self._playing = 0
        self._closed = False

    async def teardown(self, worker: Any) -> None:
        """End the processes, and remove the files."""
        await asyncio.to_thread(self._close)

    def play(self, numbers: list[int]) -> Batch:
        """Play games at a free table."""
        with self._turn:
            if self._closed:
                raise Reschedule
            self._playing += 1
            table = self._free.pop() if self._free else None
        try:
            table = table or self._new_table()
            began = time.monotonic()
            results = [self._as_at_home(result) for result in table.supervisor.play(numbers)]
            return Batch(results, _take_printed(table.log_file), time.monotonic() - began)
        except Exception:
            if self._closed:  # this worker is leaving, and another can play them
                raise Reschedule from None
            raise
        finally:
            with self._turn:
                self._free += [table] if table else []
                self._playing -= 1
                self._turn.notify_all()

    def _new_table(self) -> Table:
        with self._opening:  # the first one fills the compiler's cache for the rest
            if self._event is None:
                expected = self._parcel.packages
                check_fingerprints(expected, fingerprints(expected), self._address)
                self._event = self._parcel.unpack(self._root)
            log_file = self._folder / f"{len(self._tables)}.log"
            log_file.touch()
            supervisor = Supervisor(self._event, log_file, self._root / self._parcel.working_folder)
            self._tables.append(table := Table(supervisor, log_file))
            if self._closed:
                supervisor.cancel()
            elif len(self._tables) == 1:
                supervisor.prepare()
            return table

    def _as_at_home(self, result: Result) -> Result:
        """With tracebacks that name the user's files, not our copies."""
        if not result.detail:
            return result
        return result._replace(detail=result.detail.replace(str(self._root), ""))

    def _close(self) -> None:
        with self._turn:
            self._closed = True
            for table in self._tables:
                if table not in self._free:
                    table.supervisor.cancel()
            self._turn.wait_for(lambda: not self._playing, CLOSING_SECONDS)
        for table in self._tables:
            table.supervisor.close(CLOSING_SECONDS)
        shutil.rmtree(self._folder, ignore_errors=True)


class Caretaker(SchedulerPlugin):  # type: ignore[misc]
    """Takes a run's stations down when its client goes, even by kill -9."""

    def __init__(self, client: str, run: str) -> None:
        self._client, self._run = client, run

    def remove_client(self, scheduler: Any, client: str) -> None:
        """Dask calls this for every client that leaves."""
        if client == self._client:
            scheduler.remove_plugin(self._run)
            if self._run in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self._run)


def play_batch(run: str, numbers: list[int]) -> Batch:
    """The task that Dask runs."""
    station: Station | None = get_worker().plugins.get(run)
    if station is None:  # a worker that joined while the stations were being handed out
        raise Reschedule
    return station.play(numbers)


def _take_printed(log_file: Path) -> bytes:
    with log_file.open("r+b") as file:
        printed = file.read(MAX_PRINTED_BYTES)
        if file.read(1):
            printed += b"\n[More was printed than a cluster sends back.]\n"
        file.truncate(0)
    return printed
