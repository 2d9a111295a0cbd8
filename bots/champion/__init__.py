"""The strongest built-in fighter: policy and value networks from self-play, improved by search."""

from typing import TYPE_CHECKING, Any

from sparring.core import BotEntry, hookimpl

if TYPE_CHECKING:
    from sparring.bots.champion.advisor import Advisor
    from sparring.bots.champion.guided import Advice, GuidedChampion

__all__ = ["Advice", "Advisor", "GuidedChampion"]


def __getattr__(name: str) -> Any:
    """Import a public name when it is first used, so that listing the bots does not load numba."""
    if name not in __all__:
        raise AttributeError(name)
    from sparring.bots.champion import advisor, guided

    return getattr(advisor if name == "Advisor" else guided, name)


@hookimpl
def sparring_bots() -> list[BotEntry]:
    """Register the bot `champion`."""
    return [BotEntry("champion", f"{__name__}.bot:Champion", "fightingice", repeats=True)]
