"""An entry while it runs."""

import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from sparring.core.pool.process.lifetime import start_process, stop_process

OUTPUT_SHOWN = 4_000
_MB = 1 << 20


class EntryProcess:
    """An entry's launcher and all that it starts."""

    def __init__(
        self, command: Sequence[str], folder: Path, variables: Mapping[str, str], log: Path
    ) -> None:
        self._log, self._started = log, time.perf_counter()
        self.peak_mb = self.peak_with_engine_mb = 0
        with log.open("wb") as output:
            pipes = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            self.process = start_process(command, cwd=folder, env=variables, **pipes)

    def seconds(self) -> float:
        """How long ago it started."""
        return time.perf_counter() - self._started

    def measure_memory(self, engine_pid: int, playing: bool) -> None:
        """Take one sample for the peaks. That with the engine counts only during the game."""
        own = _resident_mb(self.process.pid)
        self.peak_mb = max(self.peak_mb, own)
        if playing:
            self.peak_with_engine_mb = max(self.peak_with_engine_mb, own + _resident_mb(engine_pid))

    def output(self) -> str:
        """The end of what it has printed."""
        with self._log.open("rb") as stream:
            stream.seek(max(0, self._log.stat().st_size - OUTPUT_SHOWN))
            return stream.read().decode(errors="replace").rstrip()

    def close(self) -> None:
        """Kill whatever still runs."""
        stop_process(self.process)


def _resident_mb(pid: int) -> int:
    total = 0
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in parent, *parent.children(recursive=True):
            with suppress(psutil.Error):
                total += process.memory_info().rss
    return total // _MB
