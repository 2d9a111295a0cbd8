"""The baseline as a bot."""

from random import Random
from typing import Annotated

from msgspec import Meta

from sparring.bots.common.tree_search import Search, decide
from sparring.core.rng import Rng
from sparring.fightingice import CompiledBot

DEFAULT_ITERATIONS = 110
MAX_ITERATIONS = 10_000_000

Iterations = Annotated[int, Meta(ge=1, le=MAX_ITERATIONS)]
Exploration = Annotated[float, Meta(ge=0)]


def new_search(iterations: int | None, exploration: float, faithful: bool, rng: Random) -> Search:
    """Without `iterations`: 110 in lockstep, and in real time as many as fit."""
    return Search(
        iterations=iterations or DEFAULT_ITERATIONS,
        iterations_in_real_time=iterations or MAX_ITERATIONS,
        exploration=exploration,
        faithful=faithful,
        rng=Rng(rng.getrandbits(64)),
    )


class Mcts(CompiledBot):
    """The competition's baseline, MctsAi: 110 iterations, or all that real time allows."""

    decide = staticmethod(decide)

    def __init__(
        self,
        iterations: Iterations | None = None,
        exploration: Exploration = 3.0,
        faithful: bool = True,
    ) -> None:
        """Without `faithful` it is rid of two flaws of the original, and much stronger."""
        self.memory = new_search(iterations, exploration, faithful, self.rng)
