"""Reads a page of the manual. As a script, runs one in this folder: see tests/test_docs.py."""

import inspect
import os
import re
import shlex
import subprocess
import sys
import tempfile
import tomllib
from contextlib import closing
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import pairwise, takewhile
from pathlib import Path
from types import ModuleType

from markdown_it import MarkdownIt

from sparring.bots.baselines.random_bot import UniformBot
from sparring.core import Bot, Game, Player, Seat
from sparring.core.registry import installed
from sparring.tools import cli

MARKS = {"skip", "needs", "file", "continue", "game", "run"}
SHELLS = {"sh", "bash", "shell", "console", ""}
SHORT_GAMES = {"fightingice": {"rounds": 1, "hp": 100}}
PROGRAMS = {"pytest": ["-m", "pytest"], "python": []}


@dataclass
class Block:
    line: int
    language: str
    text: str
    marks: dict[str, str]

    @property
    def acts(self):
        return self.language == "python" or bool(self.marks)

    @property
    def commands(self):
        """The words of each command, up to any pipe or redirection."""
        text = self.text.replace("\\\n", " ") if self.language in SHELLS else ""
        for line in re.split(r"\n|&&", text):
            if "sparring " in line or "run" in self.marks:
                words = shlex.split(line.removeprefix("$ "), comments=True)
                if words := list(takewhile(lambda word: not re.match(r"\d?[|>&;]", word), words)):
                    yield words


class Page:
    def __init__(self, path):
        self.path = path
        text = path.read_text(encoding="utf-8")
        tokens = MarkdownIt("commonmark").enable("table").parse(text)
        inline = [child for token in tokens for child in token.children or ()]
        self.spans = [each.content for each in inline if each.type == "code_inline"]
        self.links = [
            link for each in inline if (link := each.attrs.get("href", each.attrs.get("src")))
        ]
        self.links += re.findall(r'<(?:img|a) [^>]*?(?:src|href)="([^"]+)"', text)
        self.anchors = {
            re.sub(r"[^\w -]", "", title.content.lower()).replace(" ", "-")
            for opening, title in pairwise(tokens)
            if opening.type == "heading_open"
        }
        self.blocks = [
            Block(token.map[0] + 1, token.info.strip(), token.content, _marks(before))
            for before, token in pairwise(tokens)
            if token.type == "fence"
        ]


def _marks(token):
    comment = re.fullmatch(r"(?s)<!--(.*)-->\s*", token.content)
    parts = (part.partition(":") for part in (comment[1].split(";") if comment else ()))
    return {name.strip(): value.strip() for name, _, value in parts}


def pretend_to_install(project, site):
    """What `pip install -e` leaves, without the network. Returns the folders for the path."""
    table = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    info = site / f"{table['name'].replace('-', '_')}-{table['version']}.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Name: {table['name']}\nVersion: {table['version']}\n")
    points = (f"{name} = {module}\n" for name, module in table["entry-points"]["sparring"].items())
    (info / "entry_points.txt").write_text("".join(["[sparring]\n", *points]))
    return [str(site), str(project.resolve())]


def is_here(need):
    if need == "java":
        from sparring.fightingice.versions import is_installed

        return is_installed("4.5")
    # CI has every library, so there a missing one must fail the block.
    return bool(os.environ.get("SPARRING_TEST_ALL") or find_spec(need))


class Reader:
    """Does what a page says."""

    def __init__(self, site):
        self.site = site
        self.script = None
        sys.path.insert(0, str(Path.cwd()))

    def follow(self, block):
        marks = block.marks
        assert marks.keys() <= MARKS, f"The marks are {MARKS}"
        assert marks.get("skip") != "", "Say why it is skipped"
        path = Path(marks.get("file", f"block_at_line_{block.line}.py")).absolute()
        code = compile(block.text, path, "exec") if block.language == "python" else None
        if code or "file" in marks:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(block.text, encoding="utf-8")
        if "skip" in marks or not all(map(is_here, re.findall(r"\w+", marks.get("needs", "")))):
            return
        if code:
            self.run_python(block, code, path)
        elif "run" in marks:
            for words in block.commands:
                self.run_command(*words)

    def run_python(self, block, code, path):
        if "continue" not in block.marks:
            self.script = ModuleType(path.stem if "file" in block.marks else "__main__")
        script = sys.modules[self.script.__name__] = self.script
        script.__file__, sys.argv = str(path), [str(path)]
        exec(code, vars(script))
        turns = re.search(r"(?i)reversi|core\.turns", block.text)
        game = block.marks.get("game", "reversi" if turns else "fightingice")
        for name in re.findall(r"(?m)^class (\w+)", block.text):
            kind = getattr(script, name)
            if inspect.isabstract(kind) or game == "none":
                continue
            if issubclass(kind, Bot):
                adapter = installed().game(game, SHORT_GAMES.get(game))
                play_both_seats(adapter, Player(kind), installed().player("random", game))
            elif issubclass(kind, Game):
                play_both_seats(kind(), Player(UniformBot), Player(UniformBot))
        if re.search(r"(?m)^def test_", block.text):
            self.run_command("pytest", "-q", "--sparring-update", "--sparring-workers=1", path)

    def run_command(self, program, *arguments):
        if program == "cd":
            os.chdir(*arguments)
        elif (program, *arguments[:2]) == ("pip", "install", "-e"):
            sys.path += pretend_to_install(Path(arguments[2].partition("[")[0]), self.site)
            installed.cache_clear()
        elif program == "sparring":  # in this process, which has loaded numba already
            assert cli.main(arguments) == 0
        else:
            environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
            command = [sys.executable, *PROGRAMS[program], *arguments]
            subprocess.run(command, env=environment, check=True)


def play_both_seats(game, *players):
    with closing(game):
        for order in players, players[::-1]:
            seats = tuple(Seat(index, f"P{index}", each, index) for index, each in enumerate(order))
            outcome = game.play(seats, 0)
            for seat in seats:
                seat.finish(outcome)
            assert outcome.steps > 0


def main(path):
    with tempfile.TemporaryDirectory() as site:
        reader = Reader(Path(site))
        for block in Page(path).blocks:
            try:
                reader.follow(block)
            except BaseException as error:
                if isinstance(error, SystemExit) and not error.code:
                    continue
                raise AssertionError(f"{path.name}, line {block.line}: the block failed") from error


if __name__ == "__main__":
    main(Path(sys.argv[1]))
