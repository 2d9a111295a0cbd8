"""Each command as a user runs it, on a small input and on a large one."""

from collections.abc import Iterator
from contextlib import chdir
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._tournament import time_command

SUITE = '[[match]]\nname = "m"\ngame = "fightingice"\nbots = ["rules", "random"]\ngames = {games}\n'
FIGHT = "tournament --bots rules random --character BASALT KESTREL"
# Later ones use what earlier ones wrote.
COMMANDS = [
    "list",
    f"{FIGHT} --games 2 --out few",
    f"{FIGHT} --games 2000 --out many",
    "tournament --game reversi --size 6 --bots greedy novice --games 2",
    "tournament --game reversi --size 6 --bots greedy novice random --games 10000",
    "replay verify few",
    "replay verify many",
    "replay view few --out page.html",
    "replay view many --number 1999 --out other.html",
    "regress 2-games.toml --update",
    "regress 2-games.toml",
    "regress 200-games.toml --update",
    "regress 200-games.toml",
    "compare rules random",
    "compare greedy random --game reversi --elo 0 2",
    "check rules",
    "check rules --games 100",
    "check reversi",
    "new bot jabber",
    "new game pebbles",
    "export rules --engine 4.5",
    "export rules --engine 7.1 --include many --out large.zip",
    "train td-entertainer --size 4 --out small.npz",
    "train td-entertainer --size 4 --games 1000000 --out large.npz",
    "evolve --generations 2 --out few.json",
    "evolve --length 8 --population 192 --generations 20 --out many.json",
]


def measure() -> Iterator[Figure]:
    """The small ones first run once unmeasured, to fill the compiler's cache."""
    commands = [each for each in COMMANDS if find_spec("deap") or not each.startswith("evolve")]
    first_of_each = {each.split(" --")[0]: each for each in reversed(commands)}.values()
    list(_run([each for each in commands if each in first_of_each and "many" not in each]))
    yield from _run(commands)


def _run(commands: list[str]) -> Iterator[Figure]:
    with TemporaryDirectory() as folder, chdir(folder):
        for games in (2, 200):
            Path(f"{games}-games.toml").write_text(SUITE.format(games=games))
        for command in commands:
            yield Figure(command, "s", time_command(*command.split()))
