"""One event holds one version of each bot, and says truly whether its games repeat."""

import sqlite3
from contextlib import closing
from itertools import chain
from pathlib import Path

import pytest

from sparring.core import EngineError, InputError
from sparring.core.event import Entrant, plan_event
from sparring.core.pool import play_games
from sparring.core.store import write_store

pytestmark = pytest.mark.usefixtures("tally_installed")

BOTS = """
import ctypes, json, os, random, secrets, time
from pathlib import Path
import numpy as np
from sparring.core import Bot

class Reader(Bot):
    def act(self, view):
        time.sleep(0.005)
        return self.digit

class ByDefault(Reader):
    def __init__(self, weights: Path = Path("weights.txt")):
        self.digit = int(weights.read_text())

class ByText(Reader):
    def __init__(self, weights: str):
        self.digit = json.load(open(weights))

class Beside(Reader):
    def on_game_start(self, info):
        self.digit = int(np.loadtxt(Path(__file__).with_name("weig" + "hts.txt")))

class Native(Reader):
    def __init__(self, weights: str):
        libc, text = ctypes.CDLL(None), ctypes.create_string_buffer(1)
        libc.read(libc.open(weights.encode(), 0), text, 1)
        self.digit = int(text.raw)

class Learner(ByDefault):
    def on_game_end(self, outcome):
        Path("weights.txt").write_text(str((self.digit + 1) % 10))

class Diarist(ByDefault):
    def on_game_end(self, outcome):
        with open("diary.txt", "a") as diary:
            print(outcome.scores, file=diary)

class Unseeded(Bot):
    def act(self, view):
        return secrets.randbelow(10)

class Remembers(Reader):
    games = 0
    def on_game_start(self, info):
        Remembers.games += 1
        self.digit = Remembers.games % 10

class Dice(Bot):
    def act(self, view):
        return (random.randrange(10) + np.random.randint(10)) % 10
"""
READERS = ["ByDefault", "ByText:weights=weights.txt", "Beside"]


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bots.py").write_text(BOTS)
    Path("weights.txt").write_text("1")


def plan(bot, games):
    return plan_event("tally", [Entrant("mine", f"bots.py:{bot}"), "random"], games=games)


def run(event, after_a_result=lambda: None):
    with write_store(Path("out"), event) as store:
        for results in play_games(store.event, store.missing(), workers=1):
            store.add(results)
            after_a_result()
        return list(store.results())


def scores(results):
    return {it.p1_score if it.p1 == "mine" else it.p2_score for it in results}


def train():
    Path("weights.txt").write_text("2")


@pytest.mark.parametrize("bot", READERS)
def test_a_run_goes_on_with_the_weights_that_it_began_with(bot):
    results = run(plan(bot, 20), train)
    assert (len(results), scores(results)) == (20, {10})


@pytest.mark.parametrize("bot", READERS)
def test_a_resume_with_other_weights_is_refused_until_they_are_restored(bot):
    run(plan(bot, 1))
    train()
    with pytest.raises(InputError, match=r"weights\.txt"):
        run(plan(bot, 2))
    Path("weights.txt").write_text("1")
    assert scores(run(plan(bot, 2))) == {10}


@pytest.mark.skipif(not Path("/proc").exists(), reason="the bot calls Linux's C library")
def test_a_run_stops_when_a_file_read_in_native_code_changes():
    with pytest.raises(EngineError, match=r"weights\.txt, a file of mine, changed"):
        run(plan("Native:weights=weights.txt", 50), train)
    with closing(sqlite3.connect("out/results.sqlite")) as database:
        stored = database.execute("SELECT iif(p1 = 'mine', p1_score, p2_score) FROM games")
        assert set(stored) == {(10,)}


def test_a_learner_may_write_its_files_and_resume_but_does_not_repeat():
    run(plan("Learner", 2))
    results = run(plan("Learner", 4))
    assert len(scores(results)) == 4
    assert not any(it.repeatable for it in results)


@pytest.mark.parametrize(
    ("bot", "repeats"),
    [("Unseeded", False), ("Remembers", False), ("Dice", True), ("Diarist", True)],
)
def test_a_game_is_repeatable_only_if_its_bots_are(caplog, bot, repeats):
    bots = [Entrant("mine", f"bots.py:{bot}"), "random", "random"]
    results = list(chain(*play_games(plan_event("tally", bots), workers=1)))
    assert {it.repeatable for it in results if "mine" in (it.p1, it.p2)} == {repeats}
    assert all(it.repeatable for it in results if "mine" not in (it.p1, it.p2))
    assert ("mine does not repeat its games" in caplog.text) != repeats
