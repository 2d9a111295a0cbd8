"""The settings of `train blind`. This module loads no compiled code, so `--help` is quick."""

from typing import Annotated

import msgspec
from msgspec import Meta


class BlindSettings(msgspec.Struct, frozen=True):
    """How to train. The defaults make the shipped weights."""

    updates: Annotated[int, Meta(ge=1)] = 600
    songs: Annotated[int, Meta(ge=1, le=1000)] = 24
    rounds: Annotated[int, Meta(ge=1)] = 24
    against: tuple[str, ...] = (
        *["champion:guesses=0"] * 3,
        "mcts:iterations=23",
        "mcts:iterations=30,faithful=false",
        "rules",
    )
    seed: Annotated[int, Meta(ge=0)] = 0
