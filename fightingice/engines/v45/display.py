"""Engine 4.5's program needs OpenGL even when it shows nothing."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile

from sparring.core.errors import EngineError, InputError
from sparring.core.pool.process.lifetime import start_process, stop_process
from sparring.fightingice.engines.java.jvm import wait_for

QUIET_GRAPHICS = {"LP_NUM_THREADS": "0", "ALSOFT_DRIVERS": "null"}
"""Mesa's threads would take the bots' cores; and a window opens a sound device even when muted."""


def check_display() -> None:
    """Raise InputError if there is neither a screen nor a way to make one."""
    if not _has_screen() and not shutil.which("Xvfb"):
        raise InputError(
            "Engine 4.5 needs a display for real time, and there is no screen and no Xvfb."
            " On Debian or Ubuntu: apt install xvfb libgl1-mesa-dri libglx-mesa0"
        )


@contextmanager
def display() -> Iterator[dict[str, str]]:
    """The environment in which a program finds a screen: a virtual one, if need be."""
    if _has_screen():
        yield {}
        return
    with TemporaryFile() as number, TemporaryFile() as log:
        # It picks a free display number, and writes that to its output once it is ready.
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "960x640x24", "-nolisten", "tcp"]
        server = start_process(command, stdin=subprocess.DEVNULL, stdout=number, stderr=log)
        try:
            if not wait_for(server, lambda: b"\n" in os.pread(number.fileno(), 16, 0)):
                log.seek(0)
                raise EngineError(f"Xvfb did not start:\n{log.read().decode(errors='replace')}")
            name = os.pread(number.fileno(), 16, 0).decode().strip()
            yield {"DISPLAY": f":{name}"}
        finally:
            stop_process(server)


def _has_screen() -> bool:
    return sys.platform in {"win32", "darwin"} or bool(os.environ.get("DISPLAY"))
