"""Time and memory of whole tournaments, at one size and at ten times that."""

import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from tempfile import TemporaryDirectory

import psutil

from sparring.core import EngineError
from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._tournament import COMMAND, time_tournament

EVENTS = {
    "fights": ("--bots random rules", 1_000),
    "Reversi games": ("--game reversi --bots random random", 100_000),
}


def measure() -> Iterator[Figure]:
    """On two workers, from the command's start until its report is written."""
    for name, (flags, usual) in EVENTS.items():
        time_tournament(*flags.split(), "--games", 1)  # fills the cache
        for games in (usual, 10 * usual):
            seconds, runner, worker = _watch(*flags.split(), "--games", str(games))
            yield Figure(f"{games:,} {name}", "s", seconds)
            yield Figure(f"{games:,} {name}: the runner's peak", "MB", runner)
            yield Figure(f"{games:,} {name}: a worker's peak", "MB", worker)


def _watch(*flags: str) -> tuple[float, float, float]:
    peaks: dict[int, float] = defaultdict(float)
    with TemporaryDirectory() as folder:
        began = time.perf_counter()
        command = [*COMMAND, "tournament", "--workers", "2", *flags]
        quiet = subprocess.DEVNULL
        runner = psutil.Popen([*command, "--out", folder], stdout=quiet, stderr=quiet)
        while runner.poll() is None:
            with suppress(psutil.Error):
                for process in (runner, *runner.children(recursive=True)):
                    peaks[process.pid] = max(peaks[process.pid], process.memory_info().rss / 1e6)
            time.sleep(0.1)
        seconds = time.perf_counter() - began
    if runner.returncode:
        raise EngineError(f"sparring tournament {' '.join(flags)} failed.")
    return seconds, peaks.pop(runner.pid), max(peaks.values())
