"""A real Dask scheduler and workers on this machine, started as the manual says."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from sparring.core.pool.process.fork_server import CAN_FORK
from sparring.core.pool.process.lifetime import start_process, stop_process

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


def alive(processes):
    def runs(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

    return list(filter(runs, processes))


class LoopbackCluster:
    """Its processes work in a folder of their own, where no relative path of a test leads."""

    def __init__(self, folder):
        self.folder, self.file = folder, folder / "scheduler.json"
        self.workers = []
        self.scheduler = self._start("scheduler", "--port", "0")
        eventually(lambda: self.file.exists() and self.file.read_text().rstrip().endswith("}"))
        self.address = json.loads(self.file.read_text())["address"]

    def add_worker(self, *flags, **environment):
        flags = "--nthreads", "1", "--local-directory", self.folder, *flags
        self.workers.append(self._start("worker", *flags, **environment))
        return self.workers[-1]

    def players(self, worker=None):
        """The processes that play games, under one worker or all."""
        parents = [each for each in ([worker] if worker else self.workers) if each.poll() is None]
        family = [
            child for each in parents for child in psutil.Process(each.pid).children(recursive=True)
        ]
        children = [each for each in alive(family) if "serve()" in "".join(_command_of(each))]
        if not CAN_FORK:
            return children
        with suppress(psutil.Error):  # the fork server stays, and the players are its children
            return [each for each in children if each.parent() in children]
        return self.players(worker)

    def unpacked(self):
        """The folders of runs that workers still hold."""
        return list(self.folder.glob("dask-scratch-space*/*/sparring-*"))

    def close(self):
        for process in [*self.workers, self.scheduler]:
            stop_process(process)

    def _start(self, kind, *flags, **environment):
        command = ["-m", "dask", kind, "--scheduler-file", self.file, *LOOPBACK, *flags]
        with (self.folder / "dask.log").open("ab") as log:
            return start_process(
                [sys.executable, *map(str, command)],
                cwd=self.folder,
                env={**os.environ, "DASK_TEMPORARY_DIRECTORY": str(self.folder), **environment},
                stdout=log,
                stderr=subprocess.STDOUT,
            )


def _command_of(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []
