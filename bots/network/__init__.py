"""A trained network as a fighter that needs no learning library."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """Register the bot `network`."""
    return [BotEntry("network", f"{__name__}.bot:NetworkBot", "fightingice", repeats=True)]
