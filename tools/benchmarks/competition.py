"""The whole 2026 competition on the simulator, for eight plain Python bots."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

from sparring.fightingice.versions import engine_folder
from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._fighters import PYTHON_FIGHTER
from sparring.tools.benchmarks._tournament import time_command


def measure() -> Iterator[Figure]:
    """On two workers, with start-up and the reports."""
    engine_folder("7.1")  # its characters are needed
    _seconds(1, "--games", 1)  # fills the cache
    yield Figure("the 2026 competition, 8 Python bots", "s", _seconds(8))


def _seconds(bots: int, *flags: object) -> float:
    with TemporaryDirectory() as folder:
        event = "--bots", *[PYTHON_FIGHTER] * bots, "--workers", 2, "--out", folder
        return time_command("competition", 2026, *event, *flags)
