"""The champion: how long it thinks, and how fast it trains."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from sparring.bots.champion.training.settings import TrainingSettings
from sparring.core.event import plan_event
from sparring.core.pool import play_games
from sparring.core.stats.timing import TimeHistogram
from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._fighters import bench_character
from sparring.tools.benchmarks._tournament import time_command

UPDATES = 30


def measure() -> Iterator[Figure]:
    """Training needs torch and matplotlib, and is left out without them."""
    options = {"character": bench_character()}
    event = plan_event("fightingice", ["champion"] * 2, options=options, games=4)
    histogram = TimeHistogram()
    for results in play_games(event, workers=1):
        histogram.add(b"".join(each.p1_times + each.p2_times for each in results))
    times = histogram.summary()
    yield Figure("a frame against itself, 99th percentile", "ms", times.p99)
    yield Figure("a frame against itself, worst", "ms", times.worst)
    if find_spec("torch") and find_spec("matplotlib"):
        _train(1)  # fills the cache
        seconds = _train(1 + UPDATES) - _train(1)
        yield Figure(
            "training on all cores", "samples/s", UPDATES * TrainingSettings().batch / seconds
        )


def _train(updates: int) -> float:
    with TemporaryDirectory() as folder:
        flags = "--start", "shipped", "--updates", updates, "--out", Path(folder, "weights.npz")
        return time_command("train", "champion", *flags)
