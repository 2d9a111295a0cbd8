"""Clone a close-range state, then play 60 frames of random actions."""

from collections.abc import Iterator
from random import Random

from sparring.fightingice import Action
from sparring.tools.benchmarks import Figure, rate
from sparring.tools.benchmarks._fighters import ROLLOUT_FRAMES, close_range
from sparring.tools.benchmarks._java import if_it_runs, simulator_rate


def measure() -> Iterator[Figure]:
    """In bulk, and through the smallest calls that Python code makes. The peer is 4.5's."""
    start, rng = close_range(), Random(0)

    def rollouts(samples: int) -> int:
        start.rollout("random", "random", ROLLOUT_FRAMES, samples, rng)
        return samples * ROLLOUT_FRAMES  # at full HP no round ends this soon

    def steps() -> int:
        simulation = start.copy()
        for _ in range(ROLLOUT_FRAMES):
            simulation.step(Action.STAND_B, Action.CROUCH_A)
        return ROLLOUT_FRAMES

    peer = if_it_runs(simulator_rate)
    yield Figure("rollouts", "frames/s", rate(lambda: rollouts(10_000)), peer)
    yield Figure("rollouts, one a call", "frames/s", rate(lambda: rollouts(1)), peer)
    yield Figure("steps, one a call", "frames/s", rate(steps))
