"""The bot class of an entry for engine 4.5."""
# ruff: noqa: N802  (Java names the methods)

import threading
import time
from contextlib import suppress
from typing import Any, ClassVar

from py4j.protocol import Py4JError

from sparring.core import Round
from sparring.fightingice.engines.entry import Entry, EntryRunner
from sparring.fightingice.engines.v45.player import Py4jPlayer

SCREENS_KEPT = 200
RESULT_SCREEN_SECONDS = 8


class Py4jEntry(Py4jPlayer):
    """An exported bot on engine 4.5. It takes only the gateway, as the official samples do."""

    entry: ClassVar[Entry]

    def __init__(self, gateway: Any) -> None:
        self.runner = EntryRunner(self.entry)
        super().__init__(gateway, self.runner.start_bot, self.runner.fail)
        self._collect, self._screens = gateway.jvm.System.gc, 0

    def initialize(self, game_data: Any, first: bool) -> int:
        """Start a game."""
        began = time.perf_counter()
        super().initialize(game_data, first)
        self.runner.ready(began)
        return 0

    def getScreenData(self, screen: Any) -> None:
        """Each screen holds 1.8 MB outside Java's heap, which is freed only by a collection.

        With default options Java sees no need for one until gigabytes have piled up.
        """
        self.runner.expect_call()
        if self._screens % SCREENS_KEPT == 0:
            self._collect()
        self._screens += 1

    def play(self, game: Any, games: int) -> None:
        """Call the entry point's `runGame`, and return when its games are over or it fails.

        That call may fail or never return, as the engine closes its gateway while it answers.
        """

        def run_game() -> None:
            with suppress(Py4JError):
                self._gateway.entry_point.runGame(game)

        call = threading.Thread(target=run_game, daemon=True)
        self.runner.expect_call()
        call.start()
        while call.is_alive() and self.runner.games_played < games:
            call.join(0.2)
        call.join(RESULT_SCREEN_SECONDS)

    def roundEnd(self, first_hp: int, second_hp: int, frames: int) -> None:
        """End a round."""
        super().roundEnd(first_hp, second_hp, frames)
        self.runner.end_round(Round((first_hp, second_hp), frames))

    def close(self) -> None:
        """End a game."""
        super().close()
        self.runner.end_game()
