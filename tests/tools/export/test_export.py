import re
import shutil
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from sparring.core import InputError
from sparring.core.event import Entrant, plan_event
from sparring.core.pool.host import Job
from sparring.core.pool.supervisor import Supervisor
from sparring.fightingice import find_sounds, find_tables
from sparring.fightingice.characters.table_files import read_tables, write_tables
from sparring.fightingice.sound.sets import write_sounds
from sparring.tools.export.manifest import read_manifest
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
"""
EAR = """
from sparring.fightingice import BlindBot

class Ear(BlindBot):
    def act(self, view): pass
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
        ("rules", {"requires": ["torch==2.13.0+cpu"]}, "local build"),
        ("rules", {"data": Path("weights")}, "leave out --data"),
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


def test_an_entry_for_7_1_needs_tables_and_packs_them(sparring, tmp_path, monkeypatch):
    pytest.importorskip("pyftg")
    monkeypatch.setenv("SPARRING_DATA", str(tmp_path / "no-engines"))
    command = "export", "rules", "--engine", "7.1", "--name", "Mine", "--allow", "requirements.txt"
    assert re.search("Do not submit.*sparring engine install", sparring(*command).stderr)
    write_tables(tmp_path / "data" / "NEZ", find_tables("BASALT"))
    assert "Not eligible for the competition of 2026" in sparring(*command, "--data", "data").stdout
    with zipfile.ZipFile("Mine.zip") as entry:
        entry.extractall()
    assert read_tables(Path("Mine/characters/NEZ")) == read_tables(Path("data/NEZ"))
    assert read_manifest(Path("Mine")).character == "NEZ"
    assert "pyftg==2.3" in Path("Mine/requirements.txt").read_text().split()
    launcher = [sys.executable, "Mine/Main.py", "--character", "ZEN", "--port", "0"]
    done = subprocess.run(launcher, capture_output=True, text=True, timeout=200)
    assert done.returncode == 1
    assert "no tables for ZEN, only for NEZ" in done.stderr


def test_an_entry_keeps_its_files_inside_its_folder_and_plays_as_its_bot_does():
    out, _ = export(MINE, "4.5", name="Mine", includes=[Path("weights")])
    with zipfile.ZipFile(out) as entry:
        entry.extractall()
    code = """
import pathlib, sys, tempfile
above = set(map(str, pathlib.Path.cwd().parents))
sys.addaudithook(lambda event, it: event == "os.scandir" and str(it[0]) in above and print("/"))
tempfile.gettempdir()
import Mine
from sparring.core.files import cache_folder
from sparring.fightingice.versions import folder_for
print(pathlib.Path.home(), tempfile.mkdtemp(), cache_folder(), folder_for("4.5"), sep="\\n")
"""
    places = subprocess.check_output([sys.executable, "-c", code], cwd="Mine", text=True)
    inside = [Path(it).is_relative_to(Path("Mine").resolve()) for it in places.splitlines()]
    assert inside == [True] * 4

    direct = first_game_of(MINE)
    for folder in "agents", "weights":
        shutil.rmtree(folder)
    assert direct.ending == "normal"
    assert first_game_of(f"entry:{out}").course == direct.course


def first_game_of(bot):
    options = {"rounds": 1, "hp": 50}
    event = plan_event("fightingice", [Entrant("mine", bot), "random"], options=options)
    with closing(Supervisor(Job(event))) as worker:
        return next(worker.play([0]))


def test_a_blind_entry_holds_its_sounds_without_the_music():
    pytest.importorskip("pyftg")
    Path("ear.py").write_text(EAR)
    own = find_sounds("own")
    write_sounds(own.with_music(own.waves["HitA"]), Path("set"))
    with pytest.raises(InputError, match=r"Engine 4\.5 sends no sound"):
        export("ear.py:Ear", "4.5")
    entry, _ = export("ear.py:Ear", "7.0", sounds="set", allowed=["requirements.txt"])
    shutil.unpack_archive(entry)
    assert find_sounds("EarAI/sounds").digest == own.fingerprint
    assert read_manifest(Path("EarAI")).plays_by == "sound"
    assert "soundfile==" in Path("EarAI/requirements.txt").read_text()
