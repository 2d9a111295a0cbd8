"""How long commands take to get going, once the compiler's cache is filled."""

from collections.abc import Iterator
from statistics import median

from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._tournament import time_command, time_tournament

REPEATS = 5


def measure() -> Iterator[Figure]:
    """Medians, which a first run that compiles does not move."""
    yield Figure("--help", "s", median(time_command("--help") for _ in range(REPEATS)))
    one_game = "--bots", "random", "rules", "--games", 1
    seconds = median(time_tournament(*one_game)[0] for _ in range(REPEATS))
    yield Figure("a tournament of one game", "s", seconds)
