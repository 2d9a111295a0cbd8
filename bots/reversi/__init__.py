"""The simple Reversi players of Yaguchi and Iima (CoG 2020)."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """Register the paper's opponents, and `pr`, its method that does not learn."""
    return [
        BotEntry("greedy", f"{__name__}.novice:Greedy", "reversi", repeats=True),
        BotEntry("novice", f"{__name__}.novice:Novice", "reversi", repeats=True),
        BotEntry("pr", f"{__name__}.predictor:Predictor", "reversi", repeats=True),
    ]
