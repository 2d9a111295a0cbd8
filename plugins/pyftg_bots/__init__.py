"""Bots written for pyftg, the official client of engines 7.x: `pyftg:file.py:Class`."""

from sparring.core import Bot, InputError, Player, hookimpl
from sparring.core.registry.names import load_file, split_file

SCHEME = "pyftg:"


@hookimpl
def sparring_resolve_bot(name: str, game: str) -> Player | None:
    """The adapter, with the user's class as its options."""
    if not name.startswith(SCHEME):
        _catch_forgotten_scheme(name)
        return None
    if game != "fightingice":
        raise InputError(f"{name} does not play {game}: use --game fightingice.")
    file = split_file(name.removeprefix(SCHEME))
    if file is None:
        raise InputError(f"{name} names no Python file. Write it as in pyftg:KickAI.py:KickAI.")
    from sparring.fightingice.versions import require_pyftg  # it loads numba

    require_pyftg()
    from sparring.plugins.pyftg_bots.bot import PyftgBot
    from sparring.plugins.pyftg_bots.loading import load_ai, sources_of

    sources = sources_of(load_ai(*file), file[0])
    options = {"ai_file": file[0].resolve(), "ai_class": file[1]}
    return Player(PyftgBot, options, files=tuple(sources))


def _catch_forgotten_scheme(name: str) -> None:
    if (file := split_file(name)) and file[0].is_file():
        kind = getattr(load_file(file[0]), file[1], None)
        if isinstance(kind, type) and hasattr(kind, "processing") and not issubclass(kind, Bot):
            raise InputError(f"{name} is written for pyftg: name it {SCHEME}{name}.")
