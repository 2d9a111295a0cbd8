"""The plugin as another project meets it: found through its entry point."""

import subprocess
import sys

import pytest

TESTS = """
def test_recorded(sparring_match):
    report = sparring_match("bot.py:First", "random", game="reversi", games=4)
    assert report.wins + report.draws + report.losses == 4

def test_weak(sparring_match):
    sparring_match("bot.py:First", "random", game="reversi", games=20, min_win_rate=1)

def test_mistyped(sparring_match):
    sparring_match("bot.py:First", "random", game="reversi", min_winrate=1)
"""
BOT = """
from sparring.core import Bot

class First(Bot):
    def act(self, view):
        return view.legal_actions[0]
"""
SUITE = """
[[match]]
name = "from-file"
game = "reversi"
bots = ["bot.py:First", "random"]
"""


def run_pytest(folder, *flags):
    command = [sys.executable, "-m", "pytest", "-rA", "--sparring-workers=1", *flags]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8").stdout


def test_the_fixture_and_suite_files_record_pass_and_fail(tmp_path):
    tests = tmp_path / "tests"
    tests.mkdir()
    for name, text in {"test_it.py": TESTS, "bot.py": BOT, "my.regress.toml": SUITE}.items():
        (tests / name).write_text(text)
    printed = run_pytest(tmp_path, "--sparring-update")
    assert "2 failed, 2 passed" in printed
    assert "under 100.0%" in printed
    assert "Did you mean 'min_win_rate'" in printed
    assert sorted(path.relative_to(tests).as_posix() for path in tests.rglob("*.xz")) == [
        "recordings/my.regress/from-file.txt.xz",
        "recordings/test_it/test_recorded.txt.xz",
    ]

    same = "-k", "recorded or from-file"
    assert "2 passed" in run_pytest(tmp_path, *same)
    (tests / "bot.py").write_text(BOT.replace("[0]", "[-1]"))
    printed = run_pytest(tmp_path, *same)
    assert "2 failed" in printed
    assert "recorded  ply 1: P1" in printed
    assert "--sparring-update" in printed


def test_a_position_gives_its_view(sparring_view, tmp_path):
    from sparring.fightingice import FighterPosition, FightPosition

    position = FightPosition(FighterPosition(centre=60, hp=30), FighterPosition(centre=200))
    view = sparring_view(position, character="BASALT", hp=50)
    assert (view.me.hp, view.opponent.hp, view.distance) == (30, 50, 140)
    position.save(tmp_path / "a.toml")
    assert sparring_view(tmp_path / "a.toml", seat=1).opponent.hp == 30
    assert sparring_view(["D3", "c5"], game="reversi").scores == (3, 3)
    with pytest.raises(pytest.fail.Exception, match=r"ply 2: 'a1'\. Choices: c3, c5, e3"):
        sparring_view(["d3", "a1"], game="reversi")


def test_other_projects_pay_nothing_for_it(tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\n"
        "def test_it():\n"
        "    assert 'sparring.plugins.pytest_plugin' in sys.modules\n"
        "    assert not {'sparring.core', 'numpy', 'numba'} & set(sys.modules)\n"
    )
    assert "1 passed" in run_pytest(tmp_path)
