"""Ends the processes that its parent started, however the parent itself ends.

It runs as a small process of its own, reading process ids until its input closes. A thread in
each child could not do this: a bot stuck in compiled code never lets that thread run.
"""

import os
import shutil
import signal
import sys
from contextlib import suppress

import psutil

SCRATCH = "SPARRING_SCRATCH"
"""The variable in which children find the runner's scratch folder."""


def kill_tree(process: psutil.Process) -> None:
    """Kill a process and its descendants, unless its id has passed to another process."""
    family = []
    with suppress(psutil.Error):
        family = [process, *process.children(recursive=True)]
    for member in family:
        with suppress(psutil.Error):
            member.kill()


def kill_group(leader: int) -> None:
    """Kill a process group, which also holds the descendants whose parents have ended."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


def main() -> None:
    """Collect ids, then kill those processes and remove the folders given as arguments."""
    adopted: list[psutil.Process] = []
    for line in sys.stdin:
        adopted = [process for process in adopted if process.is_running()]
        with suppress(psutil.Error):
            adopted.append(psutil.Process(int(line)))
    for process in adopted:
        kill_tree(process)
        if process.is_running() or not psutil.pid_exists(process.pid):  # its id is not reused
            kill_group(process.pid)
    for folder in sys.argv[1:]:
        # A daemon that a bot started has left its parent and group, but has kept its environment.
        for process in psutil.process_iter(["environ"]):
            if (process.info["environ"] or {}).get(SCRATCH) == folder:
                kill_tree(process)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
