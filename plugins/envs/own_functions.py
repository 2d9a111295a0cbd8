"""A user's own observation and reward for fights.

Each is a pass over the batch after its step, so an environment without them pays nothing. The pass
is compiled if the user's function is.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparring.core import InputError
from sparring.core.intrinsics import record_at
from sparring.core.jit import compiled, entry_point_for
from sparring.fightingice import Fight, RoundLoop, Rules, View
from sparring.fightingice.bot_api.view import snapshot
from sparring.fightingice.rules.state import copy_fight
from sparring.plugins.envs.checks import checked_reward

ObservationFunction = Callable[[Rules, View], ArrayLike]
RewardFunction = Callable[[Rules, Fight, Fight, int, bool], float]
Array = NDArray[Any]
Loops = dict[int, RoundLoop]

_OTHER_SHAPE = "The observation function must always return an array of one shape."


def shape_of(observation: ObservationFunction, view: View) -> Sequence[int]:
    """The shape of what a function gives for a view."""
    found = observation(view.rules, view)
    is_array = isinstance(found, np.ndarray) or not _is_compiled(observation)
    if not (
        is_array and np.ndim(found) and np.size(found) and np.asarray(found).dtype.kind in "biuf"
    ):
        raise InputError(
            f"The observation function must return an array of numbers, not {found!r}."
        )
    return np.shape(found)


def observing_pass(
    observation: ObservationFunction, loops: Loops, episodes: Array, reports: Array, out: Array
) -> Callable[[int, int], None]:
    """What writes the rows of `out`, one for each learner, for a range of the fights."""
    if _is_compiled(observation):
        arguments = episodes, reports, out.reshape(*reports.shape, -1)
        return partial(entry_point_for(_observing(observation), *arguments, 0, 0), *arguments)

    def observe(first: int, last: int) -> None:
        rows = iter(out[first * reports.shape[1] :])
        for index, seats in enumerate(reports["seat"][first:last].tolist(), first):
            loop = loops[index]
            for seat in seats:
                found = observation(loop.rules, snapshot(loop.state.views[seat], loop.rules))
                if np.shape(found) != out.shape[1:]:
                    raise InputError(_OTHER_SHAPE)
                next(rows)[...] = found

    return observe


def rewarding_pass(
    reward: RewardFunction, loops: Loops, episodes: Array, reports: Array, before: Array
) -> Callable[[], None]:
    """What adds to the rewards of the fights that have moved on from `before`, and updates that."""
    if _is_compiled(reward):
        arguments = episodes, reports, before
        return partial(entry_point_for(_rewarding(reward), *arguments), *arguments)
    rewards = reports["reward"]
    earlier = (Fight * len(before)).from_buffer(before)  # type: ignore[arg-type]

    def pay() -> None:
        for index, seats in enumerate(reports["seat"].tolist()):
            rules, state = loops[index].rules, loops[index].state
            if state.fight.frame != earlier[index].frame:
                fights = earlier[index].copy(), state.fight.copy()
                earlier[index] = state.fight
                for learner, seat in enumerate(seats):
                    rewards[index, learner] += checked_reward(
                        reward(rules, *fights, seat, state.over)
                    )

    return pay


def _is_compiled(function: object) -> bool:
    return hasattr(function, "py_func")


@cache
def _observing(observation: Any) -> Any:
    @compiled
    def observe(episodes: Any, reports: Any, out: Any, first: int, last: int) -> None:
        for index in range(first, last):
            state = episodes[index].state
            for learner in range(reports.shape[1]):
                view = state.views[reports[index, learner].seat]
                found = observation(record_at(Rules, state.rules), view)
                if found.size != out.shape[2]:
                    raise InputError(_OTHER_SHAPE)
                for place, value in enumerate(found.flat):
                    out[index, learner, place] = value

    return observe


@cache
def _rewarding(reward: Any) -> Any:
    @compiled
    def pay(episodes: Any, reports: Any, before: Any) -> None:
        for index in range(len(episodes)):
            state = episodes[index].state
            if state.fight.frame != before[index].frame:
                rules = record_at(Rules, state.rules)
                for learner in range(reports.shape[1]):
                    out = reports[index, learner]
                    out.reward += reward(rules, before[index], state.fight, out.seat, state.over)
                    if not math.isfinite(out.reward):
                        raise InputError("The reward function must return a finite number.")
                copy_fight(before[index], state.fight)

    return pay
