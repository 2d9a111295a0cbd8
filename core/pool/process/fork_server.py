"""Starts child processes quickly on Linux, by forking one that has loaded sparring and no bot.

A new interpreter takes most of a second and 170 MB. A fork takes some milliseconds, and shares
that memory. Forking is unsafe on macOS and absent on Windows, so there each child is spawned.
"""

import gc
import importlib
import os
import pickle
import signal
import site
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import psutil

from sparring.core.contracts.seat import Limits
from sparring.core.errors import EngineError
from sparring.core.pool.process import serving
from sparring.core.pool.process.channel import Channel
from sparring.core.pool.process.child import Child, Died, child_environment, spawn
from sparring.core.pool.process.lifetime import Process, kill_at_exit, scratch_folder

T = TypeVar("T")
Preload = Callable[[], object]
"""Imports or compiles sparring's own code ahead of a fork. It must start no thread or process."""

CAN_FORK = sys.platform == "linux"
_POLL_SECONDS = 0.001
_SET_IN_FORK = "PYTHONPATH", "PYTEST_CURRENT_TEST"
"""Variables that change with each bot's folder or each test, and need no new server."""
_choosing = threading.Lock()


def new_child(
    limits: Limits,
    log_file: Path | None = None,
    folder: Path | None = None,
    preload: Preload | None = None,
    libraries: str = "",
) -> Child:
    """A child process in which no bot's code has run. `libraries` is as in `Entrant`."""
    if libraries:  # a fork would have our numpy already
        child = Child(limits, log_file, folder, partial(spawn, libraries=libraries))
        child.post(site.addsitedir, libraries)  # for its .pth files
        return child
    server = fork_server()
    return Child(limits, log_file, folder, partial(server.fork, preload) if server else spawn)


def fork_server() -> "ForkServer | None":
    """The one for the present environment. Calling this early lets it load meanwhile."""
    if not CAN_FORK:
        return None
    with _choosing:
        variables = frozenset(it for it in child_environment().items() if it[0] not in _SET_IN_FORK)
        # A user's own fork of this process needs a server of its own.
        environment = os.getpid(), variables
        if not _server_for(environment).child.is_alive:
            _server_for.cache_clear()
        return _server_for(environment)


@lru_cache(maxsize=1)
def _server_for(_environment: object) -> "ForkServer":
    return ForkServer()


class ForkServer:
    """It lasts until it is replaced and the last of its forks has been dropped."""

    def __init__(self) -> None:
        self.child = Child(Limits())
        # The runner's server has time to spare while the event is planned. A game's has none.
        self.child.post(_load_libraries, not hasattr(serving, "server"))
        self._asking = threading.Lock()
        self._preloaded: set[bytes] = set()
        self._preloading = False

    def fork(self, preload: Preload | None, log_file: Path | None) -> tuple[Process, Channel]:
        """A `Launch`. Named pipes connect the fork, which cannot inherit ours."""
        if preload and (key := pickle.dumps(preload)) not in self._preloaded:
            self._preloading = True
            try:
                self.ask(preload)
            finally:
                self._preloading = False
            self._preloaded.add(key)
        requests, answers = (scratch_folder() / uuid4().hex for _ in range(2))
        try:
            os.mkfifo(requests)
            os.mkfifo(answers)
            incoming = _open_pipe(answers, os.O_RDONLY)
            with requests.open("r+b", buffering=0):  # a pipe needs a reader before it has a writer
                outgoing = _open_pipe(requests, os.O_WRONLY)
            variables = {
                name: it for name, it in child_environment().items() if name in _SET_IN_FORK
            }
            pid = self.ask(_fork, requests, answers, log_file and log_file.absolute(), variables)
            kill_at_exit(pid)
        finally:
            requests.unlink(missing_ok=True)
            answers.unlink(missing_ok=True)
        return _Fork(pid, self), Channel(os.fdopen(incoming, "rb"), os.fdopen(outgoing, "wb"))

    def ask(self, function: Callable[..., T], *arguments: Any) -> T:
        """Call a function in the server, from any thread."""
        with self._asking:
            try:
                return self.child.call(function, *arguments)
            except Died as death:
                raise EngineError(f"A worker cannot be started. {death}") from None
            except KeyboardInterrupt:
                self.child.kill()
                raise

    def interrupt(self) -> None:
        """End the server if it is compiling, so that a cancelled run need not wait for that."""
        if self._preloading:
            self.child.kill()


class _Fork:
    """A `Process` whose exit status only the server can collect."""

    def __init__(self, pid: int, server: ForkServer) -> None:
        self.pid, self._server = pid, server
        self._handle = psutil.Process(pid)
        self._status: int | None = None
        self._collecting = threading.Lock()

    def poll(self) -> int | None:
        with self._collecting:
            if self._status is None and self._has_ended():
                self._status = -signal.SIGKILL
                with suppress(EngineError):
                    self._status = self._server.ask(_collect, self.pid)
            return self._status

    def wait(self, timeout: float | None = None) -> int:
        began = time.monotonic()
        while (status := self.poll()) is None:
            if timeout is not None and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired(str(self.pid), timeout)
            time.sleep(_POLL_SECONDS)
        return status

    def _has_ended(self) -> bool:
        try:
            return self._handle.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True


def _open_pipe(path: Path, flags: int) -> int:
    """Open a named pipe without waiting for its other end to be opened."""
    descriptor = os.open(path, flags | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    return descriptor


def _load_libraries(with_compiler: bool) -> None:
    importlib.import_module("sparring.core.pool.host")
    if with_compiler:
        importlib.import_module("sparring.core.jit").load_compiler()


def _fork(requests: Path, answers: Path, log_file: Path | None, variables: dict[str, str]) -> int:
    import numpy as np  # the server has it already, and the runner may not need it

    streams = [_open_pipe(requests, os.O_RDONLY), _open_pipe(answers, os.O_WRONLY)]
    if log_file:
        streams.append(os.open(log_file, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666))
    gc.freeze()  # or the fork's collector would touch, and so copy, every page of objects
    pid = os.fork()
    if pid == 0:
        serving.server.channel.close()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
    for stream in streams:
        os.close(stream)
    if pid == 0:
        np.random.seed()
        os.environ.update(variables)
        sys.path[:] = variables["PYTHONPATH"].split(os.pathsep)
        importlib.invalidate_caches()
        serving.serve()
    os.setpgid(pid, pid)
    return pid


def _collect(pid: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
