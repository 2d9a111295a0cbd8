"""Real time. Nothing here depends on how fast the machine is."""

import json
import os
from contextlib import closing

import pytest
from engine_fights import Witness, needs, play_on
from fights import terms_of

from sparring.core import Bot, Player, Seat
from sparring.core.event import plan_event
from sparring.core.match import Referee
from sparring.fightingice import DELAY, Fight, Key
from sparring.fightingice.engines.bot_driver import FRAME_NS, BotDriver
from sparring.fightingice.engines.frame_reports import pack_report

SLEEPER = """
import json, os, time
from pathlib import Path
from numba.core import event
from sparring.core import Bot
from sparring.fightingice import Key

class Sleeper(Bot):
    def __init__(self, notes: Path):
        self.notes, self.frames, self.budgets, self.rounds = notes, [], [], []
        self.compiles = event.RecordingListener()

    def on_game_start(self, info):
        self.rules = bytes(info.rules).hex()
        event.register("numba:compiler_lock", self.compiles)

    def act(self, view):
        self.frames.append(view.frame)
        self.budgets.append(view.seconds_left)
        view.present().rollout(view.legal_actions[0])
        if len(self.frames) == 2:
            time.sleep(0.4)
        return Key.DOWN if len(self.frames) == 1 else Key.NONE

    def on_round_end(self, result):
        self.rounds.append(result)

    def on_game_end(self, outcome):
        self.compiles, self.pid = len(self.compiles.buffer), os.getpid()
        self.notes.write_text(json.dumps(vars(self), default=str))
"""


@pytest.mark.parametrize(
    "engine",
    ["native", pytest.param("4.5", marks=needs("4.5")), pytest.param("7.1", marks=needs("7.1"))],
)
def test_the_game_goes_on_without_a_late_bot(engine, tmp_path):
    (tmp_path / "sleeper.py").write_text(SLEEPER)
    sleeper = f"{tmp_path}/sleeper.py:Sleeper:notes={tmp_path}/notes.json"
    options = {"engine": engine, "realtime": True, "hp": 5, "rounds": 1}
    referee = Referee(plan_event("fightingice", [sleeper, "rules"], options=options))
    with closing(referee.game) as game:
        result = referee.play(0)
    assert (result.ending, result.repeatable) == ("normal", False), result.detail
    seat = [result.p1, result.p2].index(sleeper)
    notes = json.loads((tmp_path / "notes.json").read_text())
    recording = game.recording(result.replay)
    assert notes["pid"] != os.getpid()
    assert notes["compiles"] == 0
    assert max(notes["budgets"]) < FRAME_NS / 1e9
    assert notes["rules"] == bytes(recording.terms.rules()).hex()
    assert notes["rounds"] == json.loads(json.dumps(result.rounds))
    assert (result.p1_missed, result.p2_missed)[seat] >= 1
    # While it slept, frames went by unseen, and its first answer stayed held.
    _, asleep, awake, *_ = notes["frames"]
    assert awake - asleep > 1
    assert recording.rounds[0].keys[asleep + DELAY + 1, seat] == Key.DOWN
    verdict = game.verify(result.replay)
    assert (verdict.steps, verdict.difference) == (result.steps, None)


def test_a_late_bot_is_shown_the_keys_that_stayed_held():
    views, answers = [], iter([Key.A, Key.B, Key.NONE])

    class Scripted(Bot):
        def act(self, view):
            views.append(view)
            return next(answers)

    driver = BotDriver(Seat(0, "late", Player(Scripted), 0), terms_of().rules())
    for frame in 0, 1, 5:
        driver.answer_fight(1, Fight(frame=frame), True, 0)
    assert list(views[-1].keys)[-6:] == [0, Key.A, Key.A, Key.A, Key.A, Key.B]


def test_a_projectile_born_on_a_missed_frame_is_known_by_its_numbers():
    terms = terms_of(rounds=1)
    _, (witness, _) = play_on("native", terms)
    view = next(it for it in witness.views if it.projectiles and it.projectiles[0].age > 30)
    shot = view.projectiles[0]
    row = view.rules.characters[shot.owner].motions[shot.action].attack
    idle = [400, 0, 100, 400, 0, 0, 1, 1, 0, 0, 0, 1, *[0] * 10]
    told = [1 - shot.owner, shot.age, shot.speed_x, row.startup, row.active, row.damage, 1, 2, 3, 4]
    seat = Seat(0, "late", Player(Witness), 0)
    BotDriver(seat, terms.rules()).answer_report(pack_report([1, 99, 1, *idle, *idle, *told]), True)
    assert seat.bot.views[0].projectiles[0].action == shot.action
