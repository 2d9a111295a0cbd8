"""What it costs to play fights in a watched worker, and store them, over a bare loop."""

import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from sparring.core.event import Event, plan_event
from sparring.core.match import Referee
from sparring.core.pool import play_games
from sparring.core.store import write_store
from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._fighters import PYTHON_FIGHTER

REPEATS = 3


def measure() -> Iterator[Figure]:
    """The same games both ways, in turn, without start-up."""
    for name, bots, games in (
        ("Python and compiled", [PYTHON_FIGHTER, "random"], 100),
        ("compiled", ["random", "rules"], 800),
    ):
        event = plan_event("fightingice", bots, games=games)
        ratio = median(_isolated(event) / _bare(event) for _ in range(REPEATS))
        yield Figure(f"isolation and storage, {name} bots", "% more time", 100 * (ratio - 1))


def _bare(event: Event) -> float:
    """Seconds a game."""
    referee = Referee(event)
    referee.play(0)
    began = time.perf_counter()
    for number in range(event.total):
        referee.play(number)
    return (time.perf_counter() - began) / event.total


def _isolated(event: Event) -> float:
    """Seconds a game, from the first results to the last."""
    games = play_games(event, workers=1)
    with TemporaryDirectory() as folder, write_store(Path(folder), event) as store, closing(games):
        early = len(next(games))
        began = ended = time.perf_counter()
        for results in games:
            store.add(results)
            ended = time.perf_counter()
    return (ended - began) / (event.total - early)
