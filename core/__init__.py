"""The contracts between bots, games and the runner. Importing this is quick: it loads no numba."""

from sparring.core.bot import Bot, GameInfo, Outcome, Round
from sparring.core.errors import EngineError, InputError
from sparring.core.game import Game, GameEntry, GameOption, Verdict
from sparring.core.hookspecs import hookimpl
from sparring.core.player import BotEntry, Player
from sparring.core.seat import Fault, Seat

__all__ = [
    "Bot",
    "BotEntry",
    "EngineError",
    "Fault",
    "Game",
    "GameEntry",
    "GameInfo",
    "GameOption",
    "InputError",
    "Outcome",
    "Player",
    "Round",
    "Seat",
    "Verdict",
    "hookimpl",
]
