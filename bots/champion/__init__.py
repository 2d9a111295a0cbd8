"""The strongest built-in fighter: policy and value networks from self-play, improved by search."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """Register the bot `champion`."""
    return [BotEntry("champion", f"{__name__}.bot:Champion", "fightingice")]
