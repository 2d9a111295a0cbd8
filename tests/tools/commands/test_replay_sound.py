"""`sparring replay sound`."""

import csv
import json
from pathlib import Path

import listeners
import numpy as np
import pytest
from fights import play_bots
from listeners import Ear

from sparring.plugins.fightingice.game import Fighting
from sparring.tools.cli import main

soundfile = pytest.importorskip("soundfile")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def real(shared):
    folder = shared / "fightingice"
    flags = "--data", folder / "characters", "--sounds", folder / "sound/wav", "--out", "x.wav"
    return ["replay", "sound", *map(str, (folder / "sound/ZEN-ZEN.dat", *flags))], folder / "sound"


def test_an_engines_replay_sounds_as_it_did(real):
    command, folder = real
    assert main([*command, "--rules", "7.1", "--starts", "x.csv"]) == 0
    info, recorded = soundfile.info("x.wav"), np.load(folder / "ZEN-ZEN.npz")["audio"]
    assert (info.samplerate, info.channels, info.subtype) == (48_000, 2, "FLOAT")
    assert np.corrcoef(soundfile.read("x.wav")[0].ravel(), recorded.ravel())[0, 1] > 0.9999
    ours, theirs = (
        it.read_text().splitlines() for it in (Path("x.csv"), folder / "ZEN-ZEN-starts.csv")
    )
    assert [row[1:] for row in csv.reader(ours)] == list(csv.reader(theirs))


def test_a_replay_that_the_simulator_plays_otherwise_gives_no_file(real, capsys):
    assert main([*real[0], "--rules", "7.1", "--data", f"{real[1].parent}/characters-7.1"]) == 1
    assert "differs at" in capsys.readouterr().out
    assert not Path("x.wav").exists()


def test_a_stored_game_sounds_as_its_bots_heard_it(capsys):
    name, game = f"{listeners.__file__}:Ear", ["--hp", "30", "--rounds", "2", "--music", "1"]
    bots = "--bots", name, name, "--games", "1", "--workers", "1"
    assert main(["tournament", *bots, *game, "--out", "results"]) == 0
    Path("x.wav").write_text("mine")
    command = ["replay", "sound", "results", "--out", "x.wav", "--json"]
    assert main(command) == 2
    assert main([*command, "--force"]) == 0
    capsys.readouterr()
    assert main(command) == 0
    logs, (seat, _) = play_bots(Ear, Ear, Fighting(hp=30, rounds=2, music=1).terms("a", "b"))
    frames = soundfile.read("x.wav", dtype="float32")[0].reshape(-1, 800, 2)
    assert json.loads(capsys.readouterr().out)["frames"] == len(frames) == sum(map(len, logs))
    for view in seat.bot.views:
        assert np.array_equal(frames[(view.round - 1) * len(logs[0]) + view.frame].T, view.stereo)
