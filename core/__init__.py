"""The contracts between bots, games and the runner. Importing this is quick: it loads no numba."""

from sparring.core.bot import Bot, GameInfo, Outcome, Round
from sparring.core.drawing import Drawing, DrawingEntry, Film
from sparring.core.errors import EngineError, InputError, SetupError
from sparring.core.game import Game, GameEntry, GameOption, Verdict
from sparring.core.hookspecs import hookimpl
from sparring.core.leagues import League, LeagueEntry, Merit
from sparring.core.player import BotEntry, Player
from sparring.core.seat import Fault, Seat

__all__ = [
    "Bot",
    "BotEntry",
    "Drawing",
    "DrawingEntry",
    "EngineError",
    "Fault",
    "Film",
    "Game",
    "GameEntry",
    "GameInfo",
    "GameOption",
    "InputError",
    "League",
    "LeagueEntry",
    "Merit",
    "Outcome",
    "Player",
    "Round",
    "Seat",
    "SetupError",
    "Verdict",
    "hookimpl",
]
