"""The simplest bot, for any game."""

from typing import Any

from sparring.core import Bot


class UniformBot(Bot):
    """Picks any legal action."""

    def act(self, view: Any) -> Any:
        """Return a legal action, chosen uniformly at random."""
        return self.rng.choice(view.legal_actions)
