"""The peers in engine 4.5."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path

from sparring.core import InputError
from sparring.fightingice import Key, Terms, find_tables
from sparring.fightingice.engines.java import jvm as java
from sparring.fightingice.engines.java.jars import find_jar
from sparring.fightingice.engines.java.workdir import Workdir
from sparring.fightingice.engines.v45.display import QUIET_GRAPHICS, check_display, display
from sparring.fightingice.engines.v45.gateway import VERSION
from sparring.fightingice.versions import VERSIONS
from sparring.tools.benchmarks import rate
from sparring.tools.benchmarks._fighters import ROLLOUT_FRAMES, close_range

WARM_UP_SECONDS, SECONDS = 3, 5
_SAMPLE_SECONDS = 0.05
_FRAME_BYTES = 40
log = logging.getLogger(__name__)


def if_it_runs(measure: Callable[[], float]) -> float | None:
    """A peer's rate, or None where engine 4.5 cannot run."""
    try:
        java.check_java(VERSION)
        VERSIONS[VERSION].require_library()
        return measure()
    except InputError as error:
        log.info("No Java peer. %s", error)
        return None


def simulator_rate() -> float:
    """Frames a second of the engine's Simulator, warm, inside the JVM."""
    from sparring.fightingice.engines.v45.referee import HeadlessReferee

    zen = find_tables("ZEN")
    with closing(HeadlessReferee(quiet=True)) as referee:
        referee.open_game(Terms((zen, zen)), ["P1", "P2"], [None, None])
        referee.ask("openRound", 1)
        for _ in range(close_range().fight.frame + 1):
            referee.ask("step", int(Key.RIGHT), int(Key.LEFT))

        def rollouts() -> int:
            referee.ask("rollouts", 1000, ROLLOUT_FRAMES)
            return 1000 * ROLLOUT_FRAMES

        rate(rollouts, WARM_UP_SECONDS)
        return rate(rollouts, SECONDS)


def fast_mode_rate(tuned: bool = False) -> float:
    """Frames a second of the stock `--fastmode` with two random Java bots.

    Its start-up is not counted, nor the stalls in which it loses a wake-up. It starts as its own
    scripts start it, or `tuned` with the options that we give it in real time.
    """
    check_display()
    frames = seconds = 0.0
    while seconds < SECONDS:
        more_frames, more_seconds = _fast_mode_until_it_stalls(tuned)
        frames, seconds = frames + more_frames, seconds + more_seconds
    return frames / seconds


def _fast_mode_until_it_stalls(tuned: bool) -> tuple[float, float]:
    with ExitStack() as stack:
        workdir = stack.enter_context(closing(Workdir(VERSION)))
        workdir.add_character(find_tables("ZEN"))
        workdir.add_entries([find_jar("RandomAI", VERSION)])
        flags = "--fastmode", "--disable-window", "--a1", "RandomAI", "--a2", "RandomAI"
        arguments = [*java.MAIN, *flags, "-r", 100]
        screen = stack.enter_context(display()) | (QUIET_GRAPHICS if tuned else {})
        jars, options = java.class_path(VERSION), java.TUNING if tuned else ()
        jvm = java.Jvm(jars, arguments, workdir.folder, screen, quiet=True, options=options)
        stack.enter_context(closing(jvm))
        jvm.wait_for(lambda: _frames_in(workdir.folder) or "Start to run" in jvm.log())
        time.sleep(1)
        samples = [(_frames_in(workdir.folder), time.perf_counter())]
        while samples[-1][1] - samples[0][1] < SECONDS:
            time.sleep(_SAMPLE_SECONDS)
            if (frames := _frames_in(workdir.folder)) == samples[-1][0]:
                break
            samples.append((frames, time.perf_counter()))
        return samples[-1][0] - samples[0][0], samples[-1][1] - samples[0][1]


def _frames_in(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.glob("log/replay/*.dat")) // _FRAME_BYTES
