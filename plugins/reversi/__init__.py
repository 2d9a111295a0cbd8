"""Reversi as a game plugin."""

from sparring.core import GameEntry, GameOption, hookimpl

GAME = "reversi"


@hookimpl
def sparring_games() -> list[GameEntry]:
    """Offer the game."""
    return [GameEntry(GAME, "sparring.plugins.reversi.game:Reversi")]


@hookimpl
def sparring_game_options() -> list[GameOption]:
    """Offer the game's flags."""
    return [GameOption(GAME, "size", "squares along a side (default: 8)", "4|6|8")]
