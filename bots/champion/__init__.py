"""Our strongest fighter: a policy and a value learnt by self-play, sharpened by search."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """The champion."""
    return [BotEntry("champion", f"{__name__}.bot:Champion", "fightingice")]
