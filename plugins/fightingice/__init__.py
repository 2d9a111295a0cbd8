"""FightingICE as a game plugin."""

from pathlib import Path

from sparring.core import GameEntry, GameOption, Player, hookimpl

GAME = "fightingice"
JAVA = "java:"


@hookimpl
def sparring_games() -> list[GameEntry]:
    """Offer the game."""
    return [GameEntry(GAME, "sparring.plugins.fightingice.game:Fighting")]


@hookimpl
def sparring_game_options() -> list[GameOption]:
    """Offer the game's flags."""
    return [
        GameOption(
            GAME, "engine", "native (the default), or an official version, as in 7.1", "NAME"
        ),
        GameOption(GAME, "character", "one for all, or one for each bot", "NAME", per_bot=True),
        GameOption(GAME, "data", "a folder that holds a folder for each character", "DIR"),
        GameOption(GAME, "rules", "the rule set (default: the engine's; native: 4.5)", "4.5|7.1"),
        GameOption(GAME, "hp", "HP at the start, or 0 for time mode (default: 400)", "N"),
        GameOption(GAME, "rounds", "rounds in a game (default: 3)", "N"),
        GameOption(GAME, "position", "start each round from a position file", "FILE.toml"),
        GameOption(GAME, "sounds", "a folder of .wav files, official, or own (the default)", "DIR"),
        GameOption(GAME, "music", "play generated music in place of the sound set's", "SEED"),
        GameOption(GAME, "realtime", "60 frames a second: the game waits for no bot"),
        GameOption(GAME, "window", "show the engine's window (--engine 4.5 --realtime)"),
    ]


@hookimpl
def sparring_resolve_bot(name: str, game: str) -> Player | None:
    """`java:NAME` or `java:path/to/NAME.jar`: an entry that a Java engine hosts."""
    if game != GAME or not name.startswith(JAVA) or name == JAVA:
        return None
    entry = name.removeprefix(JAVA)
    return Player(hosted=entry, files=tuple(filter(Path.is_file, [Path(entry).expanduser()])))
