"""Processes and scratch files that never outlive this process, even after kill -9."""

import atexit
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, Protocol, cast

import psutil

from sparring.core.pool.process import reaper
from sparring.core.pool.process.reaper import SCRATCH

_STARTED_BY = "SPARRING_STARTED_BY"
# Ctrl-C reaches only the runner, which then stops its children in good order.
_DETACHED: dict[str, Any]
if sys.platform == "win32":
    _DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _DETACHED = {"process_group": 0}
_reaping = threading.RLock()


class Process(Protocol):
    """The part of `subprocess.Popen` that a forked process has too."""

    pid: int

    def poll(self) -> int | None:
        """Its exit status, or None while it runs."""

    def wait(self, timeout: float | None = None) -> int:
        """Its exit status. Raises `subprocess.TimeoutExpired` if it runs on."""


def available_cores() -> int:
    """The cores that this process may use."""
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count() or 1


def start_process(command: Sequence[str], **popen: Any) -> "subprocess.Popen[bytes]":
    """`subprocess.Popen`, for a process that is killed when this one ends."""
    environment = {**(popen.pop("env", None) or os.environ), _STARTED_BY: str(os.getpid())}
    with _reaping:
        _reaper_input()
        process = subprocess.Popen(command, env=environment, **_DETACHED, **popen)
        kill_at_exit(process.pid)
    return process


def kill_at_exit(pid: int) -> None:
    """Have a process and its descendants killed when this one ends."""
    with _reaping:
        _reaper_input().write(b"%d\n" % pid)


def stop_process(process: Process) -> int:
    """Kill a process with all that it started, and return its exit status."""
    if process.poll() is None:
        with suppress(psutil.Error):
            reaper.kill_tree(psutil.Process(process.pid))
    status = process.wait()
    if not psutil.pid_exists(process.pid):  # its id is not reused
        reaper.kill_group(process.pid)
    return status


def started_by_bots(process: psutil.Process) -> list[psutil.Process]:
    """A process's descendants, without the engines and others that sparring started there."""
    found = []
    for each in process.children(recursive=True):
        with suppress(psutil.Error):
            if each.environ().get(_STARTED_BY) != str(process.pid):
                found.append(each)
    return found


def scratch_folder() -> Path:
    """A private folder that is removed when the runner ends. Its children share it."""
    with _reaping:
        if SCRATCH not in os.environ:  # a child leaves the folder's removal to the runner
            _reaper_input()
        _scratch_path().mkdir(mode=0o700, exist_ok=True)  # a cleaner of old files may have run
    return _scratch_path()


@cache
def _scratch_path() -> Path:
    return Path(os.environ.get(SCRATCH) or tempfile.mkdtemp(prefix="sparring-")).resolve()


@cache
def _reaper_input() -> IO[bytes]:
    to_remove = [] if SCRATCH in os.environ else [str(_scratch_path())]
    process = subprocess.Popen(
        [sys.executable, "-P", reaper.__file__, *to_remove],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        env={**os.environ, _STARTED_BY: str(os.getpid())},
        **_DETACHED,
    )
    atexit.register(process.communicate)
    return cast(IO[bytes], process.stdin)
