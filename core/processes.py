"""Child processes that never outlive this one, and a channel to those that run our Python."""

import atexit
import faulthandler
import io
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, cast

import psutil

from sparring.core import reaper

MAX_PRINTED_BYTES = 100_000_000
# Ctrl-C reaches only the runner, which then stops its children in good order.
_DETACHED: dict[str, Any]
if sys.platform == "win32":
    _DETACHED = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
else:
    _DETACHED = {"process_group": 0}
_adoption = threading.Lock()


def start_process(command: Sequence[str], **popen: Any) -> "subprocess.Popen[bytes]":
    """`subprocess.Popen`, for a process that is killed when this one ends, even by kill -9."""
    with _adoption:
        ids = _reaper_input()
        process = subprocess.Popen(command, **_DETACHED, **popen)
        ids.write(b"%d\n" % process.pid)
    return process


def stop_process(process: "subprocess.Popen[bytes]") -> int:
    """Kill a process with all that it started, and return its exit status."""
    if process.poll() is None:
        with suppress(psutil.Error):
            reaper.kill_tree(psutil.Process(process.pid))
    status = process.wait()
    if not psutil.pid_exists(process.pid):  # its id is not reused
        reaper.kill_group(process.pid)
    return status


class Channel:
    """Python objects, to and from a process of our own."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._sending = threading.Lock()

    def send(self, message: object) -> None:
        """Raises OSError if the other side has gone."""
        with self._sending:
            self._outgoing.write(pickle.dumps(message))
            self._outgoing.flush()

    def receive(self) -> Any:
        """The next message. Raises EOFError if the other side has gone."""
        try:
            return pickle.load(self._incoming)
        except pickle.UnpicklingError:  # it died in mid-message
            raise EOFError from None

    def close(self) -> None:
        """Release both pipes."""
        self._incoming.close()
        with suppress(OSError):
            self._outgoing.close()


def start_python(module: str, log: Path | None) -> tuple["subprocess.Popen[bytes]", Channel]:
    """Run a module that calls `parent_channel`. What it prints goes to `log`, or to our stderr.

    Unlike `multiprocessing`, this does not run the user's main script again, and it works inside
    daemon processes such as Dask's workers.
    """
    environment = {
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        **os.environ,
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    output = log.open("ab") if log else None
    process = start_process(
        [sys.executable, "-P", "-u", "-m", module],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=output,
        env=environment,
    )
    if output:
        output.close()
    return process, Channel(cast(IO[bytes], process.stdout), cast(IO[bytes], process.stdin))


def parent_channel() -> Channel:
    """The child's end. It leaves the standard streams, which bots may use as they like."""
    channel = Channel(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr = io.TextIOWrapper(
        _Log(2, "w", closefd=False), "utf-8", "backslashreplace", write_through=True
    )
    faulthandler.enable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # so that a KeyboardInterrupt is a bot's doing
    return channel


class _Log(io.FileIO):
    """Printing is never a fault: what there is no room for is dropped."""

    _room = MAX_PRINTED_BYTES

    def write(self, text: Any) -> int:
        if self._room > 0:
            self._room -= len(text)
            with suppress(OSError):
                super().write(text if self._room > 0 else b"\n[Further prints are left out.]\n")
        return len(text)


@cache
def _reaper_input() -> IO[bytes]:
    process = subprocess.Popen(
        [sys.executable, "-P", reaper.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        **_DETACHED,
    )
    atexit.register(process.communicate)
    return cast(IO[bytes], process.stdin)
