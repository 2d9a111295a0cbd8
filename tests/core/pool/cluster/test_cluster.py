"""A cluster gives the results of a local run, whatever happens to its processes."""

import shutil
import socket
import sys
from contextlib import closing
from itertools import chain, count
from pathlib import Path

import psutil
import pytest
from loopback_cluster import LoopbackCluster, alive, eventually
from mock_llm import serving

from sparring.core import EngineError, InputError
from sparring.core.event import Limits, plan_event
from sparring.core.pool import cluster
from sparring.core.pool.process.lifetime import start_process, stop_process
from sparring.core.runner import play
from sparring.core.store import write_store
from sparring.core.store.games_csv import write_games_csv
from sparring.fightingice.characters.roster import character_folders

pytestmark = pytest.mark.xdist_group("cluster")

BOTS = """
import os, time
from pathlib import Path
from sparring.core import Bot
import taste

class Picky(Bot):
    def __init__(self, extra: Path):
        from habits import late
        beside = (Path(__file__).parent / "data" / "a.txt").read_text()
        self.shift = taste.SHIFT + late.SHIFT + int(beside) + int(extra.read_text())
        self.shift += int(Path("here.txt").read_text())
        print("picky sits down")
    def act(self, view):
        return view.legal_actions[self.shift % len(view.legal_actions)]

class Crash(Bot):
    def act(self, view):
        os._exit(3)

class Hang(Bot):
    def act(self, view):
        time.sleep(600)

class Secretive(Bot):
    def act(self, view):
        return view.legal_actions[int(Path("hidden" + ".txt").read_text())]

class Careless(Bot):
    def act(self, view):
        open("nowhere.txt")
"""


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with closing(LoopbackCluster(tmp_path_factory.mktemp("cluster"))) as started:
        started.add_worker("--nthreads", "2")  # under a nanny, so it is a daemon process
        yield started


@pytest.fixture
def home(tmp_path, monkeypatch):
    files = {
        "mine/bots.py": BOTS,
        "mine/taste.py": "SHIFT = 1",
        "mine/habits/__init__.py": "",
        "mine/habits/late.py": "SHIFT = 2",
        "mine/data/a.txt": "4",
        "extra.txt": "8",
        "here.txt": "16",
        "hidden.txt": "0",
    }
    for name, text in files.items():
        (tmp_path / "home" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "home" / name).write_text(text)
    monkeypatch.chdir(tmp_path / "home")
    return tmp_path / "home"


def games_csv(event, batches, folder):
    with write_store(folder, event) as store:
        for results in batches:
            store.add(results)  # refuses a game that comes twice
        write_games_csv(store, folder / "games.csv")
    return (folder / "games.csv").read_text()


def test_bots_files_reach_workers_and_prints_come_back(dask, home, tmp_path):
    bots = [f"mine/bots.py:Picky:extra={home / 'extra.txt'}", "random"]
    event = plan_event("reversi", bots, games=200)
    local = games_csv(event, play(event, workers=1), tmp_path / "local")

    def remove_the_files_once_sent():
        for path in (home / "mine", home / "extra.txt", home / "here.txt"):
            path.rename(tmp_path / path.name)
        yield from range(event.total)

    log = tmp_path / "bots.log"
    remote = play(event, remove_the_files_once_sent(), cluster=dask.address, log_file=log)
    assert games_csv(event, remote, tmp_path / "remote") == local
    assert local.count("normal") == 200
    lines = (f"[{bots[0]}, game {number}, start] picky sits down" for number in range(200))
    assert sorted(log.read_text().splitlines()) == sorted(lines)
    assert (dask.players(), dask.unpacked()) == ([], [])


def test_files_named_after_a_scheme_or_before_a_function_reach_workers(dask, home, tmp_path):
    shutil.copy(pytest.importorskip("pyftg_recorder").__file__, "mine/ai.py")
    Path("mine/words.py").write_text("import taste\ndef ask(view): return str(taste.SHIFT)")

    def remove_the_files_once_sent():
        (home / "mine").rename(tmp_path / "gone")
        yield 0

    with serving() as server:
        talker = f"llm:url={server.url},latency=600,prompt={home / 'mine/words.py'}:ask"
        bots = [f"pyftg:{home / 'mine/ai.py'}:Recorder", talker]
        event = plan_event("fightingice", bots, options={"rounds": 1}, games=1)
        (local,) = chain.from_iterable(play(event, workers=1))
        (remote,) = chain.from_iterable(
            play(event, remove_the_files_once_sent(), cluster=dask.address)
        )
    assert (remote.ending, remote.replay) == ("normal", local.replay)


def test_tables_reach_workers(dask, tmp_path):
    shutil.copytree(character_folders()["BASALT"], tmp_path / "data" / "MINE")
    options = {"data": tmp_path / "data", "character": "MINE", "rounds": 1}
    event = plan_event("fightingice", ["random", "rules"], options=options)
    shutil.rmtree(tmp_path / "data")
    remote = games_csv(event, play(event, cluster=str(dask.file)), tmp_path / "remote")
    assert remote == games_csv(event, play(event, workers=1), tmp_path / "local")


def test_faults_are_the_bots_but_a_workers_lack_is_not(dask, home, caplog):
    kinds = ["Crash", "Hang", "Secretive", "Careless"]
    event = plan_event(
        "reversi",
        ["random", *(f"mine/bots.py:{kind}" for kind in kinds)],
        pairs=[(0, place) for place in range(1, 5)],
        games=1,
        limits=Limits(call_seconds=2),
    )
    results = sorted(chain.from_iterable(play(event, cluster=dask.address)))
    assert [(each.ending, each.culprit) for each in results] == [
        ("crash", "mine/bots.py:Crash"),
        ("timeout", "mine/bots.py:Hang"),
        ("normal", ""),
        ("error", "mine/bots.py:Careless"),
    ]
    assert "Secretive lacks something on the cluster" in caplog.text
    assert "Careless lacks" not in caplog.text


def test_a_killed_worker_changes_nothing(dask, tmp_path):
    event = plan_event("reversi", ["random", "random"], options={"size": 4}, games=1_000_000)
    victim = dask.add_worker("--no-nanny")
    orphans, dealt = [], []

    def schedule():
        """Goes on until the victim is at work, and a little past its death."""
        for number in range(100_000):
            if number % 50 == 0 and number > 200 and not orphans and dask.players(victim):
                orphans.extend(psutil.Process(victim.pid).children(recursive=True))
                victim.kill()
                dealt.extend(range(number + 500))
            if orphans and number == len(dealt):
                return
            yield number

    remote = games_csv(event, play(event, schedule(), cluster=dask.address), tmp_path / "remote")
    assert remote == games_csv(event, play(event, dealt, workers=1), tmp_path / "local")
    eventually(lambda: not alive(orphans))
    assert dask.players() == []


def test_a_killed_runner_leaves_nothing_on_the_workers(dask, home):
    script = f"""
from sparring.core.event import Limits, plan_event
from sparring.core.runner import play
event = plan_event("reversi", ["random", "mine/bots.py:Hang"], limits=Limits(call_seconds=500))
list(play(event, cluster="{dask.address}"))
"""
    before = dask.unpacked()
    runner = start_process([sys.executable, "-c", script])
    try:
        eventually(dask.players)
    finally:
        stop_process(runner)
    eventually(lambda: not dask.players() and set(dask.unpacked()) <= set(before))


def test_only_a_little_of_the_schedule_is_in_flight(dask):
    event = plan_event("reversi", ["random", "random"], games=100_000_000)
    schedule = count()
    with closing(play(event, schedule, cluster=dask.address)) as games:
        next(games)
    assert next(schedule) <= 8
    assert dask.players() == []


def test_other_code_on_a_worker_and_a_lost_scheduler_are_errors(tmp_path):
    event = plan_event("reversi", ["random", "random"], games=100)
    for part in ("core", "fightingice", "plugins", "bots"):
        source = Path(__import__(f"sparring.{part}", fromlist=["_"]).__file__).parent
        shutil.copytree(source, tmp_path / "other" / "sparring" / part)
    (tmp_path / "other/sparring/__init__.py").touch()
    with (tmp_path / "other/sparring/plugins/reversi/rules.py").open("a") as file:
        file.write("# edited\n")
    with closing(LoopbackCluster(tmp_path)) as dask:
        dask.add_worker("--no-nanny", PYTHONPATH=str(tmp_path / "other"))
        for _ in ("as it joins", "once it is there"):
            with pytest.raises(
                InputError, match=r"different copy of the package sparring\.plugins"
            ):
                list(play(event, cluster=dask.address))

        def lose_the_scheduler():
            stop_process(dask.scheduler)
            yield 0

        stop_process(dask.workers[0])
        with pytest.raises(EngineError, match="has gone"):
            list(play(event, lose_the_scheduler(), cluster=dask.address))


def test_a_wrong_address_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        port = unheard.getsockname()[1]
        for address, message in [
            (f"tcp://127.0.0.1:{port}", "No Dask scheduler answers"),
            (f"http://127.0.0.1:{port}", "No Dask scheduler answers"),
            ("scheduler.json", "neither a scheduler file nor an address"),
            ("", "neither a scheduler file nor an address"),
        ]:
            with pytest.raises(InputError, match=message), cluster.connect(address):
                pass
