"""Blind bots and environments that listen, on one core, with music."""

from collections.abc import Iterator
from typing import Any

from sparring.fightingice import Action, BlindBot, BlindView
from sparring.fightingice.sound.sets import official_or_own
from sparring.tools.benchmarks import Figure
from sparring.tools.benchmarks._fighters import bench_character
from sparring.tools.benchmarks._tournament import time_tournament
from sparring.tools.benchmarks.envs import vector_frames_per_second

_LOUD = 0.05


class Listener(BlindBot):
    """A plain Python bot that reads the raw audio on every frame."""

    def act(self, view: BlindView) -> Action:
        """Attack if the last sample is loud, and otherwise walk up."""
        if abs(view.raw[1, 799]) > _LOUD:
            return Action.STAND_B if self.rng.random() < 0.3 else Action.CROUCH_A
        return Action.FORWARD_WALK


def measure() -> Iterator[Figure]:
    """With the official sounds if they are installed. Matches include start-up and storage."""
    from sparring.plugins.envs import FightVectorEnv  # an extra

    game: dict[str, Any] = {"character": bench_character(), "sounds": official_or_own(), "music": 0}
    flags = [word for name, value in game.items() for word in (f"--{name}", value)]
    flags += "--bots", *[f"{__file__}:Listener"] * 2, "--workers", 1
    time_tournament(*flags, "--games", 1)  # fills the cache
    seconds, frames = time_tournament(*flags, "--games", 400)
    yield Figure("match, blind Python bots", "frames/s", frames / seconds)
    for form in "raw", "fft", "mel":
        env = FightVectorEnv(64, observation=form, **game)
        yield Figure(f"vector env, {form} audio", "frames/s", vector_frames_per_second(env))
