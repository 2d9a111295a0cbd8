"""Ends the processes that its parent started, however the parent itself ends.

It runs as a small process of its own, reading process ids until its input closes. A thread in
each child could not do this: a bot stuck in compiled code never lets that thread run.
"""

import os
import signal
import sys
from contextlib import suppress

import psutil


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
    """Collect ids, then kill."""
    adopted: list[psutil.Process] = []
    for line in sys.stdin:
        adopted = [process for process in adopted if process.is_running()]
        with suppress(psutil.Error):
            adopted.append(psutil.Process(int(line)))
    for process in adopted:
        kill_tree(process)
        if process.is_running() or not psutil.pid_exists(process.pid):  # its id is not reused
            kill_group(process.pid)


if __name__ == "__main__":
    main()
