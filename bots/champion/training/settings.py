"""The settings of a training run. Importing this module does not load numba."""

import msgspec

from sparring.bots.common.ranges import check_ranges

LEAGUE, START = "league", "start"
STYLES = "standard", "speedrunning", "rushdown", "zoning"
_RANGES = {"updates": (1, 10_000_000), "batch": (1024, 1 << 20), "seed": (0, 1 << 62)}


class TrainingSettings(msgspec.Struct, frozen=True):
    """The settings of a run. Each is a flag of `sparring train champion`."""

    updates: int = 3000
    batch: int = 65_536
    """The number of samples in each update."""
    seed: int = 0
    against: tuple[str, ...] = (LEAGUE,)
    """Opponents, met equally often: any bots, LEAGUE for self-play, or START for frozen weights."""
    style: tuple[str, ...] = ()
    """The styles to learn, in equal shares. With none, it learns mostly the standard one."""

    def __post_init__(self) -> None:
        check_ranges(self, _RANGES)
