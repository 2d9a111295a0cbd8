"""A language model as a fighter, as the competition's 2026 rules have it."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """Register the bot `llm`."""
    return [BotEntry("llm", f"{__name__}.bot:Llm", "fightingice")]
