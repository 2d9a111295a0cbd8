"""`sparring reproduce entertainer`: four million training games, their trials and the figure."""

from collections.abc import Iterator
from importlib.util import find_spec
from tempfile import TemporaryDirectory

from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._tournament import time_command


def measure() -> Iterator[Figure]:
    """The time from start to exit. It needs matplotlib, and is left out without it."""
    if find_spec("matplotlib"):
        with TemporaryDirectory() as folder:
            command = "reproduce", "entertainer", "--out", folder
            time_command(*command, "--runs", 2)  # fills the cache
            yield Figure("reproduce entertainer", "s", time_command(*command))
