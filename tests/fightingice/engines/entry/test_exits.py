"""How an exported entry ends, on the engines' own programs and gateways."""

import subprocess
import sys
import zipfile
from contextlib import contextmanager

import psutil
import pytest
from engine_fights import needs

from sparring.core.files import cache_folder
from sparring.fightingice import Terms, find_tables
from sparring.fightingice.engines.java.jars import find_jar
from sparring.fightingice.engines.v7.engine import SocketEngine
from sparring.fightingice.engines.v45.realtime import Py4jEngine
from sparring.tools.export.package import export

BOT = """
import os
from sparring.core import Bot, SetupError
from sparring.fightingice.engines import entry

class Mine(Bot):
    def warm_up(self, view):
        if os.environ["CASE"] == "frozen":
            ready = entry.EntryRunner.ready
            entry.EntryRunner.ready = lambda *given: (ready(*given), hurry(given[0]))

    def act(self, view):
        if os.environ["CASE"] == "error":
            raise ValueError("A mistake.")

    def on_game_end(self, outcome):
        if os.environ["CASE"] == "setup":
            raise SetupError("The model never answered.")

def hurry(runner):
    entry.SILENCE_SECONDS = 2
    runner.expect_call()
"""
OPPONENTS = {"4.5": "RandomAI", "7.1": "MctsAi23i"}


@pytest.fixture(scope="module", params=[pytest.param(it, marks=needs(it)) for it in OPPONENTS])
def playing(request, tmp_path_factory):
    version, folder = request.param, tmp_path_factory.mktemp("entry")
    (folder / "mine.py").write_text(BOT)
    bot, unchecked = f"{folder / 'mine.py'}:Mine", ["requirements.txt"]
    with zipfile.ZipFile(export(bot, version, folder / "mine.zip", allowed=unchecked)[0]) as entry:
        entry.extractall(folder)
    (folder / "MineAI" / "cache").mkdir()
    (folder / "MineAI" / "cache" / "numba").symlink_to(cache_folder().absolute() / "numba")
    jar, tables = find_jar(OPPONENTS[version], version), find_tables("ZEN", version=version)
    engine = Py4jEngine(False, guarded=False) if version == "4.5" else SocketEngine(version, True)

    @contextmanager
    def play(frames):
        terms = Terms((tables, tables), version, rounds=1)
        with engine.session(terms, [jar, None], [], frames) as session:
            engine.wait_until_ready(session)
            flags = "--opponent", jar.stem, "--character", "ZEN", "--port", str(session.port)
            command = sys.executable, folder / "MineAI" / "Main.py", *flags
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            with subprocess.Popen(command, text=True, **pipes) as process:
                try:
                    assert any(line.startswith("Initialised") for line in process.stdout)
                    yield process, psutil.Process(session.jvm.process.pid)
                finally:
                    process.kill()

    return play


@pytest.mark.parametrize(
    ("case", "status", "message"),
    [
        ("fine", 0, ""),
        ("error", 1, "A mistake.\n\nThe bot failed."),
        ("setup", 1, "The model never answered."),
        ("killed", 1, "hung up, or is not running."),
        ("frozen", 1, "the engine has stopped, or the bot hangs."),
    ],
)
def test_the_exit_status_tells_how_it_went(playing, monkeypatch, case, status, message):
    monkeypatch.setenv("CASE", case)
    with playing(3600 if case in {"killed", "frozen"} else 90) as (entry, engine):
        {"killed": engine.kill, "frozen": engine.suspend}.get(case, lambda: None)()
        errors = entry.communicate(timeout=50)[1]
    assert entry.returncode == status, errors
    assert errors.rstrip().endswith(message)
