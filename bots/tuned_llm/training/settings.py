"""The settings of a training run. Importing this module loads neither numba nor torch."""

import msgspec

from sparring.bots.common.ranges import check_ranges

POOL = (
    *["champion:guesses=0"] * 5,
    "champion:guesses=0,style=rushdown",
    "champion:guesses=0,style=zoning",
    "mcts:iterations=15,faithful=false",
    "mcts:iterations=23",
    "random",
)
"""The usual opponents. They search little, or they would cost more than the learning."""
_RANGES = {
    "steps": (0, 10**9),
    "minutes": (0, 10**6),
    "batch": (1, 1 << 16),
    "reuse": (1, 64),
    "rate": (1e-6, 1),
    "rounds": (1, 1 << 14),
    "seed": (0, 1 << 62),
}


class TrainingSettings(msgspec.Struct, frozen=True):
    """Each is a flag of `sparring train llm`."""

    steps: int = 1250
    minutes: float = 0.0
    batch: int = 1024
    reuse: int = 2
    rate: float = 0.03
    rounds: int = 200
    seed: int = 0
    teacher: str = "champion"
    against: tuple[str, ...] = POOL

    def __post_init__(self) -> None:
        check_ranges(self, _RANGES)
