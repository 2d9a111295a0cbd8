"""The paper's learner: its equations, its file, and a game from an outside plugin."""

import json

import numpy as np
import pytest
from boards import leads_of, results_of
from tictactoe import QuickTicTacToe, TicTacToe

from sparring.bots.td_entertainer.graph import Graph, graph_of
from sparring.bots.td_entertainer.learner import learn, rewards_for
from sparring.bots.td_entertainer.settings import TdSettings
from sparring.core import InputError
from sparring.core.event import plan_event
from sparring.tools.cli import main


@pytest.mark.parametrize(
    ("reward", "expected"),
    [
        ("proposed", [1, 1, 1 / 2, 1 / 4, 1 / 5]),
        ("R1", [1, 0, 0, 0, 0]),
        ("R2", [1, 1, 1 / 2, 1 / 4, 0]),
    ],
)
def test_rewards(reward, expected):
    assert rewards_for(np.array([0, 1, -2, 4, -5]), TdSettings(reward=reward)).tolist() == expected


def test_updates_follow_equation_1():
    """A game of four forced plies that ends 3 to 1, twice in seat 0 and once in seat 1."""
    seats, scores = np.array([[0], [1], [0], [1], [0]]), np.array([[0, 0]] * 4 + [[3, 1]])
    line = Graph(seats, scores, np.array([0, 1, 2, 3, 4, 4]), np.zeros(4, int), np.arange(1, 5))
    values = learn(line, TdSettings(games=3), seed=0)
    once = 0.3 * 0.5
    assert values[0] == pytest.approx([0, 0.3 * 0.999 * once, 0, 0.7 * once + once, 0])
    assert values[1] == pytest.approx([0, 0, once, 0, once])


def test_the_graph_is_the_same_compiled_or_not():
    plain, quick = graph_of(TicTacToe.rules), graph_of(QuickTicTacToe.rules)
    assert len(plain.positions) == 5478
    assert all(map(np.array_equal, plain, quick))


def test_it_learns_to_draw_an_outside_game(install_plugins, tmp_path, capsys):
    install_plugins(tictactoe="tictactoe")
    model = tmp_path / "new folder/model.npz"
    train = ["train", "td-entertainer", "--game", "tictactoe", "--reward", "R1", "--json"]
    assert main([*train, "--out", str(model)]) == 0
    assert json.loads(capsys.readouterr().out)["positions"] == 5478
    bot = f"td-entertainer:model={model}"
    # Two random players draw 12.7% of their games.
    assert leads_of(bot, results_of("tictactoe", [bot, "random"], 300)).count(0) > 130
    with pytest.raises(InputError, match=r"trained on TicTacToe, and this game is Reversi"):
        plan_event("reversi", [bot, "random"])


def test_without_a_model_it_learns_one_if_the_game_is_small():
    results = results_of("reversi", ["td-entertainer", "random"], 400, size=4)
    assert leads_of("td-entertainer", results).count(0) > 80
    with pytest.raises(InputError, match="too large for the table learner"):
        plan_event("reversi", ["td-entertainer", "random"], options={"size": 6})


def test_a_model_is_for_one_size_and_is_never_replaced_unasked(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["train", "td-entertainer", "--games", "100"]) == 0
    with pytest.raises(InputError, match=r"\(size 4\), and this game is Reversi \(size 8\)"):
        plan_event("reversi", ["td-entertainer:model=td-entertainer.npz", "random"])
    (tmp_path / "notes.txt").write_text("mine")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert main(["train", "td-entertainer"]) == 2
    assert main(["train", "td-entertainer", "--out", "notes.txt"]) == 2
    assert "is no td-entertainer model" in capsys.readouterr().err
    assert before == {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert main(["train", "td-entertainer", "--out", "td-entertainer.npz"]) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("td-entertainer --size 8", "too large for the table learner"),
        ("td-entertainer --size 5", "4, 6 or 8, not 5"),
        ("td-entertainer --alpha nan", "alpha"),
        ("td-entertainer --games 0", ">= 1"),
        ("td-entertainer --reward R3", "R3"),
        ("td-entertainer --game fightingice", "needs a turn-based game"),
        ("entertainer --size 4", "needs no training"),
        ("entertainer --games 0", "at least one game"),
    ],
)
def test_bad_input(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert main(["train", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
