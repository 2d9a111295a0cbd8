"""Monte Carlo tree search for any turn-based game."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """Register the bot `uct` for every turn-based game."""
    return [
        BotEntry("uct", f"{__name__}.bot:Uct", needs="sparring.core.turns:TurnGame", repeats=True)
    ]
