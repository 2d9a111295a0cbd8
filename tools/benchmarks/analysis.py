"""`sparring analyse` on 1,000 fights, and `sparring debug` to the last frame of a full game."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from sparring.fightingice import ROUND_FRAMES
from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._tournament import time_command

BOT = """
from sparring.core import Bot

class Quick(Bot):
    def act(self, view):
        return self.rng.choice(view.legal_actions)
"""


def measure() -> Iterator[Figure]:
    """Each command first runs once unmeasured, to fill the compiler's cache."""
    with TemporaryDirectory() as name:
        many, long, file = (Path(name, it) for it in ("many", "long", "quick.py"))
        file.write_text(BOT)
        time_command("tournament", "--bots", "rules", "random", "--games", 1000, "--out", many)
        bots = f"{file}:Quick", "rules"
        time_command("tournament", "--bots", *bots, "--hp", 0, "--games", 1, "--out", long)
        analyse = "analyse", many, "--bot", "random"
        commands = {
            "analyse 1,000 fights": (*analyse, "--moments", 0),
            "the same with the champion's moments": analyse,
            "debug to the last frame": ("debug", long, "--round", 3, "--frame", ROUND_FRAMES - 2),
        }
        for title, command in commands.items():
            time_command(*command)
            yield Figure(title, "s", time_command(*command))
