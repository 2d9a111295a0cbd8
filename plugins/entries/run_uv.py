"""Runs uv, which resolves requirements and makes environments."""

import subprocess
from pathlib import Path

from sparring.core.errors import require
from sparring.core.pool.process.lifetime import start_process, stop_process

_REFUSED = 1


class UvError(Exception):
    """A command of uv failed. The message is what it printed."""

    def __init__(self, printed: str, refused: bool) -> None:
        super().__init__(printed)
        self.refused = refused
        """Whether the request itself is at fault, and not something like the network."""


def run_uv(*arguments: object, folder: Path, seconds: float) -> str:
    """Run a command in a folder and return its output. It never downloads an interpreter."""
    require("java", "uv")
    from uv import find_uv_bin

    command = [find_uv_bin(), "--color=never", "--no-python-downloads", *map(str, arguments)]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with start_process(command, cwd=folder, **pipes) as process:
        try:
            output, errors = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            raise UvError(f"uv did not finish in {seconds:g} s.", refused=False) from None
        finally:
            stop_process(process)
    if process.returncode:
        raise UvError(errors.decode(errors="replace").strip(), process.returncode == _REFUSED)
    return output.decode()
