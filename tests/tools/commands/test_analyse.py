"""`sparring analyse`, on results folders and on the engine's files."""

import json
import shutil

import pytest
from stored_games import store_games

from sparring.core.registry import installed
from sparring.tools.cli import main


@pytest.fixture
def analyse(capsys):
    def run(*arguments, code=0):
        capsys.readouterr()
        assert main(["analyse", *map(str, arguments), "--json"]) == code
        printed = capsys.readouterr()
        return printed.err if code else json.loads(printed.out)

    return run


def test_the_champion_finds_moments_just_before_the_bot_loses_hp(analyse, tmp_path):
    results = store_games(tmp_path, "fightingice", ["random", "rules"], rounds=2)
    figures = analyse(tmp_path, "--bot", "random", "--moments", 3)
    lost = [400 - it.points[each.p2 == "random"] for each in results for it in each.rounds]
    assert [row["taken"] for row in figures["tables"]["rounds"]] == lost
    costs = [moment["cost"] for moment in figures["moments"]]
    assert len(costs) == 3
    assert costs == sorted(costs, reverse=True)
    game, hurt = installed().game("fightingice", {"rounds": 2}), 0
    for moment in figures["moments"]:
        at, result = moment["at"], results[moment["at"]["game"]]
        assert moment["played"] != moment["advised"]
        assert at["link"].endswith(f"#game={at['game']}&round={at['round']}&frame={at['frame']}")
        recorded = game.recording(result.replay).rounds[at["round"] - 1]
        near = (recorded.frames >= at["frame"] - 30) & (recorded.frames < at["frame"] + 90)
        hurt += len(set(recorded.moments["hp"][near, int(result.p2 == "random")])) > 1
    assert hurt >= 2


def test_reversi_shows_what_corners_are_worth(analyse, tmp_path):
    store_games(tmp_path, "reversi", ["random", "random"], games=600, size=6)
    figures = analyse(tmp_path, "--bot", "random", "--moments", 2)
    corners = {f"allows {square}" for square in ("a1", "a6", "f1", "f6")}
    assert {finding["name"] for finding in figures["findings"][:4]} == corners
    assert [0 < moment["cost"] <= 100 for moment in figures["moments"]] == [True, True]
    assert analyse(tmp_path, "--bot", "random", "--games", 7, "--moments", 0)["games"] == 7


@pytest.mark.usefixtures("tally_installed")
def test_any_game_gets_its_record_and_forfeits(analyse, tmp_path):
    store_games(tmp_path, "tally", ["faulty:how=raise", "random"])
    figures = analyse(tmp_path)
    assert [finding["name"] for finding in figures["findings"]] == ["forfeit error"]
    assert [row["lost"] for row in figures["tables"]["opponents"]] == [1, 1]
    assert "Choices: faulty:how=raise, random" in analyse(tmp_path, "--bot", "rendom", code=2)
    assert "holds several results" in analyse(tmp_path.parent, code=2)
    (tmp_path / "mine.html").write_text("my page")
    assert "would replace" in analyse(tmp_path, "--out", tmp_path / "mine.html", code=2)


def test_an_opponent_is_scouted_by_its_name_in_the_engines_files(analyse, shared, tmp_path):
    replays, data = shared / "fightingice/replays", shared / "fightingice/characters"
    stamp = "2020.08.01-12.00.00.dat"
    shutil.copy(replays / "4.5-complete.dat", tmp_path / f"HPMode_Mine_Thunder_2_{stamp}")
    shutil.copy(replays / "4.30-other-tables.dat", tmp_path / f"TimeMode_Thunder_2_Old_{stamp}")
    (tmp_path / f"HPMode_Empty_Mine_{stamp}").touch()
    flags = tmp_path, "--data", data, "--moments", 0, "--out", tmp_path / "page.html"
    theirs, mine = (analyse(*flags, "--bot", it) for it in ("Thunder_2", "mine"))
    assert (theirs["games"], mine["games"]) == (1, 1)
    assert theirs["tables"] == analyse(*flags, "--bot", "P2")["tables"]
    dealt = [row["dealt"] for row in theirs["tables"]["rounds"]]
    assert dealt == [row["taken"] for row in mine["tables"]["rounds"]]
    assert sum(row["frames"] for row in mine["tables"]["rounds"]) == 5205
    assert "Choices: Empty, Mine, P1, P2" in analyse(*flags, "--bot", "Nobody", code=2)
