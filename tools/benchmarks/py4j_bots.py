"""Two py4j AIs that read every frame, on our simulator and in the stock engine's fast mode."""

from collections.abc import Iterator

from sparring.fightingice import Terms, find_tables
from sparring.tools.benchmarks import Figure, _py4j
from sparring.tools.benchmarks._fighters import bench_character
from sparring.tools.benchmarks._java import if_it_runs
from sparring.tools.benchmarks._tournament import time_tournament


def measure() -> Iterator[Figure]:
    """Ours includes start-up and storage; the peer's leaves out the start of Java."""
    name, character = f"py4j:{_py4j.__file__}:Watcher", bench_character()
    flags = "--bots", name, name, "--character", character, "--hp", 0, "--workers", 1
    time_tournament(*flags, "--games", 1)  # fills the cache
    seconds, frames = time_tournament(*flags, "--games", 100)
    tables = find_tables(character)
    peer = if_it_runs(lambda: _py4j.official_rate(Terms((tables, tables), hp=(0, 0))))
    yield Figure("match, py4j AIs", "frames/s", frames / seconds, peer)
