import os
import subprocess
import sys
import zipfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from engine_fights import needs

from sparring.core import InputError
from sparring.fightingice import find_tables
from sparring.fightingice.engines.java import jvm as java
from sparring.fightingice.engines.java.jars import find_jar
from sparring.fightingice.engines.java.workdir import Workdir
from sparring.fightingice.engines.v45.display import display
from sparring.tools.export.package import export

BOT = """
from pathlib import Path
import rich
from sparring.core import Bot
from sparring.fightingice import Action
from tactics import REACH

class Mine(Bot):
    def __init__(self, motto: Path):
        self.motto, self.move = motto.read_text(), Action[Path("weights/move.txt").read_text()]

    def act(self, view):
        return Action.DASH if view.distance > REACH else self.move

    def on_game_end(self, outcome):
        print(self.motto, outcome.scores)
"""
MINE = "agents/mine.py:Mine:motto=motto.txt"


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    files = {
        "agents/mine.py": BOT,
        "agents/tactics.py": "REACH = 110",
        "agents/unused.py": "",
        "weights/move.txt": "STAND_B",
        "weights/.token": "secret",
        "motto.txt": "Onward!",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)


def test_an_entry_holds_what_its_bot_needs_and_no_more(sparring):
    flags = ["--include", "weights", "--requires", "numpy<3", "tqdm", "--name", "Champ"]
    sparring("export", MINE, "--engine", "4.5", *flags)
    with zipfile.ZipFile("Champ.zip") as entry:
        names = {name.removeprefix("Champ/") for name in entry.namelist()}
        requirements = entry.read("Champ/requirements.txt").decode().split()
    own = {name.removeprefix("bot/") for name in names if name.startswith("bot/")}
    assert own == {"agents/mine.py", "agents/tactics.py", "weights/move.txt", "motto.txt"}
    assert {"Champ.py", "Main.py", "README.md", "sparring/fightingice/rules/step.py"} < names
    unneeded = "sparring/bots", "sparring/tools", "sparring/core/pool", "sparring/core/store"
    assert not [name for name in names if name.startswith(unneeded)]
    packages = {line.partition("==")[0] for line in requirements}
    assert {"numba", "py4j", "rich", "numpy<3", "tqdm"} < packages
    assert not {"numpy", "pyftg", "jinja2", "cloudpickle", "sparring"} & packages


@pytest.mark.parametrize(
    ("bot", "options", "message"),
    [
        (MINE, {}, r"(?s)--include.*move\.txt"),
        ("java:MctsAi", {}, "only Python bots"),
        ("rules", {"version": "5"}, "Unknown engine"),
        ("rules", {"includes": [Path("absent")]}, "no absent to include"),
        ("rules", {"requires": ["-r more.txt"]}, "--requires takes packages"),
        ("rules", {"requires": ["mine @ file:///home/me/mine"]}, "only on this machine"),
        ("rules", {"requires": ["mine @ https://me:dummy1@localhost/m.zip"]}, "--allow requires"),
        ("rules", {"force": False}, "would replace entry.zip"),
        ("rules", {"name": "My Bot"}, "cannot name"),
        ("rules", {"name": "Random"}, "has a module called"),
        ("rules", {"out": Path("motto.txt")}, r"must be a \.zip"),
    ],
)
def test_bad_input_leaves_the_last_entry_alone(bot, options, message):
    Path("entry.zip").write_text("the last one")
    with pytest.raises(InputError, match=message):
        export(bot, **{"version": "4.5", "out": Path("entry.zip"), "force": True, **options})
    assert Path("entry.zip").read_text() == "the last one"


@pytest.fixture(scope="module")
def organiser(tmp_path_factory):
    """One folder for both entries, so that the second finds the first's compiled code."""
    return tmp_path_factory.mktemp("organiser")


@pytest.mark.parametrize(
    ("version", "flags", "opponent"),
    [
        pytest.param("4.5", "--py4j --disable-window", "RandomAI", marks=needs("4.5")),
        pytest.param(
            "7.1", "--pyftg-mode --lightweight-mode --input-sync", "Keyboard", marks=needs("7.1")
        ),
    ],
)
def test_an_entry_plays_on_the_stock_program(organiser, version, flags, opponent):
    pytest.importorskip("pyftg" if version == "7.1" else "py4j")
    with zipfile.ZipFile(export(MINE, version, includes=[Path("weights")])) as entry:
        for name in entry.namelist():
            if "/sparring/" not in name or not (organiser / name).exists():
                entry.extract(name, organiser)
    port = java.free_port()
    launcher = [sys.executable, organiser / "MineAI" / "Main.py", "--port", str(port)]
    with ExitStack() as stack:
        workdir = stack.enter_context(closing(Workdir(version)))
        workdir.add_character(find_tables("KESTREL"))
        workdir.add_entries([find_jar(opponent, version)] if version == "4.5" else [])
        screen = stack.enter_context(display()) if version == "4.5" else {}
        main = java.MAIN if version == "4.5" else ["Main"]
        arguments = [*main, *flags.split(), "--port", port, "-r", 1, "--limithp", 400, 5, "-f", 240]
        environment = {**screen, "SERVER_HOST": java.LOOPBACK}
        jvm = java.Jvm(java.class_path(version), arguments, workdir.folder, environment)
        stack.enter_context(closing(jvm))
        jvm.wait_for(
            lambda: java.is_listening(port) if version == "4.5" else "Waiting" in jvm.log()
        )
        done = subprocess.run(
            [*launcher, "--opponent", opponent, "--character", "KESTREL"],
            cwd=workdir.folder,
            env={name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
            capture_output=True,
            text=True,
            timeout=400,
        )
    assert done.returncode == 0, done.stderr
    assert "Onward! (1, 0)" in done.stdout
    assert " over 16.67 ms and 0 errors" in done.stdout
    assert list((organiser / "MineAI" / "cache").rglob("*.nbc"))
