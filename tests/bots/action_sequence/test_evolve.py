"""Whole evolutions: one seed gives one archive, however the work is spread or interrupted."""

import json
import random
import sys
from contextlib import closing

import psutil
import pytest
from loopback_cluster import LoopbackCluster, alive, eventually

from sparring.bots.action_sequence.archive import read_archive
from sparring.bots.action_sequence.evolve import checkpoint_of, evolve, plan_evolution
from sparring.bots.action_sequence.settings import Settings
from sparring.core import InputError
from sparring.core.pool.process.lifetime import start_process, stop_process

SMALL = {"generations": 6, "rounds": 1, "mutation": 0.2, "seed": 5}
FLAGS = [word for name, value in SMALL.items() for word in (f"--{name}", value)]
TINY = {"actions": ("stand_b", "CROUCH_B"), "population": 4, "generations": 2, "rounds": 1}
OPPONENTS = """
import os, random, time
from pathlib import Path
from sparring.core import Bot

class Careless(Bot):
    def warm_up(self, view):
        random.random()
    def act(self, view):
        return random.choice(view.legal_actions) if view.control else None

class Broken(Bot):
    def act(self, view):
        raise KeyError("my own slip")

class Fatal(Bot):
    def act(self, view):
        os._exit(3)

class Stuck(Bot):
    def act(self, view):
        Path("stuck").touch()
        time.sleep(600)
"""


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    out = tmp_path_factory.mktemp("expected") / "archive.json"
    evolve(plan_evolution(Settings(**SMALL)), out, workers=1)
    assert list(out.parent.iterdir()) == [out]
    return out


@pytest.fixture
def opponents(tmp_path, monkeypatch):
    (tmp_path / "theirs.py").write_text(OPPONENTS)
    monkeypatch.chdir(tmp_path)


def interrupt(out, after):
    def stop(done):
        if done == after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        evolve(plan_evolution(Settings(**SMALL)), out, workers=1, on_generation=stop)


def test_the_archive_chooses_the_best_eight_with_positive_fitness(expected):
    archive = read_archive(expected)
    fitnesses = [each.fitness for each in (*archive.chosen, *archive.others)]
    assert fitnesses == sorted(fitnesses, reverse=True)
    assert (len(archive.chosen), len(fitnesses), len(archive.logbook)) == (8, 16, 6)
    assert archive.chosen[-1].fitness > 0


def test_a_sequence_that_loses_is_not_chosen(tmp_path):
    settings = Settings(**{**TINY, "actions": ("STAND", "CROUCH")})
    archive = evolve(plan_evolution(settings), tmp_path / "idle.json", workers=1)
    assert (len(archive.chosen), len(archive.others)) == (0, 2)


def test_workers_and_the_global_generator_change_nothing(expected, tmp_path):
    job = plan_evolution(Settings(**SMALL))
    evolve(job, tmp_path / "three.json", workers=3, on_generation=lambda _: random.seed())
    assert (tmp_path / "three.json").read_bytes() == expected.read_bytes()


def test_a_fresh_process_resumes_to_the_same_archive(expected, tmp_path, sparring, monkeypatch):
    out = tmp_path / "kept.json"
    out.write_text(older := expected.read_text().replace("KESTREL", "OLDER"))
    monkeypatch.setattr("sparring.bots.action_sequence.evolve.SAVE_SECONDS", 0)
    interrupt(out, after=3)
    assert out.read_text() == older

    done = sparring("evolve", *FLAGS, "--out", out, "--workers", 1, "--json", fresh=True)
    assert "after generation 3" in done.stderr
    assert out.read_bytes() == expected.read_bytes()
    assert len(json.loads(done.stdout)["archive"]["chosen"]) == 8
    assert not checkpoint_of(out).exists()


def test_an_evolution_of_combos_resumes_to_the_same_archive(tmp_path, monkeypatch):
    def stop(done):
        if done == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr("sparring.bots.action_sequence.evolve.SAVE_SECONDS", 0)
    job = plan_evolution(Settings.of("improved", generations=6, rounds=20))
    with pytest.raises(KeyboardInterrupt):
        evolve(job, tmp_path / "resumed.json", workers=1, on_generation=stop)
    resumed = evolve(job, tmp_path / "resumed.json", workers=1)
    assert resumed == evolve(job, tmp_path / "whole.json", workers=1)
    assert resumed.logbook[-1].mean > resumed.logbook[0].mean


def test_a_checkpoint_that_does_not_fit_is_refused_and_kept(tmp_path):
    out = tmp_path / "archive.json"
    interrupt(out, after=1)
    saved = checkpoint_of(out).read_text()
    with pytest.raises(InputError, match="differs in seed"):
        evolve(plan_evolution(Settings(**{**SMALL, "seed": 6})), out)
    with pytest.raises(InputError, match="differs in character, tables"):
        evolve(plan_evolution(Settings(**SMALL), {"character": "BASALT"}), out)
    assert checkpoint_of(out).read_text() == saved

    fields = json.loads(saved)
    fields["population"].pop()
    checkpoint_of(out).write_text(json.dumps(fields))
    with pytest.raises(InputError, match="damaged"):
        evolve(plan_evolution(Settings(**SMALL)), out)


def test_a_cluster_gives_the_same_archives(expected, tmp_path, opponents):
    job = plan_evolution(Settings(**TINY, opponent="theirs.py:Careless"))
    at_home = evolve(job, tmp_path / "home.json", workers=1)
    (tmp_path / "dask").mkdir()
    with closing(LoopbackCluster(tmp_path / "dask")) as dask:
        doomed, _ = dask.add_worker("--no-nanny"), dask.add_worker("--no-nanny")
        evolve(
            plan_evolution(Settings(**SMALL)),
            tmp_path / "away.json",
            cluster=dask.address,
            on_generation=lambda done: done == 3 and stop_process(doomed),
        )
        assert (tmp_path / "away.json").read_bytes() == expected.read_bytes()
        assert evolve(job, tmp_path / "away.json", cluster=dask.address) == at_home


@pytest.mark.parametrize(
    ("name", "kind", "words"),
    [("Broken", InputError, "(?s)Broken failed.*my own slip"), ("Fatal", InputError, "status 3")],
)
def test_a_failing_opponent_is_reported(tmp_path, opponents, name, kind, words):
    job = plan_evolution(Settings(**TINY, opponent=f"theirs.py:{name}"))
    with pytest.raises(kind, match=words):
        evolve(job, tmp_path / "archive.json", workers=1)


def test_no_worker_outlives_a_killed_evolution(tmp_path, opponents):
    command = "-m", "sparring.tools", "evolve", "--opponent", "theirs.py:Stuck", "--workers", "1"
    process = start_process([sys.executable, *command])
    eventually((tmp_path / "stuck").exists, seconds=400)
    family = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.wait()
    eventually(lambda: not alive(family))


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--actions", "STAND_A,CROUCH_C"], "Unknown action 'CROUCH_C'. Did you mean 'CROUCH_"),
        (["--opponent", "mtcs"], "Did you mean 'mcts'?"),
        (["--rounds", 0], "1 to 1,000 rounds, not 0"),
        (["--out", "."], "is a folder"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(sparring, tmp_path, flags, named):
    assert named in sparring("evolve", *flags, code=2).stderr
    assert not list(tmp_path.iterdir())
