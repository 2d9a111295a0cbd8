"""What follows a tournament's last game: games.csv, the ratings and report.html."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._tournament import time_command

EVENTS = {
    "100,000 Reversi games": "--game reversi --bots random random --games 100000",
    "100 fights of 5 bots": "--bots random random random rules rules --games 10",
}


def measure() -> Iterator[Figure]:
    """A second run finds nothing left to play, so it does only that, after starting up."""
    for name, flags in EVENTS.items():
        with TemporaryDirectory() as folder:
            command = "tournament", *flags.split(), "--out", folder
            time_command(*command)
            yield Figure(f"{name}: reported again", "s", time_command(*command))
            size = Path(folder, "report.html").stat().st_size
            yield Figure(f"{name}: report.html", "kB", size / 1000)
