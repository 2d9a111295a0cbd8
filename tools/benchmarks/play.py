"""A scripted fight against the champion in Chromium: frames drawn on time, and a key's delay."""

import random
import re
import shutil
import subprocess
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from sparring.core import EngineError, InputError
from sparring.core.store import read_store
from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._fighters import bench_character
from sparring.tools.benchmarks._tournament import COMMAND, time_command

FRAME_MS = 1000 / 60
KEYS = {"KeyZ": 1, "KeyX": 2, "ArrowDown": 8, "ArrowLeft": 16, "ArrowRight": 32, "ArrowUp": 64}
# It notes the time just after each frame is first drawn, and that of each key's press.
_WATCH = """() => {
  const stage = document.getElementById("stage"), seen = (window.seen = { frames: [], keys: [] });
  new MutationObserver(() => {
    const { round, frame, keys } = stage.dataset, last = seen.frames.at(-1);
    if (last?.[1] != round || last?.[2] != frame)
      seen.frames.push([performance.now(), +round, +frame, +keys]);
  }).observe(stage, { attributes: true });
  addEventListener("keydown", ({ timeStamp, code }) => {
    if (stage.dataset.phase === "playing") seen.keys.push([timeStamp, code, +stage.dataset.round]);
  });
}"""


def measure() -> Iterator[Figure]:
    """One game of three rounds, at 1280 by 720. It needs playwright and chromium."""
    if not (find_spec("playwright") and (chromium := shutil.which("chromium"))):
        raise InputError("It needs the `test` extra, and chromium on PATH.")
    with TemporaryDirectory() as folder:
        flags = f"--game fightingice --bot champion --character {bench_character()} --no-browser"
        command = [*COMMAND, "play", *flags.split(), "--out", folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                if not (address := re.search(r"http\S+", next(server.stdout or iter(()), ""))):
                    raise EngineError("sparring play did not start.")
                seen = _fight(chromium, address[0])
            finally:
                server.terminate()
        time_command("replay", "verify", folder)
        with read_store(Path(folder)) as store:
            (result,) = store.results()
    if result.ending != "normal":
        raise EngineError(f"{result.culprit} failed in a benchmark:\n{result.detail}")

    times, rounds, frames, keys = np.array(seen["frames"]).T
    # A frame is on time if it follows the one before it, at the screen's very next refresh.
    follows = (np.diff(rounds) == 0) & (np.diff(frames) == 1)
    on_time = (follows & (np.diff(times) < 1.5 * FRAME_MS))[frames[:-1] > 0]
    timed = sum(each.steps - 2 for each in result.rounds)  # frames 0 and 1 wait for the start
    delays = []
    for pressed, code, number in seen["keys"]:
        later = (times > pressed) & (rounds == number)
        shows = later & (keys.astype(int) & KEYS.get(code, 0) > 0)
        if shows.any() or later.sum() > 3:  # otherwise the round ended first
            delays.append(min(times[shows], default=np.inf) - pressed)
    yield Figure(f"frames drawn on time, of {timed:,}", "%", 100 * float(on_time.sum()) / timed)
    gaps = np.diff(times)[(np.diff(rounds) == 0) & (frames[:-1] > 0)]
    yield Figure("pace of the fight", "frames/s", 1000 * timed / float(gaps.sum()))
    for name, part in ("median", np.median(delays)), ("worst", max(delays)):
        name = f"from a key's press to its frame drawn, {name} of {len(delays)}"
        yield Figure(name, "frames", float(part) / FRAME_MS)
    missed = result.p1_missed + result.p2_missed
    yield Figure("frames that the champion missed", "%", 100 * missed / result.steps)


def _fight(chromium: str, address: str) -> dict[str, Any]:
    """Press random keys until the game is over, and return what the page saw."""
    from playwright.sync_api import sync_playwright

    rng, key = random.Random(0), ""
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"]).new_page()
        page.goto(address)
        page.wait_for_selector("[data-phase=paused]")
        page.evaluate(_WATCH)
        page.keyboard.press("Enter")
        while (phase := page.evaluate("stage.dataset.phase")) != "over":
            if phase in {"paused", "offline"} and key:
                raise EngineError("The fight came to a stop.")
            key = rng.choice([each for each in KEYS if each != key])
            page.keyboard.press(key, delay=rng.uniform(30, 200))
            page.wait_for_timeout(rng.uniform(50, 200))
        return dict(page.evaluate("seen"))
