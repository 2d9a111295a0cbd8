"""How fights are drawn in reports."""

from sparring.core import DrawingEntry, hookimpl
from sparring.plugins.fightingice import GAME


@hookimpl
def sparring_drawings() -> list[DrawingEntry]:
    """The stage, the fighters and their boxes."""
    return [DrawingEntry(GAME, f"{__name__}.film:FightDrawing")]
