"""Simple bots to measure others against."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """The generic random bot, and the two simple fighters."""
    return [
        BotEntry("random", f"{__name__}.random_bot:UniformBot", repeats=True),
        BotEntry("random", f"{__name__}.random_fighter:RandomFighter", "fightingice", repeats=True),
        BotEntry("rules", f"{__name__}.rule_fighter:RuleFighter", "fightingice", repeats=True),
    ]
