"""Timing the `sparring` command as a user runs it."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from sparring.core import EngineError
from sparring.core.store import read_store

COMMAND = sys.executable, "-m", "sparring.tools"


def time_command(*arguments: object) -> float:
    """Seconds from start to exit."""
    began = time.perf_counter()
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        raise EngineError(f"sparring {arguments[0]} failed:\n{done.stderr}")
    return time.perf_counter() - began


def time_tournament(*arguments: object) -> tuple[float, int]:
    """Seconds for a whole tournament, start-up and files included, and the steps played."""
    with TemporaryDirectory() as folder:
        seconds = time_command("tournament", *arguments, "--out", folder)
        with read_store(Path(folder)) as store:
            for fault in store.results("ending != 'normal'"):
                raise EngineError(f"{fault.culprit} failed in a benchmark:\n{fault.detail}")
            ((steps,),) = store.query("SELECT sum(steps) FROM games")
    return seconds, steps
