"""A site of 10,000 fights: writing it, and opening it and its games in Chromium."""

import random
import shutil
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sparring.core import InputError
from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._tournament import time_command

GAMES = 10_000
TRIES = 20
EVENT = "--format gauntlet --bots random random random random --opponents rules"
# It resolves once the browser has painted the game's first picture.
_SHOWN = """number => new Promise(function check(resolve) {
  const done = document.getElementById("viewer")?.dataset.showing === `${number}`;
  requestAnimationFrame(() => (done ? setTimeout(resolve) : check(resolve)));
})"""


def measure() -> Iterator[Figure]:
    """It needs playwright and chromium, and takes several minutes."""
    if not (find_spec("playwright") and (chromium := shutil.which("chromium"))):
        raise InputError("It needs the `test` extra, and chromium on PATH.")
    with TemporaryDirectory() as folder:
        results, site = Path(folder, "results"), Path(folder, "site")
        time_command("tournament", *EVENT.split(), "--games", GAMES // 4, "--out", results)
        yield Figure("written", "s", time_command("replay", "site", results, "--out", site))
        yield Figure("size", "MB", sum(it.stat().st_size for it in site.rglob("*.*")) / 1e6)
        yield from _browse(chromium, (site / "index.html").as_uri())


def _browse(chromium: str, address: str) -> Iterator[Figure]:
    """Each try has a new tab with an empty cache, and games that are drawn by chance."""
    from playwright.sync_api import sync_playwright

    numbers = random.Random(0).sample(range(GAMES), 2 * TRIES)
    seconds: dict[str, list[float]] = {}
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        for first, second in zip(numbers[::2], numbers[1::2], strict=True):
            with browser.new_page() as page:
                for name, number in ("opened at a game", first), ("another game shown", second):
                    began = time.perf_counter()
                    page.goto(f"{address}#game={number}")
                    page.evaluate(_SHOWN, number)
                    seconds.setdefault(name, []).append(time.perf_counter() - began)
    for name, times in seconds.items():
        yield Figure(f"{name}, median of {TRIES}", "s", median(times))
        yield Figure(f"{name}, worst of {TRIES}", "s", max(times))
