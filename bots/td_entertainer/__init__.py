"""The entertainer of Yaguchi and Iima (CoG 2020), for any small turn-based game."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """Register the bot `td-entertainer` for every turn-based game."""
    bot = f"{__name__}.bot:TdEntertainer"
    return [BotEntry("td-entertainer", bot, needs="sparring.core.turns:TurnGame", repeats=True)]
