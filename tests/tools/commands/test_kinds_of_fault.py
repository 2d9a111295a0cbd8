"""Each of a bot's exceptions is shown with its own count, wherever results are shown."""

import json

import pytest

from sparring.tools.cli import main

BOT = """
from sparring.core import Bot

class Shaky(Bot):
    def act(self, view):
        if view.seat == 0:
            return {}[self.rng.random()]
        return 1 // 0
"""
SUITE = """
[[match]]
name = "shaky"
game = "reversi"
bots = ["b.py:Shaky", "random"]
games = 6
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "b.py").write_text(BOT)
    (tmp_path / "a.regress.toml").write_text(SUITE)
    monkeypatch.chdir(tmp_path)


def assert_both_kinds(text):
    _, first, second = text.split("forfeited 3 (error)")
    assert "KeyError" in first
    assert "ZeroDivisionError" in second


def test_in_a_tournament(tmp_path, capsys):
    command = "tournament --game reversi --bots b.py:Shaky random --games 6 --workers 1 --out out"
    main(command.split())
    assert_both_kinds(capsys.readouterr().out)
    assert_both_kinds((tmp_path / "out/report.html").read_text(encoding="utf-8"))
    main([*command.split(), "--json"])
    faults = json.loads(capsys.readouterr().out)["faults"]
    assert [(fault["games"], fault["first_game"]) for fault in faults] == [(3, 0), (3, 1)]


def test_in_a_regression_match(capsys):
    assert main(["regress", "a.regress.toml", "--workers", "1"]) == 1
    assert_both_kinds(capsys.readouterr().out)
