"""Fighting matches through `sparring tournament`, with start-up and storage."""

from collections.abc import Iterator

from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._fighters import PYTHON_FIGHTER, bench_character
from sparring.tools.benchmarks._java import fast_mode_rate, if_it_runs
from sparring.tools.benchmarks._tournament import time_tournament


def measure() -> Iterator[Figure]:
    """The peer is the stock engine's fast mode; for two workers, it is one worker."""
    frames_per_second("random", "rules", games=1)  # fills the cache
    stock = if_it_runs(fast_mode_rate)
    one = frames_per_second(PYTHON_FIGHTER, PYTHON_FIGHTER, games=2000)
    two = frames_per_second(PYTHON_FIGHTER, PYTHON_FIGHTER, games=2000, workers=2)
    yield Figure("match, Python bots", "frames/s", one, stock)
    yield Figure("match, Python bots, two workers", "frames/s", two, one)
    compiled = frames_per_second("random", "rules", games=4000)
    yield Figure("match, compiled bots", "frames/s", compiled, stock)
    if stock:
        frames_per_second(PYTHON_FIGHTER, PYTHON_FIGHTER, games=1, engine="4.5")
        headless = frames_per_second(PYTHON_FIGHTER, PYTHON_FIGHTER, games=100, engine="4.5")
        yield Figure("match, Python bots, headless 4.5", "frames/s", headless, stock)
        yield Figure("the same, peer tuned", "frames/s", headless, fast_mode_rate(tuned=True))


def frames_per_second(
    first: str, second: str, games: int, workers: int = 1, engine: str = "native"
) -> float:
    """Frames a second over a whole tournament."""
    seconds, frames = time_tournament(
        *("--bots", first, second, "--games", games, "--workers", workers),
        *("--character", bench_character(), "--engine", engine),
    )
    return frames / seconds
