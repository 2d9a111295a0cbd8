"""`sparring regress`, as a user runs it."""

import json
import lzma
import shutil
from xml.etree import ElementTree

import pytest

from sparring.fightingice.characters.roster import character_folders
from sparring.tools.cli import main

BOT = """
import time
from sparring.core import Bot

class Mine(Bot):
    def __init__(self, nap=0):
        self.nap, self.moves = nap, 0
    def act(self, view):
        self.moves += 1
        time.sleep(self.nap * (self.moves == 2))
        return view.legal_actions[0]

class Rude(Bot):
    def act(self, view):
        raise ValueError("\\x1b[1m]]></failure>")
"""
MATCH = """
[[match]]
name = "mine"
game = "reversi"
bots = ["bot.py:Mine", "random"]
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The suite's, which is not the working folder."""
    (tmp_path / "suite").mkdir()
    (tmp_path / "suite/bot.py").write_text(BOT)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # bots are edited within the second
    return tmp_path / "suite"


@pytest.fixture
def regress(folder, capsys):
    def run(suite, *flags, code=0):
        (folder / "s.toml").write_text(suite, encoding="utf-8")
        got = main(["regress", "suite/s.toml", "--workers", "1", *flags])
        printed = capsys.readouterr()
        assert got == code, printed
        return printed.err if code == 2 else printed.out

    return run


def test_record_pass_and_show_the_first_step_that_differs(regress, folder):
    assert "is missing" in regress(MATCH, code=1)
    assert "recorded" in regress(MATCH, "--update")
    recording = folder / "recordings/s/mine.txt.xz"
    recorded = recording.read_bytes()
    assert "1 passed, 0 failed" in regress(MATCH, "--workers", "2")

    (folder / "bot.py").write_text(BOT.replace("actions[0]", "actions[-(self.moves == 4)]"))
    printed = regress(MATCH, code=1)
    assert "First difference in game 0: bot.py:Mine against random" in printed
    assert "\nrecorded  ply 7: P1" in printed
    assert "\nplayed    ply 7: P1" in printed
    assert "--update" in printed

    (folder / "bot.py").write_text(BOT.replace("actions[0]", "actions[99]"))
    assert "IndexError" in regress(MATCH, "--update", code=1)
    assert recording.read_bytes() == recorded


def test_a_changed_table_shows_at_its_first_frame(regress, folder):
    shutil.copytree(character_folders()["BASALT"], folder / "data/MINE")
    suite = """
        [[match]]
        name = "fight"
        game = "fightingice"
        bots = ["rules", "random"]
        games = 1
        options = { data = "data", character = "MINE", rounds = 1 }
    """
    regress(suite, "--update")
    lines = lzma.decompress((folder / "recordings/s/fight.txt.xz").read_bytes()).decode()
    first_hit = next(line for line in lines.splitlines()[2:] if line.count("hp=400") < 2)

    table = folder / "data/MINE/Motion.csv"
    header, *rows = (line.split(",") for line in table.read_text().splitlines())
    for column in [at for at, name in enumerate(header) if "damage" in name.lower()]:
        for row in rows:
            row[column] = str(2 * int(row[column]))
    table.write_text("\n".join(",".join(row) for row in [header, *rows]))
    assert f"\nrecorded  {first_hit}\n" in regress(suite, code=1)


def test_each_expectation_can_fail_and_junit_says_which(regress, tmp_path):
    def match(name, bot, keys):
        return MATCH.replace('"mine"', f"'{name}'").replace("Mine", bot) + keys

    suite = "".join(
        [
            match("fine", "Mine", "games = 40\nmin_win_rate = 0.1\nmax_frame_ms = 9000"),
            match("weak", "Mine", "games = 40\nmin_win_rate = 0.99"),
            match("slow", "Mine:nap=0.05", "max_frame_ms = 16.67\nmax_p99_frame_ms = 16.67"),
            match("<script>", "Rude", "min_win_rate = 0"),
        ]
    )
    fine, weak, *_ = json.loads(regress(suite, "--junit", "out/junit.xml", "--json", code=1))
    assert fine["wins"] + fine["draws"] + fine["losses"] == 40
    assert f"is {(weak['wins'] + weak['draws'] / 2) / 40:.1%}, under 99.0%" in weak["failures"][0]
    root = ElementTree.parse(tmp_path / "out/junit.xml").getroot()
    assert (root.get("tests"), root.get("failures")) == ("4", "3")
    failures = {case.get("name"): case.findtext("failure") for case in root.iter("testcase")}
    assert failures["fine"] is None
    assert "win rate of bot.py:Mine" in failures["weak"]
    assert failures["slow"].count("over the limit of 16.67 ms") == 2
    assert "]]></failure>" in failures["<script>"]
    assert "1 passed" in regress(suite, "--only", "fine")


@pytest.mark.parametrize(
    ("suite", "message"),
    [
        (MATCH + "min_winrate = 0.5", "Did you mean 'min_win_rate'"),
        (MATCH + 'games = "2"', "games must be a whole number"),
        (MATCH + "min_win_rate = 60", "such as 0.6"),
        (MATCH + "max_frame_ms = nan", "above 0"),
        (MATCH + "games = 1000", "at most 200 games"),
        (MATCH + "games = 0", "Match 'mine': An event takes 1 to"),
        (MATCH + "options = { sise = 6 }", "Did you mean 'size'"),
        (MATCH + MATCH.replace("mine", "b").replace("random", "randon"), "Did you mean 'random'"),
        (MATCH.replace(', "random"', ""), "must name two"),
        (MATCH + MATCH, "2 matches have the name 'mine'"),
        ("match = []", "no matches"),
        ("version = 2" + MATCH, "upgrade sparring"),
    ],
)
def test_a_bad_suite_is_refused_before_any_game(regress, folder, suite, message):
    assert message in regress(suite, "--update", code=2)
    assert not (folder / "recordings").exists()


def test_bad_flags_are_refused(regress):
    assert "Did you mean 'mine'" in regress(MATCH, "--only", "mien", code=2)
    assert "would replace" in regress(MATCH, "--junit", "suite/s.toml", code=2)
