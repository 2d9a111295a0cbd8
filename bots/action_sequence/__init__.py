"""Genetic action sequences mounted on tree search (Kim et al., GECCO 2019)."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """Register the bot `action-sequence`."""
    return [
        BotEntry("action-sequence", f"{__name__}.bot:ActionSequence", "fightingice", repeats=True)
    ]
