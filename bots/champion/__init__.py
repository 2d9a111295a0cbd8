"""The strongest built-in fighter: policy and value networks from self-play, improved by search."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sparring.core import BotEntry, hookimpl

if TYPE_CHECKING:
    from sparring.bots.champion.advisor import Advice, Advisor

__all__ = ["Advice", "Advisor"]


def __getattr__(name: str) -> Any:
    """Import the advisor when it is first used, so that listing the bots does not load numba."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.advisor"), name)


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """Register the bot `champion`."""
    return [BotEntry("champion", f"{__name__}.bot:Champion", "fightingice")]
