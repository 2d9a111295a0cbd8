"""The simple Reversi players of Yaguchi and Iima (CoG 2020)."""

from sparring.core import BotEntry, hookimpl


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """The paper's opponents, and its rival that learns nothing."""
    return [
        BotEntry("greedy", f"{__name__}.novice:Greedy", "reversi"),
        BotEntry("novice", f"{__name__}.novice:Novice", "reversi"),
        BotEntry("pr", f"{__name__}.predictor:Predictor", "reversi"),
    ]
