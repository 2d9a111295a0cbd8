"""The calls that bots make from Python, on a small input and on a large one."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from sparring.core.event import plan_event
from sparring.core.registry import installed
from sparring.core.turns import TurnGame
from sparring.fightingice import Action, Terms, find_tables
from sparring.fightingice.bot_api.round_loop import first_view
from sparring.tools.benchmarks import Figure, rate


def measure() -> Iterator[Figure]:
    """Each figure includes the Python call that times it."""
    tables = find_tables("BASALT")
    terms = Terms((tables, tables), "7.1")
    view = first_view(terms.rules())
    now = view.present()
    calls: dict[str, Callable[[], Any]] = {
        "view.me.hp": lambda: view.me.hp,
        "view.legal_actions": lambda: view.legal_actions,
        "view.present()": view.present,
        "simulation.copy()": now.copy,
        "simulation.copy().step(action)": lambda: now.copy().step(Action.STAND_B),
        "simulation.rollout(action)": partial(now.rollout, Action.STAND_B),
        "simulation.rollout(action, samples=1000)": partial(now.rollout, Action.DASH, samples=1000),
        "simulation.rollout(frames=3000)": partial(now.rollout, frames=3000),
        "find_tables(name)": partial(find_tables, "BASALT"),
        "terms.rules()": terms.rules,
        "plan_event, 2 bots": partial(plan_event, "fightingice", ["rules"] * 2),
        "plan_event, 200 bots": partial(plan_event, "fightingice", ["rules"] * 200),
    }
    for size in (4, 8):
        game = installed().game("reversi", {"size": size})
        assert isinstance(game, TurnGame)
        first = game.rules.first
        calls[f"position.after(action), size {size}"] = partial(first.after, first.legal_actions[0])
    for name, call in calls.items():
        yield Figure(name, "us", 1e6 / rate(partial(_repeat, call), seconds=0.3))


def _repeat(call: Callable[[], Any], times: int = 10) -> int:
    for _ in range(times):
        call()
    return times
