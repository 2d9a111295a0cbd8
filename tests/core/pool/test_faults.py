"""Faults cost their owner the game, and nothing else."""

import os
import time
from contextlib import suppress
from itertools import chain
from pathlib import Path

import psutil
import pytest

from sparring.core import EngineError
from sparring.core.event import Entrant, Limits, plan_event
from sparring.core.pool import play_games

pytestmark = pytest.mark.usefixtures("tally_installed")

FAULTS = {
    "raise": ("error", "ZeroDivisionError"),
    "init": ("error", "no start"),
    "end": ("error", "sore loser"),
    "nonsense": ("illegal", "'ten'"),
    "exit": ("exit", "SystemExit"),
    "interrupt": ("error", "KeyboardInterrupt"),
    "del": ("timeout", "over 1.5 s"),
    "hard-exit": ("crash", "exit status 3"),
    "segfault": ("crash", "process ended"),
    "killed": ("crash", "process ended"),
    "sleep": ("timeout", "over 1.5 s"),
    "spin": ("timeout", "over 1.5 s"),
    "greed": ("memory", "100 MB"),
    "leak": ("memory", "100 MB"),
}


def play(bots, workers=2, log_file=None, **settings):
    event = plan_event("tally", bots, limits=Limits(1.5, 100), **settings)
    return sorted(chain(*play_games(event, workers=workers, log_file=log_file)))


def course(results):
    return sorted((each.p1, each.p2, each.seed, each.replay) for each in results)


def test_a_bot_of_each_faulty_kind_loses_only_its_own_games(tmp_path):
    healthy = ["slow", "random", "untidy"]
    faulty = [Entrant(how, f"{'clingy' if how == 'del' else 'faulty'}:how={how}") for how in FAULTS]
    pairs = [(0, 1), (0, 2), (1, 2), *((0, 3 + place) for place in range(len(faulty)))]
    results = play([*healthy, *faulty], pairs=pairs, log_file=tmp_path / "log")

    assert len(results) == 2 * len(pairs)
    forfeits = [each for each in results if {each.p1, each.p2} & set(FAULTS)]
    for result in forfeits:
        how = result.p2 if result.p1 == "slow" else result.p1
        ending, detail = FAULTS[how]
        assert (result.culprit, result.ending) == (how, ending)
        assert detail in result.detail
        assert (result.p1_score, result.p2_score) == ((0, 100) if result.p1 == how else (100, 0))
    others = [each for each in results if each not in forfeits]
    assert {each.ending for each in others} == {"normal"}
    assert course(others) == course(play(healthy, workers=1, log_file=tmp_path / "other"))
    assert "thinking aloud\nand from C" in (tmp_path / "other").read_text("utf-8")


def test_a_worker_killed_from_outside_is_nobodys_fault(tmp_path):
    (tmp_path / "flag").touch()
    results = play(["random", f"faulty:how=killed,once={tmp_path / 'flag'}"], workers=1)
    assert not (tmp_path / "flag").exists()
    assert [each.ending for each in results] == ["normal", "normal"]


def test_a_game_that_the_engine_fails_is_played_again(tmp_path, caplog):
    (tmp_path / "flag").touch()
    results = play(["random", "slow"], 1, options={"fails_while": tmp_path / "flag", "mends": True})
    assert [each.ending for each in results] == ["normal", "normal"]
    assert "the referee is out" in caplog.text


def test_an_engine_that_keeps_failing_stops_the_run_and_scores_nothing(tmp_path):
    (tmp_path / "flag").touch()
    with pytest.raises(EngineError, match="no bot's fault: the referee is out"):
        play(["random", "slow"], 1, options={"fails_while": tmp_path / "flag"})


def test_a_full_disk_is_nobodys_fault():
    with pytest.raises(EngineError, match="No space left"):
        play(["random", "faulty:how=full-disk"], 1)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs Linux's /dev/full")
def test_printing_never_fails(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    bot = Entrant("printer", "untidy:from_c=false")
    assert {each.ending for each in play(["random", bot], 1, Path("/dev/full"))} == {"normal"}


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_what_a_crashed_bot_started_is_ended(tmp_path):
    results = play(["random", "faulty:how=orphan"], 1, tmp_path / "log", games=1)
    assert [each.ending for each in results] == ["crash"]
    child = int((tmp_path / "log").read_text().split()[-1])
    deadline = time.monotonic() + 30  # a killed process takes a moment to go
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(child).status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline
            time.sleep(0.02)


@pytest.mark.parametrize("edit", ["return 2", "return ("])
def test_a_bot_edited_during_the_run_is_not_mixed_in(tmp_path, edit):
    source = "from sparring.core import Bot\nclass B(Bot):\n    def act(self, view): "
    (tmp_path / "b.py").write_text(source + "return 1")
    event = plan_event("tally", ["random", f"{tmp_path / 'b.py'}:B"])
    (tmp_path / "b.py").write_text(source + edit + "  # longer")
    with pytest.raises(EngineError, match="changed during the run"):
        list(play_games(event, workers=1))
