"""Monte Carlo tree search for FightingICE."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """The competition's baseline up to 2021, and stand-ins for the two of 2026."""
    return [
        BotEntry("mcts", f"{__name__}.bot:Mcts", "fightingice", repeats=True),
        BotEntry("mcts-23i", f"{__name__}.weakened:Mcts23i", "fightingice", repeats=True),
        BotEntry("mcts-zoning", f"{__name__}.zoning:MctsZoning", "fightingice", repeats=True),
    ]
