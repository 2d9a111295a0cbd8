"""A language model that was fine-tuned to fight, and that picks every action itself."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """Register the bot `tuned-llm`."""
    return [BotEntry("tuned-llm", f"{__name__}.bot:TunedLlm", "fightingice")]
