"""The learner's parameters. The defaults are the paper's."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Share = Annotated[float, Meta(ge=0, le=1)]


class TdSettings(Struct, frozen=True):
    """The settings of one training run."""

    games: Annotated[int, Meta(ge=1, le=10**10)] = 40_000
    alpha: Annotated[float, Meta(gt=0, le=1)] = 0.3
    gamma: Share = 0.999
    epsilon: Share = 0.2
    reward: Literal["proposed", "R1", "R2"] = "proposed"
    threshold: Annotated[int, Meta(ge=0, le=10**9)] = 4
    """The largest difference in scores that R2 rewards."""
    opponent: Literal["random", "O1", "O2"] = "random"
    """O1 is the learner itself, and O2 makes its own score as high as it can with each move."""
