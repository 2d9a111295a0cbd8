"""The baseline as a bot."""

from typing import Annotated

from msgspec import Meta

from sparring.bots.mcts.search import Search, search_action
from sparring.core.rng import Rng
from sparring.fightingice import CompiledBot

DEFAULT_ITERATIONS = 110
MAX_ITERATIONS = 10_000_000

Iterations = Annotated[int, Meta(ge=1, le=MAX_ITERATIONS)]


class Mcts(CompiledBot):
    """The competition's baseline, MctsAi: 110 iterations, or all that real time allows."""

    decide = staticmethod(search_action)

    def __init__(
        self, iterations: Iterations | None = None, exploration: Annotated[float, Meta(ge=0)] = 3.0
    ) -> None:
        self.memory = Search(
            iterations=iterations or DEFAULT_ITERATIONS,
            iterations_in_real_time=iterations or MAX_ITERATIONS,
            exploration=exploration,
            rng=Rng(self.rng.getrandbits(64)),
        )
