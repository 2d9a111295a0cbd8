"""Rehearsals on the real engines. Those of exported bots install from the package registry."""

import json
import zipfile

import psutil
import pytest
from engine_fights import needs, on_engine
from wheels import serve_wheels

from sparring.fightingice import find_sounds
from sparring.fightingice.sound.sets import write_sounds
from sparring.tools.export.package import export
from sparring.tools.rehearse.rehearsal import RehearsalOptions, rehearse

KICKER = """
from sparring.core import Bot
from sparring.fightingice import Action

class Kicker(Bot):
    def act(self, view):
        return Action.DASH if view.distance > 110 else Action.STAND_B
"""
LISTENER = """
from sparring.fightingice import Action, BlindBot

class Listener(BlindBot):
    loud = 0

    def act(self, view):
        self.loud += view.stereo.any()
        return Action.STAND_B if view.frame % 40 else Action.DASH

    def on_game_end(self, outcome):
        print("It heard the game." if self.loud > outcome.steps / 2 else "It heard little.")
"""
NOSY = """
import subprocess, sys
sleep = [sys.executable, "-c", "import time; time.sleep(600)"]
print(subprocess.Popen(sleep, start_new_session=True).pid)
open({secret!r}).close()
"""


@pytest.mark.parametrize(
    ("version", "opponent", "seat"),
    [
        pytest.param("4.5", "MctsAi", 1, marks=needs("4.5")),
        pytest.param("7.1", "MctsAi23i", 2, marks=needs("7.1")),
    ],
)
def test_an_exported_bot_passes(tmp_path, version, opponent, seat):
    (tmp_path / "mine.py").write_text(KICKER)
    entry, _ = export(f"{tmp_path / 'mine.py'}:Kicker", version, tmp_path / "mine.zip")
    report = rehearse(entry, RehearsalOptions(seat=seat, rounds=1, hp=5))
    # A busy machine may pass the limit of 5 s.
    assert [it for it in report.failures if "to initialise" not in it] == []
    assert report.passed == (version == "7.1" or report.initialise_seconds <= 5)
    assert (report.opponent, report.exit_status, report.outside_files) == (opponent, 0, [])
    ((mine, theirs),) = report.hp
    assert report.rounds_won == (mine > theirs, theirs > mine)
    assert "Round 1: {} HP to {}.".format(*(mine, theirs)[:: 3 - 2 * seat]) in report.output
    assert 0 <= report.late_frames <= report.frames
    assert min(report.peak_memory_mb, report.peak_memory_with_engine_mb) > 50
    assert report.startup_seconds > 0


@on_engine("7.0")
def test_a_blind_entry_hears_the_game(tmp_path):
    (tmp_path / "mine.py").write_text(LISTENER)
    bot = f"{tmp_path / 'mine.py'}:Listener"
    entry, _ = export(bot, "7.0", tmp_path / "mine.zip", sounds="own")
    write_sounds(find_sounds("own"), other := tmp_path / "other")
    (other / "HitA.wav").write_bytes((other / "HitB.wav").read_bytes())
    assert "is not the game's" in rehearse(entry, RehearsalOptions(sounds=str(other))).failures[0]
    report = rehearse(entry, RehearsalOptions(seat=2, rounds=2, hp=5, sounds="own", music=1))
    assert (report.failures, len(report.hp)) == ([], 2)
    assert "It heard the game." in report.output


@on_engine("7.1")
def test_an_entry_that_opens_an_outside_file_fails_and_leaves_no_process(sparring, tmp_path):
    secret = tmp_path.resolve() / "opening book.txt"
    secret.touch()
    with zipfile.ZipFile(tmp_path / "nosy.zip", "w") as entry:
        entry.writestr("Nosy/Main.py", NOSY.format(secret=str(secret)))
    report = json.loads(
        sparring("rehearse", "nosy.zip", "--engine", "7.1", "--json", code=1, fresh=True).stdout
    )
    assert report["outside_files"] == [{"path": str(secret), "access": "read"}]
    assert f"It tried to read outside its folder: {secret}" in report["failures"]
    daemon = [it for it in psutil.process_iter() if it.pid == int(report["output"])]
    assert all(it.status() == psutil.STATUS_ZOMBIE for it in psutil.wait_procs(daemon, 5)[1])


@on_engine("7.1")
def test_requirements_that_only_suit_this_machine_fail(sparring, tmp_path, monkeypatch):
    serve_wheels(tmp_path / "wheels", monkeypatch, "old-1.0-cp311-none-any")
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as entry:
        entry.writestr("Main.py", ""), entry.writestr("requirements.txt", "old==1.0")
    printed = sparring("rehearse", "old.zip", "--engine", "7.1", code=1).stdout
    assert "do not install on the organisers' machine" in printed
