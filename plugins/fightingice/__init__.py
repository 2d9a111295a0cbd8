"""FightingICE as a game plugin."""

from sparring.core import GameEntry, GameOption, hookimpl

GAME = "fightingice"


@hookimpl
def sparring_games() -> list[GameEntry]:
    """The adapter."""
    return [GameEntry(GAME, "sparring.plugins.fightingice.game:Fighting")]


@hookimpl
def sparring_game_options() -> list[GameOption]:
    """Its flags."""
    return [
        GameOption(GAME, "engine", "who referees (default: native)", "NAME"),
        GameOption(GAME, "character", "one for all, or one for each bot", "NAME", per_bot=True),
        GameOption(GAME, "data", "a folder that holds a folder for each character", "DIR"),
        GameOption(GAME, "rules", "the rule set (default: the engine's; native: 4.5)", "4.5|7.1"),
        GameOption(GAME, "hp", "HP at the start, or 0 for time mode (default: 400)", "N"),
        GameOption(GAME, "rounds", "rounds in a game (default: 3)", "N"),
    ]
