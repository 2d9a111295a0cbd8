"""Tournaments from the command line, interrupted ones included."""

import csv
import json
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from sparring.tools.cli import main

SCRIPT = Path(__file__).parents[2] / "tools/tournament.py"
BOT = """
from sparring.core import Bot
from sparring.fightingice import Action
from reach import REACH

class Mine(Bot):
    def act(self, view):
        return Action.DASH if view.distance > REACH else self.rng.choice(view.legal_actions)
"""


def test_a_users_bot_plays_alike_on_any_number_of_workers(sparring, tmp_path):
    for own in ("bots", "core"):
        (tmp_path / own).mkdir()
        (tmp_path / own / "__init__.py").write_text("raise SystemExit('not the one you want')")
    (tmp_path / "bots/mine.py").write_text(BOT)
    (tmp_path / "bots/reach.py").write_text("REACH = 200")
    event = "--bots", "bots/mine.py:Mine", "rules", "mcts:iterations=5", "--games", "2"
    event += "--character", "KESTREL", "basalt", "KESTREL", "--hp", "100"
    script = [sys.executable, SCRIPT, *event, "--workers", "1", "--json"]
    done = subprocess.run(script, cwd=tmp_path, capture_output=True, check=True)
    first = tmp_path / json.loads(done.stdout)["out"] / "games.csv"
    assert "rules" in sparring("tournament", *event, "--workers", 3, "--out", "second").stdout

    assert first.read_bytes() == (tmp_path / "second/games.csv").read_bytes()
    rows = list(csv.DictReader(first.read_text().splitlines()))
    assert [row["ending"] for row in rows] == ["normal"] * 6
    for row in rows:
        first_hp, second_hp = (map(int, row[f"{p}_round_points"].split()) for p in ("p1", "p2"))
        assert int(row["p1_score"]) == sum(map(int.__gt__, first_hp, second_hp))
        assert int(row["steps"]) == sum(map(int, row["round_steps"].split()))

    (tmp_path / "bots/reach.py").write_text("REACH = 3000")
    refusal = sparring("tournament", *event, "--out", "second", code=2)
    assert "the code of bots/mine.py:Mine changed" in refusal.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("turnament", "Did you mean 'tournament'"),
        ("tournament --gmes 2", "Did you mean '--games'"),
        ("tournament --game fighting", "Did you mean 'fightingice'"),
        ("tournament --bots mtcs rules", "Did you mean 'mcts'"),
        ("tournament --bots mcts:iteration=5 rules", "Did you mean 'iterations'"),
        ("tournament --bots mcts:iterations=0 rules", ">= 1"),
        ("tournament --bots rules", "2 to 1,000 bots"),
        ("tournament --character kestral", "Did you mean 'KESTREL'"),
        ("tournament --character kestrel basalt", "one for each of the 3 bots"),
        ("tournament --engine nativ", "Did you mean 'native'"),
        ("tournament --rules 7", "Did you mean '7.1'"),
        ("tournament --data nowhere", "no folder nowhere"),
        ("tournament --workers 0", "workers must be 1 to"),
        ("bench rolouts", "Did you mean 'rollouts'"),
        ("replay verify nothing.dat", "nothing.dat"),
    ],
)
def test_bad_input_fails_before_any_game(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(arguments.split()) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_list_shows_bots_with_their_options(capsys):
    assert main(["list", "--game", "fightingice", "--json"]) == 0
    (game,) = json.loads(capsys.readouterr().out)
    bots = {bot["name"]: bot for bot in game["bots"]}
    assert {"random", "rules", "mcts"} <= set(bots)
    assert "iterations" in bots["mcts"]["options"]
    assert "KESTREL" in game["choices"]["characters"]


def test_every_command_has_help_with_an_example_and_loads_nothing_slow():
    code = """
import contextlib, io, pkgutil, sys
from sparring.tools import cli, commands
for module in pkgutil.walk_packages(commands.__path__, commands.__name__ + "."):
    with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.suppress(SystemExit):
        cli.main([*module.name.replace("_", "-").split(".")[3:], "--help"])
    assert "example" in text.getvalue(), module.name
    assert not {"numba", "numpy", "matplotlib", "distributed"} & set(sys.modules), module.name
print("checked")
"""
    done = subprocess.run([sys.executable, "-P", "-c", code], capture_output=True, text=True)
    assert done.stdout == "checked\n", done.stderr


def start(folder, *arguments):
    command = [sys.executable, SCRIPT, "--game", "tally", "--workers", "2", *arguments]
    # A shell's background jobs, which these tests may be, pass an ignored Ctrl-C on.
    hear_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    quiet = subprocess.DEVNULL
    return psutil.Popen(command, cwd=folder, stdout=quiet, stderr=quiet, preexec_fn=hear_ctrl_c)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def stop(runner, how):
    family = runner.children(recursive=True)
    assert family
    runner.send_signal(how)
    assert runner.wait(60) != 0
    wait_until(lambda: all(map(gone, family)))


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.usefixtures("tally_installed")
def test_a_killed_or_interrupted_run_resumes_to_the_same_games(sparring, tmp_path):
    event = "--bots", "untidy", "slow:seconds=0.001", "--games", "200"
    log = tmp_path / "stopped/bots.log"
    for how in signal.SIGINT, signal.SIGKILL:
        size = log.stat().st_size if log.exists() else 0
        runner = start(tmp_path, *event, "--out", "stopped")
        wait_until(lambda: log.exists() and log.stat().st_size > size + 8000)  # noqa: B023
        stop(runner, how)
    assert not (tmp_path / "stopped/games.csv").exists()
    for out in "stopped", "whole":
        sparring("tournament", "--game", "tally", *event, "--workers", 1, "--out", out)
    stopped, whole = ((tmp_path / out / "games.csv").read_text() for out in ("stopped", "whole"))
    assert stopped == whole
    assert whole.count("normal") == 200


@pytest.mark.skipif(os.name == "nt", reason="sends POSIX signals")
@pytest.mark.usefixtures("tally_installed")
def test_a_bot_stuck_outside_python_does_not_outlive_a_killed_runner(tmp_path):
    runner = start(tmp_path, "--bots", "random", "faulty:how=spin", "--out", "out")
    log = tmp_path / "out/bots.log"
    wait_until(lambda: log.exists() and "spinning" in log.read_text())
    stop(runner, signal.SIGKILL)
