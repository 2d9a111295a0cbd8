"""The simplest bot, for any game."""

from typing import Any

from sparring.core import Bot


class Coin(Bot):
    """Picks any legal action."""

    def act(self, view: Any) -> Any:
        """Each is as likely."""
        return self.rng.choice(view.legal_actions)
