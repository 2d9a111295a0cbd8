"""A run as one Dask worker sees it: the unpacked files, and supervised processes kept warm."""

import asyncio
import shutil
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol
from uuid import uuid4

from distributed import Client, Reschedule, SchedulerPlugin, WorkerPlugin, get_worker

from sparring.core.contracts.result import Result
from sparring.core.pool.cluster.fingerprint import check_fingerprints, fingerprints
from sparring.core.pool.cluster.job_bundle import JobBundle, pack
from sparring.core.pool.host import CLOSING_SECONDS, Job
from sparring.core.pool.pins import pinning
from sparring.core.pool.repeats import RepeatCheck

MAX_PRINTED_BYTES = 1 << 20


class Worker(Protocol):
    """Plays on behalf of one thread, as a Supervisor does."""

    def prepare(self) -> None:
        """Fill the compiler's cache."""

    def play(self, tasks: Sequence[Any], /) -> Iterable[Any]:
        """Do the tasks, and give a result for each."""

    def cancel(self) -> None:
        """From another thread: make `play` fail now."""

    def close(self, patience: float = 0) -> None:
        """End its processes."""


class Batch(NamedTuple):
    """What a task sends back."""

    results: list[Any]
    printed: bytes
    seconds: float
    warnings: list[str]
    """The warnings about bots that do not repeat their games."""


@contextmanager
def sent_to_workers(
    client: Client, job: Job, worker: Callable[[Job], Worker], allowed: Collection[str]
) -> Iterator[str]:
    """Send a job to every Dask worker, and give the name by which `play_batch` finds it."""
    run, plugin = f"sparring-{uuid4().hex}", WorkerRun(pack(job.event, job.pins, allowed), worker)
    client.register_plugin(RunCleanup(client.id, run), name=run)
    client.register_plugin(plugin, name=run)
    try:
        yield run
    finally:
        # RunCleanup would do this too, but the processes should be gone before we return.
        if client.status == "running":
            with suppress(OSError):
                client.unregister_worker_plugin(run)


class WorkerRun(WorkerPlugin):  # type: ignore[misc]
    """A run's files and processes on one Dask worker. Workers that join later get one too."""

    def __init__(self, bundle: JobBundle, worker: Callable[[Job], Worker]) -> None:
        self._bundle, self._make_worker = bundle, worker

    def setup(self, worker: Any) -> None:
        """This blocks the worker, so the slow part waits for the first task."""
        self._address = worker.address
        # In the worker's own scratch folder, which Dask clears even after a kill.
        self._folder = Path(tempfile.mkdtemp(prefix="sparring-", dir=worker.local_directory))
        self._root = self._folder.resolve() / "files"
        self._job: Job | None = None
        self._repeats: RepeatCheck | None = None
        self._stack = ExitStack()
        self._opening = threading.Lock()
        self._log_files: dict[Worker, Path] = {}
        self._free: list[Worker] = []
        self._turn = threading.Condition()
        self._playing = 0
        self._closed = False

    async def teardown(self, worker: Any) -> None:
        """End the processes, and remove the files."""
        await asyncio.to_thread(self._close)

    def play(self, tasks: Sequence[Any]) -> Batch:
        """Play with a free worker, or a new one."""
        with self._turn:
            if self._closed:
                raise Reschedule
            self._playing += 1
            worker = self._free.pop() if self._free else None
        try:
            worker = worker or self._new_worker()
            began = time.perf_counter()
            results = list(worker.play(tasks))
            seconds = time.perf_counter() - began
            if self._repeats and isinstance(results[0], Result):
                results = list(map(self._with_users_paths, self._repeats.marked(results)))
            printed = _take_printed(self._log_files[worker])
            return Batch(results, printed, seconds, self._repeats.warnings if self._repeats else [])
        except Exception:
            if self._closed:  # this Dask worker is leaving, and another can play them
                raise Reschedule from None
            raise
        finally:
            with self._turn:
                self._free += [worker] if worker else []
                self._playing -= 1
                self._turn.notify_all()

    def _new_worker(self) -> Worker:
        with self._opening:  # the first one fills the compiler's cache for the rest
            if self._job is None:
                expected = self._bundle.packages
                check_fingerprints(expected, fingerprints(expected), self._address)
                event = self._bundle.unpack(self._root)
                pins = self._stack.enter_context(pinning(()))
                self._job = Job(event, pins, folder=self._root / self._bundle.working_folder)
                self._repeats = RepeatCheck(self._job)
            log_file = self._folder / f"{len(self._log_files)}.log"
            log_file.touch()
            worker = self._make_worker(replace(self._job, log_file=log_file))
            self._log_files[worker] = log_file
            if self._closed:
                worker.cancel()
            elif len(self._log_files) == 1:
                worker.prepare()
            return worker

    def _with_users_paths(self, result: Result) -> Result:
        """The result with paths that name the user's files, not this worker's copies."""
        if not (result.detail or result.files):
            return result
        root = self._root.as_posix()
        files = tuple(it._replace(path=it.path.removeprefix(root)) for it in result.files)
        return result._replace(detail=result.detail.replace(str(self._root), ""), files=files)

    def _close(self) -> None:
        with self._turn:
            self._closed = True
            for worker in self._log_files.keys() - set(self._free):
                worker.cancel()
            if self._repeats:
                self._repeats.cancel()
            self._turn.wait_for(lambda: not self._playing, CLOSING_SECONDS)
        for worker in self._log_files:
            worker.close(CLOSING_SECONDS)
        self._stack.close()
        shutil.rmtree(self._folder, ignore_errors=True)


class RunCleanup(SchedulerPlugin):  # type: ignore[misc]
    """Takes a run's plugins down when its client goes, even by kill -9."""

    def __init__(self, client: str, run: str) -> None:
        self._client, self._run = client, run

    def remove_client(self, scheduler: Any, client: str) -> None:
        """End the run if the client that has left is the runner."""
        if client == self._client:
            scheduler.remove_plugin(self._run)
            if self._run in scheduler.worker_plugins:
                scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self._run)


def play_batch(run: str, tasks: Sequence[Any]) -> Batch:
    """The task that Dask runs."""
    plugin: WorkerRun | None = get_worker().plugins.get(run)
    if plugin is None:  # a worker that joined while the plugins were being handed out
        raise Reschedule
    return plugin.play(tasks)


def _take_printed(log_file: Path) -> bytes:
    with log_file.open("r+b") as file:
        printed = file.read(MAX_PRINTED_BYTES)
        if file.read(1):
            printed += b"\n[More was printed than a cluster sends back.]\n"
        file.truncate(0)
    return printed
