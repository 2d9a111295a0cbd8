"""Event files, and the flags that override them."""

import json
import shutil
from dataclasses import replace

import pytest

from sparring.core.store import read_store
from sparring.core.tournaments import plan_tournament
from sparring.core.tournaments.event_files import EventFile
from sparring.fightingice.characters.roster import OWN_CHARACTERS
from sparring.tools.cli import main

BOT = """
from pathlib import Path
from sparring.core import Bot

class Reader(Bot):
    def __init__(self, digit: Path):
        self.digit = int(digit.read_text())

    def act(self, view):
        return self.digit
"""


@pytest.fixture
def event_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cup").mkdir()

    def write(text):
        (tmp_path / "cup/event.toml").write_text(text, encoding="utf-8")
        return "cup/event.toml"

    return write


def test_bots_characters_and_data_beside_the_file(event_file, tmp_path):
    shutil.copytree(OWN_CHARACTERS / "BASALT", tmp_path / "cup/tables/MINE")
    file = event_file("""
        data = "tables"
        rules = 7.1
        character = "kestrel"
        format = "speedrunning"
        call_seconds = 2
        bots = [
            "random",
            {bot = "mcts", options = {iterations = 50}},
            {bot = "rules", label = "Mine", character = "MINE"},
        ]
    """)
    (stage,) = plan_tournament(EventFile(tmp_path / file).tournament("fightingice"))
    event = stage.event
    others = dict.fromkeys(["random", "mcts:iterations=50", "mcts-23i"], "KESTREL")
    assert event.settings["character"] == {**others, "Mine": "MINE"}
    assert event.entrants[1].options == {"iterations": 50}
    assert (event.settings["rules"], event.limits.call_seconds, event.games) == ("7.1", 2, 10)
    assert event.pairs == ((0, 3), (1, 3), (2, 3))


def test_a_bot_may_share_its_name_with_the_usual_opponent(event_file, tmp_path):
    file = EventFile(tmp_path / event_file('format = "speedrunning"\nbots = ["mcts"]'))
    (stage,) = plan_tournament(file.tournament("fightingice"))
    assert [entrant.label for entrant in stage.event.entrants] == ["mcts", "mcts#2"]
    assert stage.ranked == {"mcts"}


def test_the_characters_of_replaced_bots_go_with_them(event_file, tmp_path):
    file = EventFile(tmp_path / event_file('bots = [{bot = "mcts", character = "BASALT"}]'))
    (stage,) = plan_tournament(replace(file.tournament("fightingice"), bots=["rules", "random"]))
    assert stage.event.settings["character"] == "KESTREL"


@pytest.mark.usefixtures("tally_installed")
def test_it_runs_and_resumes_from_any_folder(event_file, tmp_path, monkeypatch, capsys):
    (tmp_path / "cup/reader.py").write_text(BOT)
    for digit in "27":
        (tmp_path / f"cup/{digit}.txt").write_text(digit)
    file = event_file("""
        game = "tally"
        games = 4
        seed = 5
        workers = 1
        out = "results"
        bots = ["reader.py:Reader:digit=2.txt", {bot="reader.py:Reader", options.digit="7.txt"}]
    """)
    assert main(["tournament", file]) == 0
    assert "2 of the 4 games are duplicates" in capsys.readouterr().err
    monkeypatch.chdir("cup")
    assert main(["tournament", "event.toml", "--games", "6", "--json"]) == 0
    printed = capsys.readouterr()
    assert "has 4 of the 6 games" in printed.err
    scores = {it["label"]: it["score"] for it in json.loads(printed.out)["standings"]}
    assert scores == {"reader.py:Reader:digit=7.txt": 420, "reader.py:Reader:digit=2.txt": 120}


def test_flags_override_the_file(event_file, tmp_path):
    file = event_file("""
        game = "reversi"
        bots = ["random", "greedy"]
        seed = 5
        games = 3
        memory_mb = 999
        call_seconds = 99
        each.size = [4, 6]
    """)
    flags = "--size 4 --seed 0 --call-seconds 50 --format gauntlet --bots random random random"
    assert main(["tournament", file, *flags.split(), "--workers", "1", "--out", "out"]) == 0
    with read_store(tmp_path / "out") as store:
        event = store.event
    assert (event.settings, event.seed, event.games) == ({"size": 4}, 0, 3)
    assert (event.limits.call_seconds, event.limits.memory_mb) == (50, 999)
    assert event.pairs == ((0, 1), (0, 2))


@pytest.mark.usefixtures("tally_installed")
def test_several_leagues_do_not_overwrite_the_report_of_one(event_file, capsys):
    one = ["tournament", event_file('game = "tally"\nbots = ["random", "random"]\nout = "out"')]
    assert main([*one, "--workers", "1"]) == 0
    assert main([*one, "--format", "round-robin", "gauntlet"]) == 2
    assert "holds other results" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('charcter = "ZEN"', "Unknown key 'charcter'. Did you mean 'character'?"),
        ("call-seconds = 3", "Did you mean 'call_seconds'?"),
        ('[[bots]]\nbot = "mcts"\nlable = "x"', "in bots[0]: 'lable'. Did you mean 'label'?"),
        ('[[bots]]\nlabel = "x"', "add the key 'bot' to bots[0]"),
        ('bots = "mcts"', "bots must be a list in [ ], not text in quotes"),
        ('games = "ten"', "games must be a whole number"),
        ('hp = "full"', "hp='full'"),
        ("engine = true", "engine=True"),
        ("size = 8", "Unknown option of fightingice 'size'"),
        ('format = "standart"', "Did you mean 'standard'?"),
        ('game = "reversi"\nformat = "standard"', "Choices: gauntlet, round-robin."),
        ('format = ["standard", "standard"]', "comes twice"),
        ("format = []", "1 to 100 leagues"),
        ('each.character = "KESTREL"', "each.character must be a list"),
        ('each.character = ["KESTREL", "BASLT"]', "Did you mean 'BASALT'?"),
        (f"each.hp = {[*range(500)]}\neach.rounds = {[*range(500)]}", "not 250,000"),
        ("games = 1_000_000_000", "1 to 100,000,000 games"),
        (f"bots = {['random'] * 1001}", "bots must have at most 1,000 items, not 1,001"),
        ('opponents = ["mcts"]', "use gauntlet"),
        ('format = "speedrunning"\nhp = 0', "needs knock-outs"),
        ('bots = [{bot = "mcts", options.iteration = 5}, "rules"]', "Did you mean 'iterations'?"),
        ('bots = [{bot = "mcts", label = "rules"}, "rules"]', "give each its own"),
        ('bots = [{bot = "mcts", character = "BASALT"}, "rules"]', "rules has no character"),
        ('bots = ["gone.py:Gone", "rules"]', "gone.py"),
        ("call_seconds = 0", "above 0"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_file_is_refused_before_any_game(event_file, tmp_path, capsys, text, message):
    assert main(["tournament", event_file(text)]) == 2
    assert message in capsys.readouterr().err
    assert not (tmp_path / "results").exists()
