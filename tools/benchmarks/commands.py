"""Each command as a user runs it, on a small input and on a large one."""

from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from sparring.core.errors import require
from sparring.fightingice.versions import require_pyftg
from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._tournament import time_command

SUITE = '[[match]]\nname = "m"\ngame = "fightingice"\nbots = ["rules", "random"]\ngames = {games}\n'
FIGHT = "tournament --bots rules random --character BASALT KESTREL"
BOARDS = "tournament --game reversi --size 6 --bots greedy novice random"
# The small input, and then the large one. Later commands use what earlier ones wrote.
COMMANDS = [
    ["list"],
    [f"{FIGHT} --games 2 --out few", f"{FIGHT} --games 2000 --out many"],
    [f"{BOARDS} --games 2 --out few-boards", f"{BOARDS} --games 10000 --out many-boards"],
    ["replay verify few", "replay verify many"],
    ["replay verify few-boards", "replay verify many-boards"],
    ["replay view few --out page.html", "replay view many --number 1999 --out other.html"],
    ["closeness few-boards", "closeness many-boards"],
    ["regress 2-games.toml --update", "regress 200-games.toml --update"],
    ["regress 2-games.toml", "regress 200-games.toml"],
    ["compare rules random", "compare greedy random --game reversi --elo 0 2"],
    ["check rules", "check rules --games 100"],
    ["check reversi"],
    ["new bot jabber", "new game pebbles"],
    ["export rules --engine 4.5", "export rules --engine 4.5 --include many --out large.zip"],
    ["train td-entertainer --out small.npz", "train td-entertainer --games 1000000 --out big.npz"],
    [
        "evolve --generations 2 --out few.json",
        "evolve --length 8 --population 192 --generations 20 --out many.json",
    ],
]


def measure() -> Iterator[Figure]:
    """The small ones first run once unmeasured, to fill the compiler's cache."""
    require("test", "deap", "py4j")
    require_pyftg()
    list(_run([commands[0] for commands in COMMANDS]))
    yield from _run([command for commands in COMMANDS for command in commands])


def _run(commands: list[str]) -> Iterator[Figure]:
    with TemporaryDirectory() as folder, chdir(folder):
        for games in (2, 200):
            Path(f"{games}-games.toml").write_text(SUITE.format(games=games))
        for command in commands:
            yield Figure(command, "s", time_command(*command.split()))
