"""`replay video` for a round of 60 seconds, from the command's start to its exit."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._tournament import time_command

EVENT = "--bots rules random --games 1 --rounds 1 --hp 2000"


def measure() -> Iterator[Figure]:
    """Nobody is knocked out with this much HP. A short clip first fills the compiler's cache."""
    with TemporaryDirectory() as folder:
        time_command("tournament", *EVENT.split(), "--out", folder)
        command = "replay", "video", folder, "--out"
        time_command(*command, Path(folder, "short.mp4"), "--frames", "0..9")
        for kind in "mp4", "gif":
            video = Path(folder, f"round.{kind}")
            yield Figure(f"{kind.upper()}: made", "s", time_command(*command, video))
            yield Figure(f"{kind.upper()}: size", "MB", video.stat().st_size / 1e6)
