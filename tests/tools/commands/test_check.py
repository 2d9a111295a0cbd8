"""`sparring check`, and that everything built in passes it."""

import json

import numpy as np
import pytest
from mock_llm import serving
from unisolated import without_isolation

from sparring.core.conformance import check_bot, check_game
from sparring.core.event import Limits
from sparring.core.registry import installed
from sparring.fightingice.features import ACTIONS, FEATURE_NAMES
from sparring.fightingice.networks import save_network
from sparring.tools.cli import main

SHORT = {"fightingice": {"rounds": 1, "hp": 100}, "reversi": {"size": 4}}
BUILT_IN = [(bot, game) for game in SHORT for bot in installed().bot_names(game)]
PATIENT = Limits(call_seconds=100)


@pytest.fixture
def llm_options():
    with serving() as server:
        yield f":url={server.url}"


@pytest.fixture
def network_options(tmp_path):
    weights = np.random.default_rng(0).normal(size=(len(ACTIONS), len(FEATURE_NAMES)))
    save_network(tmp_path / "net.npz", [(weights, np.zeros(len(ACTIONS)))])
    return f":weights={tmp_path / 'net.npz'}"


@pytest.mark.parametrize("game", SHORT)
def test_built_in_games_pass(game):
    check_game(game, options=SHORT[game], limits=PATIENT).assert_passed()


@pytest.mark.parametrize(("bot", "game"), BUILT_IN)
def test_built_in_bots_pass(bot, game, request, monkeypatch):
    """All but the limits on time, which a busy machine must not fail."""
    without_isolation(monkeypatch)
    if bot == "tuned-llm":
        pytest.importorskip("transformers")
    name = bot + (request.getfixturevalue(f"{bot}_options") if bot in {"llm", "network"} else "")
    untimed = {"limits": PATIENT, "start_seconds": 100, "frame_ms": 100_000}
    report = check_bot(name, game, options=SHORT[game], games=2, **untimed)
    report.assert_passed()
    assert {finding.result for finding in report.findings} == {"passed"}


@pytest.fixture
def check(install_plugins, tmp_path, monkeypatch, capsys):
    install_plugins(flaws="flawed")
    monkeypatch.chdir(tmp_path)

    def run(*arguments, code):
        assert main(["check", *arguments]) == code
        output = capsys.readouterr()
        return output.err if code == 2 else output.out

    return run


def test_a_failure_exits_with_1_and_says_what_to_change(check):
    output = check("flawed:flaw=out of range", code=1)
    assert "FAILED legal actions: flawed:flaw=out of range of plugin 'flaws'" in output
    assert "Fix: Return one of view.legal_actions" in output
    assert output.endswith("2 passed, 1 failed, 4 skipped\n")


def test_a_games_flag_picks_the_game_and_json_has_the_findings(check):
    (report,) = json.loads(check("bot", "random", "--flaw", "", "--games", "2", "--json", code=0))
    assert report["subject"] == "random of plugin 'baseline-bots', playing digits"
    assert report["findings"][2] == {
        "check": "legal actions",
        "result": "passed",
        "detail": "40 steps in 2 games",
        "fix": "",
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["revresi"], "Did you mean 'reversi'"),
        (["mine"], "Install it"),
        (["mine.py:Plain", "--game", "digits"], "make it a subclass of sparring.core.Bot"),
        (["mine.py:Pile"], "is a game. Install its plugin"),
        (["flawed", "--game", "pile"], "of plugin 'flaws' does not play pile: use --game digits"),
        (["flawed:flaws=1"], "Did you mean 'flaw'"),
        (["flawed", "--games", "1"], "one in each seat"),
        (["pile", "--size", "6"], "Unknown option of pile 'size'"),
    ],
)
def test_bad_input(arguments, words, check, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/pyproject.toml").touch()
    (tmp_path / "mine.py").write_text("from flawed import Pile\nclass Plain: ...\n")
    assert words in check(*arguments, code=2)
