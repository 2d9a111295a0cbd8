"""The hooks through which plugins, built-in ones too, extend sparring."""

from collections.abc import Iterable
from pathlib import Path

import pluggy

from sparring.core.contracts.drawing import DrawingEntry
from sparring.core.contracts.game import GameEntry, GameOption
from sparring.core.contracts.league import LeagueEntry
from sparring.core.contracts.player import BotEntry, Player

hookspec = pluggy.HookspecMarker("sparring")
hookimpl = pluggy.HookimplMarker("sparring")
"""The decorator that marks a plugin's function as a hook, such as `sparring_bots`."""


@hookspec
def sparring_games() -> Iterable[GameEntry]:
    """The games that this plugin adds."""
    raise NotImplementedError


@hookspec
def sparring_game_options() -> Iterable[GameOption]:
    """The command-line flags of this plugin's games."""
    raise NotImplementedError


@hookspec
def sparring_bots() -> Iterable[BotEntry]:
    """The bots that this plugin adds."""
    raise NotImplementedError


@hookspec
def sparring_resolve_bot(name: str, game: str) -> Player | None:
    """What a name in its own scheme, such as `java:MctsAi`, stands for; None for other names."""
    raise NotImplementedError


@hookspec
def sparring_prepare_bot(name: str, game: str) -> Path | None:
    """Fetch what a name needs, before any process resolves it and with no time limit.

    Return a folder of libraries if the bot's process must import those in place of ours.
    """
    raise NotImplementedError


@hookspec
def sparring_leagues() -> Iterable[LeagueEntry]:
    """The tournament formats that this plugin adds."""
    raise NotImplementedError


@hookspec
def sparring_drawings() -> Iterable[DrawingEntry]:
    """How this plugin's games are drawn in reports."""
    raise NotImplementedError
