"""Monte Carlo tree search for FightingICE."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """The competition's baseline."""
    return [BotEntry("mcts", f"{__name__}.bot:Mcts", "fightingice")]
