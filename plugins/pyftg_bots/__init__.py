"""Bots written for pyftg, the official client of engines 6 and 7: `pyftg:file.py:Class`."""

from sparring.core import Player, hookimpl
from sparring.plugins.ai_classes import Style
from sparring.plugins.official_ais import file_named, player_of


@hookimpl
def sparring_resolve_bot(name: str, game: str) -> Player | None:
    """The adapter, with the user's class as its options."""
    if not (file := file_named(name, game, Style.PYFTG)):
        return None
    from sparring.fightingice.versions import require_pyftg  # it loads numba

    require_pyftg()
    from sparring.plugins.pyftg_bots.bot import ListeningPyftgBot, PyftgBot
    from sparring.plugins.pyftg_bots.loading import load_ai, reads_sound

    kind = load_ai(*file)
    return player_of(ListeningPyftgBot if reads_sound(kind, file[0]) else PyftgBot, kind, *file)
