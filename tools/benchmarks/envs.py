"""The environments on one core, with features, masks, resets and a policy of random choices."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sparring.core.jit import compiled
from sparring.core.rng import Rng, random_below
from sparring.tools.benchmarks import Figure, _fighters, rate

STEPS = 200


def measure() -> Iterator[Figure]:
    """Against `random` and by decision, unless the name says otherwise."""
    from sparring.plugins import envs  # an extra

    character = _fighters.bench_character()

    def vector(name: str, count: int = 64, still: bool = False, **options: Any) -> Figure:
        env = envs.FightVectorEnv(count, character=character, **options)
        return Figure(f"vector env, {name}", "frames/s", vector_frames_per_second(env, still))

    for count in (16, 64, 256, 4096):
        yield vector(f"{count} fights", count)
    yield vector("against rules", opponent="rules")
    yield vector("against a Python bot", opponent=_fighters.PythonFighter)
    yield vector("both seats", opponent=None)
    yield vector("compiled reward", reward=_damage_dealt)
    yield vector("Python reward", reward=_damage_dealt.py_func)  # type: ignore[attr-defined]
    yield vector("compiled observation", observation=_distance_and_hp)
    yield vector("varied tables", vary=0.2)
    yield vector("by frame", by="frame")
    yield vector("standing still", still=True)
    for by in ("decision", "frame"):
        env = envs.FightEnv(by=by, character=character)
        yield Figure(f"single env, by {by}", "steps/s", _steps_per_second(env))
    yield Figure("single env, Reversi", "steps/s", _steps_per_second(envs.TurnEnv()))
    parallel = envs.FightParallelEnv(character=character)
    yield Figure("parallel env", "steps/s", _parallel_steps_per_second(parallel))


def vector_frames_per_second(env: Any, still: bool = False) -> float:
    """With random legal actions, or `still` with none."""
    env.reset(seed=0)
    rng, actions = Rng(1), np.zeros(env.num_envs, np.int64)
    rows_a_fight = env.num_envs // len(env.batch.reports)

    def work() -> int:
        masks, frames = env.action_masks(), np.zeros(env.num_envs, np.int64)
        for _ in range(STEPS):
            if not still:
                _pick_each(masks, rng, actions)
            info = env.step(actions)[-1]
            masks = info["action_mask"]
            frames += info["frames"]
        return int(frames.sum()) // rows_a_fight  # type: ignore[no-any-return]

    return rate(work)


def _steps_per_second(env: Any) -> float:
    rng = Rng(1)
    env.reset(seed=0)

    def work() -> int:
        steps, over, info = 0, False, env.reset()[1]
        while not over:
            _, _, over, _, info = env.step(_pick(info["action_mask"], rng))
            steps += 1
        return steps

    return rate(work)


def _parallel_steps_per_second(env: Any) -> float:
    rng = Rng(1)

    def work() -> int:
        steps, infos = 0, env.reset()[1]
        while env.agents:
            infos = env.step({name: _pick(infos[name]["action_mask"], rng) for name in infos})[-1]
            steps += 1
        return steps

    return rate(work)


@compiled
def _damage_dealt(rules: Any, before: Any, after: Any, seat: int, over: bool) -> Any:
    return (before.fighters[1 - seat].hp - after.fighters[1 - seat].hp) / rules.hp[1 - seat]


@compiled
def _distance_and_hp(rules: Any, view: Any) -> Any:
    return np.array((view.distance / 960, view.me.hp / 400, view.opponent.hp / 400))


@compiled
def _pick(mask: Any, rng: Rng) -> int:
    """A legal action, each as likely. It stands in for a policy that costs next to nothing."""
    wanted = random_below(rng, mask.sum())
    action = seen = 0
    for legal in mask:
        seen += legal
        action += seen <= wanted
    return action


@compiled
def _pick_each(masks: Any, rng: Rng, actions: Any) -> None:
    for row in range(len(actions)):
        actions[row] = _pick(masks[row], rng)
