"""`sparring tune`, as a user runs it."""

import json
from pathlib import Path

import pytest

from sparring.tools.cli import main

pytest.importorskip("optuna")

BOT = """
from sparring.core import Bot, InputError

class Corners(Bot):
    def __init__(self, taste: float = -3, mood: str = "calm"):
        self.taste = taste / (mood != "<b>")

    @classmethod
    def check_game(cls, game, **options):
        if options.get("mood") == "sulky":
            raise InputError("It will not play.")

    def act(self, view):
        def worth(action):
            edges = [min(line, 7 - line) for line in divmod(action, 8)]
            return self.taste * ((max(edges) == 0) - (max(edges) == 1)) + self.rng.random()
        return max(view.legal_actions, key=worth)
"""


@pytest.fixture
def tune(tmp_path, monkeypatch, capsys):
    (tmp_path / "b.py").write_text(BOT)
    monkeypatch.chdir(tmp_path)

    def run(*flags, bot="b.py:Corners", code=0):
        usual = "--game", "reversi", "--against", "random", "--workers", "1", "--out", "out"
        got = main(["tune", bot, *usual, "--games", "12", "--confirm", "40", *flags])
        printed = capsys.readouterr()
        assert got == code, printed
        return printed

    return run


def test_it_gains_and_resumes_only_the_same_search(tune):
    flags = "--vary", "taste=1..3", "--trials", "2"
    figures = json.loads(tune(*flags, "--json", "--workers", "2").out)
    assert figures["confirmed"]
    assert figures["elo"] > 100
    assert figures["bot"] == f"b.py:Corners:taste={figures['best']['taste']}"
    assert Path("out/report.html").read_text().count("<circle") == 3 + 2

    assert f"Best    {figures['bot']}\n" in tune(*flags).out
    assert "another --games" in tune(*flags, "--games", "20", code=2).err
    assert "seed changed" in tune(*flags, "--seed", "1", code=2).err
    Path("b.py").write_text(BOT.replace("-3", "-2"))
    assert "the code of tuned changed" in tune(*flags, code=2).err


def test_options_that_fail_are_shown_and_never_win(tune):
    printed = tune("--vary", "mood=<b>,sulky", "--trials", "2", code=1)
    assert "No trial did better" in printed.out
    assert "ZeroDivisionError" in printed.err
    assert "It will not play." in printed.err
    assert "mood=&lt;b&gt;" in Path("out/report.html").read_text()

    broken = tune("--vary", "taste=0..1", "--out", "other", bot="b.py:Corners:mood=<b>", code=1)
    assert "cannot be tuned while a bot forfeits" in broken.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "Name an option"),
        (["--vary", "simulation=1..9"], "Did you mean 'simulations'"),
        (["--vary", "simulations=1..9", "--against", "randon"], "Did you mean 'random'"),
        (["--vary", "simulations=1..9", "--trials", "0"], "--trials must be"),
        (["--vary", "simulations=1..9", "--games", "5"], "--games must be even"),
        (["--vary", "simulations=1..9", "--by", "luck"], "Choices: hp, wins"),
    ],
)
def test_bad_input_is_refused_before_any_game(tune, flags, message):
    assert message in tune(*flags, bot="uct", code=2).err
    assert not Path("out").exists()
