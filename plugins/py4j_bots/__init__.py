"""AIs written for the Python interface of engine 4.5: `py4j:file.py:Class`."""

from sparring.core import Player, hookimpl
from sparring.plugins.ai_classes import Style
from sparring.plugins.official_ais import file_named, player_of


@hookimpl
def sparring_resolve_bot(name: str, game: str) -> Player | None:
    """The adapter, with the user's class as its options."""
    if not (file := file_named(name, game, Style.PY4J)):
        return None
    from sparring.plugins.py4j_bots.bot import Py4jBot, load_ai  # it loads numba

    return player_of(Py4jBot, load_ai(*file), *file)
