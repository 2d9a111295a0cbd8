"""Why a fighter wins and loses, worked out from the keys of its games."""

from collections.abc import Iterable

from sparring.core import Analysis, Appearance
from sparring.fightingice.replays.recording import Recording
from sparring.plugins.fightingice.analysis.exchanges import Exchanges
from sparring.plugins.fightingice.analysis.findings import find_weaknesses
from sparring.plugins.fightingice.analysis.scanning import scan_games
from sparring.plugins.fightingice.analysis.tables import tabulate


def analyse_fights(games: Iterable[tuple[Appearance, Recording]]) -> Analysis:
    """The findings and tables of one bot's games."""
    scan = scan_games(games)
    if scan is None:
        return Analysis()
    exchanges = Exchanges(scan)
    return Analysis("HP a round", find_weaknesses(exchanges), tabulate(exchanges))
