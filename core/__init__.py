"""The contracts between bots, games and the runner. Importing this is quick: it loads no numba."""

from sparring.core.contracts.analysis import Analysis, Appearance, Bookmark, Breakdown, Weakness
from sparring.core.contracts.bot import Bot, GameInfo, Outcome, Round, Share
from sparring.core.contracts.drawing import Drawing, DrawingEntry, Film
from sparring.core.contracts.game import Game, GameEntry, GameOption, Verdict
from sparring.core.contracts.hookspecs import hookimpl
from sparring.core.contracts.league import League, LeagueEntry, Merit
from sparring.core.contracts.notes import Timestamp
from sparring.core.contracts.player import BotEntry, Player
from sparring.core.contracts.seat import Fault, Seat
from sparring.core.errors import EngineError, InputError, SetupError, require, unknown
from sparring.core.files import checked_file, read_once, replacing

__all__ = [
    "Analysis",
    "Appearance",
    "Bookmark",
    "Bot",
    "BotEntry",
    "Breakdown",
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
    "Share",
    "Timestamp",
    "Verdict",
    "Weakness",
    "checked_file",
    "hookimpl",
    "read_once",
    "replacing",
    "require",
    "unknown",
]
