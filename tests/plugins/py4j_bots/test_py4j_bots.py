"""AIs written for engine 4.5's Python interface."""

import hashlib
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("py4j")

import py4j_probe
from fights import terms_of

from sparring.core import Fault, InputError, Seat
from sparring.core.event import plan_event
from sparring.core.match import Referee
from sparring.core.pool.host import Job
from sparring.core.pool.supervisor import Supervisor
from sparring.core.registry import files_of, installed
from sparring.fightingice import DELAY, Key
from sparring.fightingice.engines.catalogue import make_engine
from sparring.fightingice.replays.stored import unpack_replay
from sparring.fightingice.versions import is_installed
from sparring.plugins.fightingice.game import outcome_of

PROBE = f"py4j:{py4j_probe.__file__}:Probe"
REAL_NOTES = "3795f2d4005e4152"
"""A hash of what two probes noted on the real engine, which a test below checks."""
MINIMAL = """
from py4j.java_gateway import get_field, java_import, set_field

class Mine:
    def __init__(self, gateway, keys: str = "R"): self.gateway, self.keys = gateway, keys
    def initialize(self, game, first):
        self.game, self.key = game, self.gateway.jvm.struct.Key()
        for key in self.keys: set_field(self.key, key, True)
    def getInformation(self, frame, control): self.frame = frame
    def getScreenData(self, screen): self.screen = screen
    def processing(self): pass
    def input(self): return self.key
"""
MINE = "py4j:mine.py:Mine"
SHORT = {"rounds": 1, "hp": (1, 1)}


def needs_engine(version):
    skip = pytest.mark.skipif(
        not is_installed(version), reason=f"engine {version} is not installed"
    )
    return lambda test: pytest.mark.engine(skip(test))


def play(first, second, terms, engine="native", **settings):
    """The logs of a game, and the first seat's AI."""
    players = (installed().player(name, "fightingice") for name in (first, second))
    seats, logs = tuple(Seat(n, f"P{n}", player, n) for n, player in enumerate(players)), []
    with closing(make_engine(engine, **settings)) as playing:
        playing.play(terms, seats, logs)
        ai = seats[0].bot.ai
        for seat in seats:
            seat.finish(outcome_of(terms, logs))
    return logs, ai


def probe(engine):
    logs, ai = play(PROBE, PROBE, terms_of(rounds=2, hp=(30, 30)), engine)
    notes = repr([ai.notes, [log["key"].tolist() for log in logs]])
    return hashlib.sha256(notes.encode()).hexdigest()[:16]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda old="", new="": Path("mine.py").write_text(MINIMAL.replace(old, new, 1))


def processing(*lines):
    return "def processing(self): pass", "\n        ".join(["def processing(self):", *lines])


def test_every_value_and_key_is_the_real_engines():
    assert probe("native") == REAL_NOTES


@needs_engine("4.5")
def test_the_real_engine_gives_those_notes():
    assert probe("4.5") == REAL_NOTES


@needs_engine("4.5")
@pytest.mark.parametrize("realtime", [False, True])
def test_on_engine_4_5_any_call_reaches_the_jvm(write, realtime):
    write(*processing("self.kind = self.frame.getClass().getName()"))
    (log,), ai = play(MINE, "rules", terms_of(**SHORT), "4.5", realtime=realtime)
    assert ai.kind == "struct.FrameData"
    assert log["key"][DELAY, 0] == Key.RIGHT


@needs_engine("7.1")
def test_it_plays_on_engine_7_1(write):
    write()
    (log,), _ = play(MINE, "rules", terms_of(rule_set="7.1", **SHORT), "7.1")
    assert set(log["key"][DELAY + 1 :, 0].tolist()) == {Key.RIGHT}


def test_keys_are_the_same_in_one_process_and_in_several(write):
    write()
    bots = [MINE, f"{MINE}:keys=LB"]
    event = plan_event("fightingice", bots, options={"rounds": 1, "hp": 1})
    with closing(Supervisor(Job(event))) as supervisor:
        (mirrored,) = supervisor.play([0])
    with closing(Referee(event)) as referee:
        assert referee.play(0).replay == mirrored.replay
    _, (recorded,) = unpack_replay(mirrored.replay)
    assert np.array_equal(np.unique(recorded.keys, axis=0), [[Key.RIGHT, Key.LEFT | Key.B]])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("frame, control", "frame"),
        ("frame, control", "frame, control, present"),
        ("frame, control", "frame, control=True"),
        ("def getScreenData", "def unused"),
        ('(self, gateway, keys: str = "R"):', "(self, gw, keys='R'): gateway = gw;"),
        ("    def input(self): return", "    def input(self):\n\tself.frame\n        return"),
        (
            "self.gateway.jvm.struct.Key()",
            "java_import(j := self.gateway.jvm, 'struct.*') or j.Key()",
        ),
    ],
)
def test_the_forms_that_ais_take(write, old, new):
    write(old, new)
    (log,), _ = play(MINE, "rules", terms_of(**SHORT))
    assert set(log["key"][:, 0].tolist()) == {Key.RIGHT}


@pytest.mark.parametrize(
    ("lines", "call"),
    [
        (["self.gateway.jvm.fighting.Character()"], "gateway.jvm.fighting.Character"),
        (["self.gateway.jvm.setting.FlagSetting.muteFlag or 1"], "FlagSetting.muteFlag"),
        (["self.frame.getP1()"], "FrameData.getP1"),
        (["try: self.game.getMotionData(True).stream()", "except: pass"], "LinkedList.stream"),
        (["self.game.getMotionData(True)[0].setSpeedX(1)"], "MotionData.setSpeedX"),
        (["self.screen.getDisplayByteBufferAsBytes(96, 64, True)"], "the screen"),
    ],
)
def test_a_call_that_is_not_offered_is_named(write, lines, call):
    write(*processing(*lines))
    with pytest.raises(Fault, match=rf"{call}, which sparring does not offer. Use --engine 4\.5"):
        play(MINE, "random", terms_of())


def test_a_senseless_ai_sees_a_black_screen(write):
    write(*processing("self.seen = self.screen.getDisplayByteBufferAsBytes(4, 2, False)"))
    assert play(f"{MINE}:senseless=true", "rules", terms_of(**SHORT))[1].seen == bytes(24)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("mine.py:Mine", "", "", "written for py4j: name it py4j:mine.py:Mine"),
        ("mine.py", "", "", "name it py4j:mine.py:Mine"),
        ("pyftg:mine.py:Mine", "\n", "import nowhere\n", "name it py4j:mine.py:Mine"),
        (MINE, "getInformation", "get_information", "name it pyftg:mine.py:Mine"),
        ("py4j:mine.py", "", "", "as in py4j:mine.py:Mine"),
        (MINE, "def input", "def output", "defines input"),
        (f"{MINE}:kees=A", "", "", "Did you mean 'keys'"),
        (
            MINE,
            "class Mine:",
            "from sparring.fightingice.engines.entry.py4j_entry import Py4jEntry\n"
            "class Mine(Py4jEntry):",
            "exported entry: name it entry:",
        ),
    ],
)
def test_bad_names_are_refused_with_the_fix(write, name, old, new, message):
    write(old, new)
    with pytest.raises(InputError, match=message):
        files_of(installed().player(name, "fightingice"))
