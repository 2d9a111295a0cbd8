"""The leagues of the Fighting Game AI Competition."""

from sparring.core import LeagueEntry, hookimpl
from sparring.plugins.fightingice import GAME


@hookimpl
def sparring_leagues() -> list[LeagueEntry]:
    """Standard, Speedrunning and Style, and Style's two halves for any character."""
    return [
        LeagueEntry("standard", f"{__name__}.classic:Standard", GAME),
        LeagueEntry("speedrunning", f"{__name__}.classic:Speedrunning", GAME),
        LeagueEntry("style", f"{__name__}.style:StyleLeague", GAME),
        LeagueEntry("rushdown", f"{__name__}.style:Rushdown", GAME),
        LeagueEntry("zoning", f"{__name__}.style:Zoning", GAME),
    ]
