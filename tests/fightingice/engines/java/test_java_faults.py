"""Java entries, and engines that fail."""

import os
import subprocess
import sys
import time
import zipfile
from contextlib import closing, suppress

import psutil
import pytest
from engine_fights import needs, on_engine, play_on
from fights import terms_of

from sparring.core import Bot, EngineError, InputError
from sparring.core.event import plan_event
from sparring.core.match import Referee
from sparring.fightingice.engines.java import jvm as java


def engines_under(process):
    return [it for it in process.children(recursive=True) if it.name() in {"java", "Xvfb"}]


def runs_the_game(process):
    with suppress(psutil.NoSuchProcess):  # a check of Java's version ends at once
        return "Main" in process.cmdline()


def on_45(*bots, **options):
    return plan_event("fightingice", bots, options={"engine": "4.5", "character": "ZEN", **options})


@on_engine("4.5")
def test_a_java_entry_plays_a_game_that_the_simulator_repeats():
    referee = Referee(on_45("java:RandomAI", "random", rounds=1))
    with closing(referee.game) as game:
        result = referee.play(0)
    assert (result.p1, result.ending, result.repeatable) == ("java:RandomAI", "normal", False)
    assert game.recording(result.replay).rounds[0].keys[:, 0].any()
    verdict = game.verify(result.replay)
    assert (verdict.steps, verdict.difference) == (result.steps, None)


@on_engine("4.5")
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("java:mctsai", "Did you mean 'MctsAi'"),
        ("java:nowhere/Mine.jar", "Unknown Java entry in nowhere"),
        ("java:RHEA_PI", "(?s)java:RHEA_PI cannot play ZEN.*NoClassDefFoundError"),
    ],
)
def test_an_entry_that_cannot_play_is_refused_before_any_game(name, message):
    with pytest.raises(InputError, match=message):
        on_45("random", name)


GRUMBLER = """public class Grumbler implements aiinterface.AIInterface {
    public int initialize(struct.GameData data, boolean first) {
        System.err.println("no weights here");
        return 0;
    }
    public void getInformation(struct.FrameData frame) {}
    public void getInformation(struct.FrameData frame, boolean control) {}
    public void processing() {}
    public struct.Key input() { return new struct.Key(); }
    public void close() {}
    public void roundEnd(int first, int second, int frames) {}
}"""


@on_engine("4.5")
def test_what_an_entry_prints_as_an_error_is_kept(sparring, tmp_path):
    (tmp_path / "Grumbler.java").write_text(GRUMBLER)
    jars = os.pathsep.join(map(str, java.class_path("4.5")))
    subprocess.run([java.java_tool("javac"), "-cp", jars, tmp_path / "Grumbler.java"], check=True)
    with zipfile.ZipFile(tmp_path / "Grumbler.jar", "w") as jar:
        jar.write(tmp_path / "Grumbler.class", "Grumbler.class")
    flags = "--engine", "4.5", "--games", 1, "--rounds", 1, "--hp", 10, "--out", "out"
    sparring("tournament", "--bots", "rules", "java:Grumbler.jar", *flags)
    log = (tmp_path / "out" / "bots.log").read_text()
    assert "no weights here" in log
    assert "INFO" not in log


def test_the_simulator_hosts_no_entry_and_has_no_window():
    with pytest.raises(InputError, match=r"add --engine 4\.5"):
        plan_event("fightingice", ["random", "java:MctsAi"])
    with pytest.raises(InputError, match="has a window"):
        plan_event("fightingice", options={"window": True})


@pytest.mark.parametrize(
    ("version", "harm", "message"),
    [
        pytest.param("4.5", "kill", "hung up|ended", marks=needs("4.5")),
        pytest.param("4.5", "suspend", "was silent", marks=needs("4.5")),
        pytest.param("7.0", "kill", "hung up|ended", marks=needs("7.0")),
    ],
)
def test_an_engine_that_dies_or_goes_silent_is_no_forfeit(version, harm, message, monkeypatch):
    before = set(engines_under(psutil.Process()))

    class Saboteur(Bot):
        def act(self, view):
            if (view.frame, view.seat) == (5, 0):
                (jvm,) = set(engines_under(psutil.Process())) - before
                listening = [it for it in jvm.net_connections() if it.status == "LISTEN"]
                assert [it.laddr.ip.removeprefix("::ffff:") for it in listening] == ["127.0.0.1"]
                getattr(jvm, harm)()

    if harm == "suspend":
        monkeypatch.setattr(java, "SILENCE_SECONDS", 5)
        monkeypatch.setattr("sparring.fightingice.engines.v45.referee._BLAME_SECONDS", 0.1)
    with pytest.raises(EngineError, match=f"(?s)The engine ({message}).*Its log ends:.*INFO"):
        play_on(version, terms_of(rounds=1), Saboteur)
    assert set(engines_under(psutil.Process())) == before


@on_engine("4.5")
def test_killing_the_runner_leaves_no_engine_and_no_display(tmp_path):
    command = [
        "tournament",
        "--engine",
        "4.5",
        "--realtime",
        "--bots",
        "random",
        "rules",
        "--workers",
        "1",
    ]
    runner = subprocess.Popen(
        [sys.executable, "-P", "-m", "sparring.tools", *command], cwd=tmp_path
    )
    try:
        while not any(map(runs_the_game, psutil.Process(runner.pid).children(recursive=True))):
            assert runner.poll() is None
            time.sleep(0.2)
        family = psutil.Process(runner.pid).children(recursive=True)
    finally:
        runner.kill()
        runner.wait()
    deadline = time.monotonic() + 60
    while family := [it for it in family if is_alive(it)]:
        assert time.monotonic() < deadline, family
        time.sleep(0.05)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
