"""Plays Reversi by asking an outside engine."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from threading import Timer
from typing import Any

from sparring.core import Bot, GameInfo, InputError
from sparring.core.registry.bot_files import existing
from sparring.plugins.gtp.engine import GtpEngine, GtpError, GtpRefusal, words_of
from sparring.plugins.reversi.rules import PASS, Board, name_of

ANSWER_SECONDS = 20
"""How long a program has to start and give its first answer, when it is checked."""
_COLOURS = "black", "white"
_ACTIONS = {name_of(action): action for action in range(PASS + 1)}


class GtpBot(Bot):
    """An engine that speaks GTP. Each game starts it afresh, so that none learns from another."""

    def __init__(self, command: str) -> None:
        self._engine = GtpEngine(command)
        self._engine.ask("protocol_version")

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """The program must answer, and take this size of board."""
        try:
            with closing(GtpEngine(options["command"])) as engine:
                timer = Timer(ANSWER_SECONDS, engine.kill)
                timer.start()
                try:
                    engine.ask(f"boardsize {game.size}")
                finally:
                    timer.cancel()
        except GtpRefusal as refusal:
            raise InputError(f"{refusal}. Give a --size that it plays.") from None
        except (GtpError, OSError) as error:
            raise InputError(f"{error} Does it need a flag to speak GTP?") from None

    @classmethod
    def files(cls, **options: Any) -> Iterable[Path]:
        """The program, and the files among its arguments."""
        return list(existing(map(Path, words_of(options["command"]))))

    def on_game_start(self, info: GameInfo) -> None:
        """Set up the engine's board."""
        self._board: Board = info.rules.first
        self._engine.ask(f"boardsize {self._board.size}")
        self._engine.ask("clear_board")

    def act(self, view: Board) -> int | str:
        """Tell the engine the opponent's move, and ask for its own."""
        before = self._board
        if view != before:
            self._tell(before, next(it for it in before.legal_actions if before.after(it) == view))
        if view.legal_actions == (PASS,):
            self._tell(view, action := PASS)
        else:
            answer = self._engine.ask(f"genmove {_COLOURS[view.seat]}")
            action = _ACTIONS.get(answer.lower(), -1)
            if action not in view.legal_actions:  # such as `resign`, which forfeits too
                return answer if action < 0 else action
        self._board = view.after(action)
        return action

    def _tell(self, board: Board, action: int) -> None:
        try:
            self._engine.ask(f"play {_COLOURS[board.seat]} {name_of(action)}")
        except GtpRefusal:
            # Some engines must be told of a pass. Others pass by themselves, and refuse to be told.
            if action != PASS:
                raise
