"""A Reversi player that steers toward a close finish, on every board size."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """Register the bot `entertainer` for Reversi. Its weights come with it."""
    return [BotEntry("entertainer", f"{__name__}.bot:Entertainer", "reversi", repeats=True)]
