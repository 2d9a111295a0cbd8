"""A champion that only hears: it works out the fight from its sound, and searches from there."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """Register the bot `blind`."""
    return [BotEntry("blind", f"{__name__}.bot:Blind", "fightingice")]
