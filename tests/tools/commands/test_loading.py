"""A bot that exits, crashes or hangs while it is loaded stops every command, which names it."""

import pytest

from sparring.core import InputError
from sparring.core.contracts import seat
from sparring.core.event import Limits, plan_event
from sparring.core.pool import play_games

BOT = """
import ctypes, os, sys, time
from sparring.core import Bot
{top}
class Mine(Bot):
    def __init__(self):
        {made}
    def act(self, view):
        return view.legal_actions[0]
"""
SUITE = """
[[match]]
name = "any"
game = "reversi"
bots = ["mine.py:Mine", "random"]
"""
COMMANDS = [
    "tournament --game reversi --bots mine.py:Mine random",
    "compare mine.py:Mine random --game reversi",
    "regress mine.regress.toml",
    "export mine.py:Mine --engine 4.5",
    "play --bot mine.py:Mine --no-browser",
    "evolve --opponent mine.py:Mine --workers 1 --out out.json",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_names_a_bot_that_exits_on_import(sparring, tmp_path, command):
    (tmp_path / "mine.py").write_text(BOT.format(top="os._exit(0)", made="pass"))
    (tmp_path / "mine.regress.toml").write_text(SUITE)
    assert "mine.py:Mine cannot be loaded" in sparring(*command.split(), code=2).stderr


def play(tmp_path, top="", made="pass"):
    (tmp_path / "mine.py").write_text(BOT.format(top=top, made=made))
    event = plan_event("reversi", [f"{tmp_path / 'mine.py'}:Mine", "random"], limits=Limits(0.5))
    return [it.ending for results in play_games(event, workers=1) for it in results]


@pytest.mark.parametrize("code", ["sys.exit(0)", "os._exit(0)", "ctypes.string_at(0)"])
@pytest.mark.parametrize("where", ["top", "made"])
def test_ending_the_process_while_loading_is_an_error(tmp_path, where, code):
    with pytest.raises(InputError, match=r"mine\.py.* cannot be (loaded|imported)"):
        play(tmp_path, **{where: code})


def test_loading_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(seat, "LOADING_SECONDS", 3)
    with pytest.raises(InputError, match=r"mine.py:Mine cannot be loaded.* did not finish"):
        play(tmp_path, top="time.sleep(600)")


def test_a_slow_first_construction_is_loading_and_not_a_move(tmp_path):
    once = "Mine.model = getattr(Mine, 'model', None) or time.sleep(1) or 'loaded'"
    assert play(tmp_path, made=once) == ["normal", "normal"]


def test_list_leaves_out_a_plugins_bot_that_exits_on_import(sparring, install_plugins, tmp_path):
    install_plugins(quitting="quitting_plugin")
    done = sparring("list", "--game", "reversi")
    assert "quitter cannot be loaded" in done.stderr
    assert "greedy" in done.stdout
