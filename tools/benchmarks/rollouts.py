"""Clone a close-range state, then play 60 frames of random actions."""

from collections.abc import Iterator
from random import Random

from sparring.fightingice import Action
from sparring.tools.benchmarks import Figure, rate
from sparring.tools.benchmarks._fighters import close_range

FRAMES = 60


def measure() -> Iterator[Figure]:
    """In bulk, and through the smallest calls that Python code makes."""
    start, rng = close_range(), Random(0)

    def rollouts(samples: int) -> int:
        start.rollout("random", "random", FRAMES, samples, rng)
        return samples * FRAMES  # at full HP no round ends this soon

    def steps() -> int:
        simulation = start.copy()
        for _ in range(FRAMES):
            simulation.step(Action.STAND_B, Action.CROUCH_A)
        return FRAMES

    yield Figure("rollouts", "frames/s", rate(lambda: rollouts(10_000)))
    yield Figure("rollouts, one a call", "frames/s", rate(lambda: rollouts(1)))
    yield Figure("steps, one a call", "frames/s", rate(steps))
