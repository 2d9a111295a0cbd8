"""The paper's evolution, 24,000 rounds, through `sparring evolve` with its start-up."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from sparring.core.errors import require
from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._fighters import bench_character
from sparring.tools.benchmarks._tournament import time_command


def measure() -> Iterator[Figure]:
    """The evolution runs on all cores."""
    require("evolve", "deap")
    with TemporaryDirectory() as folder:
        command = "evolve", "--character", bench_character(), "--out", Path(folder, "archive.json")
        time_command(*command, "--generations", 1, "--rounds", 1)  # fills the cache
        yield Figure("evolution, 24,000 rounds", "s", time_command(*command))
