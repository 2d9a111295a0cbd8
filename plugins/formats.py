"""The tournament formats that suit every game."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sparring.core import Game, League, LeagueEntry, Merit, hookimpl

if TYPE_CHECKING:
    from sparring.core.store import Store
    from sparring.core.tournaments.standings import Standing


class RoundRobin(League):
    """Ranked by the share of games won, then by score."""

    def merits(
        self, store: "Store", game: Game, standings: "Sequence[Standing]"
    ) -> dict[str, Merit]:
        """Each bot's share of wins, in which a draw counts half, and then its lead in score."""
        return {line.label: Merit((line.share, line.score - line.conceded)) for line in standings}


class Gauntlet(RoundRobin):
    """Ranked by the share of games won against the opponents, then by score."""

    has_opponents = True


@hookimpl
def sparring_leagues() -> list[LeagueEntry]:
    """Round robin and gauntlet."""
    return [LeagueEntry("round-robin", RoundRobin), LeagueEntry("gauntlet", Gauntlet)]
