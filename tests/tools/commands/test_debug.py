"""`sparring debug`, and `breakpoint()` in a single game."""

import io
import pdb
import re
import sys

import pytest
from stored_games import store_games

from sparring.core.event import Entrant
from sparring.core.store import read_store
from sparring.fightingice import FightPosition
from sparring.plugins.fightingice.game import Fighting
from sparring.tools.cli import main

BOT = """
import random
import zlib
from sparring.core import Bot

class Hasher(Bot):
    '''Its memory depends on all that it has seen and drawn.'''

    def __init__(self, stubborn_from: int = 10**6, fails_at: int = 0, stops: bool = False):
        self.memory, self.calls = 0, 0
        self.stubborn_from, self.fails_at, self.stops = stubborn_from, fails_at, stops

    def act(self, view):
        self.calls += 1
        seen = bytes(view) if hasattr(view, "me") else repr(view.legal_actions).encode()
        self.memory = zlib.crc32(seen, self.memory)
        self.note(self.memory)
        if self.stops:
            breakpoint()
        if self.calls == self.fails_at:
            raise KeyError("lost")
        index = self.rng.randrange(99) + random.randrange(99)
        index *= self.calls < self.stubborn_from
        return view.legal_actions[index % len(view.legal_actions)]

    def on_round_end(self, result):
        self.memory += result.steps
        print("round over")
"""


@pytest.fixture(scope="module")
def bot(tmp_path_factory):
    file = tmp_path_factory.mktemp("bot") / "hasher.py"
    file.write_text(BOT)
    return f"{file}:Hasher"


@pytest.fixture(scope="module")
def fights(bot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fights")
    return folder, store_games(folder, "fightingice", [Entrant("mine", bot), "rules"], hp=150)


@pytest.fixture
def run(capfd, monkeypatch):
    """Runs a command, with some lines typed into pdb."""
    monkeypatch.delenv("PYTHONBREAKPOINT", raising=False)

    def command(*arguments, typed="", code=0):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        capfd.readouterr()
        assert main(list(map(str, arguments))) == code
        return "".join(capfd.readouterr())

    return command


def note_at(result, number, step):
    return next(it.text for it in result.notes if it.time[:2] == (number, step))


@pytest.mark.parametrize("number", [0, 1])
def test_the_bot_arrives_with_the_memory_that_it_had(run, fights, number):
    folder, results = fights
    where = "--number", number, "--round", 2, "--frame", 300
    printed = run("debug", folder, *where, typed="p view.round, view.frame\nc\n")
    assert "(2, 286)" in printed
    assert f"Its note: {note_at(results[number], 2, 300)}" in printed
    last = results[number].rounds[0].steps - 1
    assert f"[mine, game {number}, round 1, frame {last}] round over" in printed
    assert "differs" not in printed
    assert "repeats the stored game" in run("debug", folder, "--number", number)


def test_a_changed_bot_is_told_where_it_differs_and_still_sees_the_stored_frames(run, fights, bot):
    command = "debug", fights[0], "--round", 2, "--frame", 300
    typed = "p 'seen', view.me.hp, view.opponent.x, bytes(view.keys).hex()\nq\n"
    changed = run(*command, "--bot", f"{bot}:stubborn_from=100", typed=typed)
    # Its hundredth call is after frame 113, and the keys of an earlier action may still be queued.
    assert re.search(r"first differs from the stored game at round 1, frame 11[3-8]:", changed)
    assert re.search(r"\('seen'.*", changed)[0] in run(*command, typed=typed)
    assert "Its answer" not in changed


def test_an_editors_debugger_stops_at_that_frame_and_no_earlier(run, fights, bot, monkeypatch):
    stops = []
    monkeypatch.setattr(
        sys, "breakpointhook", lambda: stops.append(sys._getframe(1).f_locals["view"].frame)
    )
    run("debug", fights[0], "--frame", 200, "--bot", f"{bot}:stops=true")
    assert stops == [186, 186]  # before the call, and at the bot's own breakpoint


def test_a_saved_position_gives_the_view_that_the_bot_had(run, fights, tmp_path, monkeypatch):
    views, where = [], (fights[0], "--number", 1, "--round", 2, "--frame", 333)
    monkeypatch.setattr(
        sys, "breakpointhook", lambda: views.append(sys._getframe(1).f_locals["view"])
    )
    run("debug", *where)
    for _ in range(2):  # it may replace its own file
        run("debug", *where, "--save", tmp_path / "a.toml")
    view = Fighting.view_at(FightPosition.load(tmp_path / "a.toml"), None)
    view.round = 2
    assert (view, view.rules) == (views[0], views[0].rules)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--number 2", "has no game 2: it holds 2, from 0"),
        ("--round 4 --frame 20", "no round 4 in game 0. Choices: 1 to 3."),
        ("--frame 3", "not asked at round 1, frame 3 in game 0. Choices: 14 to "),
        ("--bot mien", "Did you mean 'mine'? Choices: mine, rules."),
        ("--bot rules:speed=3", "Unknown option of rules 'speed'"),
        ("--round 2", "need a --frame"),
    ],
)
def test_what_does_not_exist_is_refused_with_what_does(run, fights, flags, message):
    assert message in run("debug", fights[0], *flags.split(), code=2)


@pytest.mark.usefixtures("tally_installed")
@pytest.mark.parametrize("game", ["reversi", "tally"])
def test_other_games_stop_at_a_ply_or_at_the_error(run, bot, tmp_path, game):
    (result,) = store_games(tmp_path, game, [Entrant("mine", bot, {"fails_at": 5}), "random"], 1)
    printed = run("debug", tmp_path, "--frame", 3, typed="c\n")
    assert f"Its note: {note_at(result, 0, 3)}" in printed
    printed = run("debug", tmp_path, typed="p 'calls', self.calls\nq\n", code=1)
    assert "KeyError: 'lost'" in printed
    assert "('calls', 5)" in printed


def test_a_board_is_saved_as_its_moves(run, bot, tmp_path, sparring_view):
    store_games(tmp_path, "reversi", [Entrant("mine", bot), "random"], 1, size=6)
    run("debug", tmp_path, "--frame", 5, "--save", tmp_path / "a.toml")
    board = sparring_view(tmp_path / "a.toml", game="reversi")
    assert (board.size, sum(board.scores)) == (6, 8)


def test_a_breakpoint_stops_a_single_game_and_forfeits_in_a_tournament(
    run, bot, tmp_path, monkeypatch
):
    # pytest has replaced `set_trace` with one that reads the real terminal.
    monkeypatch.setattr(pdb, "set_trace", lambda **_: pdb.Pdb().set_trace(sys._getframe(1)))
    event = "tournament", "--game", "reversi", "--size", 4, "--bots", f"{bot}:stops=true", "random"
    typed = "p 'calls', self.calls\n!self.stops = False\nc\n"
    assert "('calls', 1)" in run(*event, "--games", 1, "--out", tmp_path / "one", typed=typed)
    printed = run(*event, "--games", 2, "--workers", 1, "--out", tmp_path / "two")
    assert "breakpoint() needs the terminal" in printed
    for name, endings in ("one", ["normal"]), ("two", ["breakpoint"] * 2):
        with read_store(tmp_path / name) as store:
            assert [it.ending for it in store.results()] == endings
