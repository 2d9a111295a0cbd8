"""Fighting matches through `sparring tournament`, with start-up and storage."""

from collections.abc import Iterator

from sparring.tools.benchmarks import Figure, _fighters
from sparring.tools.benchmarks._tournament import time_tournament

READER = f"{_fighters.__file__}:Reader"


def measure() -> Iterator[Figure]:
    """Python bots on one worker and on two, and compiled bots on one."""
    frames_per_second("random", "rules", games=1, workers=1)  # fills the cache
    one = frames_per_second(READER, READER, games=2000, workers=1)
    two = frames_per_second(READER, READER, games=2000, workers=2)
    yield Figure("match, Python bots", "frames/s", one)
    yield Figure("match, Python bots, two workers", "frames/s", two)
    yield Figure("match, compiled bots", "frames/s", frames_per_second("random", "rules", 4000, 1))


def frames_per_second(first: str, second: str, games: int, workers: int) -> float:
    """Over a whole tournament."""
    seconds, frames = time_tournament(
        *("--bots", first, second, "--games", games, "--workers", workers),
        *("--character", _fighters.bench_character()),
    )
    return frames / seconds
