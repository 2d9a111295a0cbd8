"""The baseline as a bot."""

from sparring.bots.common.tree_search import Exploration, Iterations, decide, new_search
from sparring.fightingice import CompiledBot


class Mcts(CompiledBot):
    """The competition's baseline, MctsAi: 110 iterations, or all that real time allows."""

    decide = staticmethod(decide)

    def __init__(
        self,
        iterations: Iterations | None = None,
        exploration: Exploration = 3.0,
        faithful: bool = True,
    ) -> None:
        """With `faithful=false` it lacks two flaws of the original, and is much stronger."""
        self.memory = new_search(iterations, exploration, faithful, self.rng)
