"""What one bot does to its process changes nothing for its opponent."""

import sys
from contextlib import closing
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name

import pytest
from meddlers import write_meddlers

from sparring.core.event import Entrant, Limits, plan_event
from sparring.core.match import Referee
from sparring.core.pool import host, play_games
from sparring.core.pool.process import fork_server

pytestmark = pytest.mark.usefixtures("tally_installed")

GAMES = {"reversi": {"size": 6}, "tally": {}, "fightingice": {"rounds": 1, "hp": 30}}


def play(game, bots, workers=2, **settings):
    event = plan_event(game, bots, options=GAMES[game], **settings)
    return sorted(chain(*play_games(event, workers=workers, log_file=Path("log"))))


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("game", "count"), [("reversi", 10), ("tally", 2), ("fightingice", 2)])
def test_meddlers_play_as_their_harmless_twins_do(tmp_path, game, count):
    """Each one's play depends on all that the others meddle with, so two opponents are enough."""
    names = dict(list(write_meddlers(tmp_path).items())[:count])
    ring = sorted({tuple(sorted((place, (place + 1) % count))) for place in range(count)})

    def games(meddles):
        bots = [Entrant(label, name, {"meddles": meddles}) for label, name in names.items()]
        results = play(game, bots, 1, games=1, pairs=ring)
        return [(it.ending, it.repeatable, it.digest) for it in results]

    meddled = games(True)
    assert len(meddled) == len(set(meddled)) == len(ring)
    assert {it[:2] for it in meddled} == {("normal", True)}
    assert meddled == games(False)


BOT = """
import os, pickle, sys
from pathlib import Path
from sparring.core import Bot
HERE = Path(__file__).parent
{top}
class Player(Bot):
    def act(self, view):
        {inside}
        print(DIGIT, flush=True)
        return DIGIT if view.legal_actions == range(10) else view.legal_actions[0]
"""
PICKLED = "cmodel\nDIGIT\n."
TWINS = {
    "neighbour": ("helpers.py", "from helpers import DIGIT", ""),
    "late import": ("helpers.py", "", "from helpers import DIGIT"),
    "namespace package": ("lines/opening.py", "from lines.opening import DIGIT", ""),
    "subfolder": ("lib/aide.py", "sys.path.append(str(HERE / 'lib')); from aide import DIGIT", ""),
    "pickle": ("model.py", "", f"DIGIT = pickle.loads({PICKLED!r}.encode())"),
}


def write_twins(kind):
    module, top, inside = TWINS[kind]
    write({"helpers.py": "DIGIT = 0"})
    for team, digit in ("blue", 3), ("red", 7):
        source = BOT.format(top=top, inside=inside)
        write({f"{team}/bot.py": source, f"{team}/{module}": f"DIGIT = {digit}"})
    return ["blue/bot.py:Player", "red/bot.py:Player"]


@pytest.mark.parametrize("kind", TWINS)
def test_each_bot_gets_its_own_module_of_a_shared_name(kind):
    (result,) = play("reversi", write_twins(kind), 1, games=1)
    assert [line[-1] for line in Path("log").read_text().splitlines()[:2]] == ["3", "7"]
    assert result.ending == "normal"


def test_so_does_each_bot_of_a_referee(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.delitem(sys.modules, "helpers", raising=False)
    with closing(Referee(plan_event("tally", write_twins("late import")))) as referee:
        result = referee.play(0)
    sys.modules.pop("helpers", None)
    assert (result.p1_score, result.p2_score) == (30, 70)


def test_spawned_processes_play_the_games_that_forks_do(tmp_path, monkeypatch):
    names = write_meddlers(tmp_path)
    bots = [Entrant(label, names[label], {"meddles": True}) for label in ("seeds", "module")]
    forked = [it.digest for it in play("reversi", bots, 1)]
    monkeypatch.setattr(fork_server, "CAN_FORK", False)
    assert [it.digest for it in play("reversi", bots, 1)] == forked


@pytest.mark.skipif(not fork_server.CAN_FORK, reason="only Linux has a fork server")
def test_a_fork_imports_from_the_present_path_without_a_new_server(tmp_path, monkeypatch):
    server = fork_server.fork_server()
    write({"added/latecomer.py": "DIGIT = 7"})
    monkeypatch.syspath_prepend(tmp_path / "added")
    with closing(fork_server.new_child(Limits())) as child:
        assert child.call(resolve_name, "latecomer:DIGIT") == 7
    assert fork_server.fork_server() is server


CULPRITS = """
import ctypes, os, subprocess, sys, threading, time
from sparring.core import Bot

class Careful(Bot):
    seconds = 0.6

    def act(self, view):
        time.sleep(self.seconds)
        self.seconds = 0.02
        return view.legal_actions[0]

class Ponderer(Bot):
    def __init__(self, how):
        self.how, self.started = how, False

    def act(self, view):
        if not self.started:
            self.started = True
            thread = threading.Timer(0.02, getattr(self, self.how))
            thread.start()
            if self.how in ("hoard", "child"):  # or the game might end first
                thread.join()
        return view.legal_actions[0]

    def exit(self):
        os._exit(3)

    def segfault(self):
        ctypes.string_at(0)

    def hoard(self):
        self.hoarded = b"x" * 300_000_000

    def child(self):
        hoard = "x = b'x' * 300_000_000; input()"
        subprocess.run([sys.executable, "-c", hoard], stdin=os.pipe()[0])
"""


@pytest.mark.parametrize(
    ("game", "how", "ending"),
    [
        ("reversi", "exit", "crash"),
        ("tally", "segfault", "crash"),
        ("reversi", "hoard", "memory"),
        ("reversi", "child", "memory"),
    ],
)
def test_what_a_bots_thread_or_child_does_is_charged_to_that_bot(game, how, ending):
    write({"bots.py": CULPRITS})
    bots = [Entrant("culprit", f"bots.py:Ponderer:how={how}"), "bots.py:Careful"]
    (result,) = play(game, bots, games=1, limits=Limits(10, 150))
    assert (result.culprit, result.ending) == ("culprit", ending)


def test_more_bots_than_a_worker_keeps_processes_for(monkeypatch):
    monkeypatch.setattr(host, "MAX_BOT_PROCESSES", 2)
    for digit in range(3):
        write({f"{digit}/bot.py": BOT.format(top=f"DIGIT = {digit}", inside="")})
    results = play("reversi", [f"{digit}/bot.py:Player" for digit in range(3)], 1)
    assert [it.ending for it in results] == ["normal"] * 6
