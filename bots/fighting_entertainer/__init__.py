"""A sparring partner for FightingICE."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """Register the bot `entertainer` for FightingICE."""
    return [
        BotEntry("entertainer", f"{__name__}.bot:FightingEntertainer", "fightingice", repeats=True)
    ]
