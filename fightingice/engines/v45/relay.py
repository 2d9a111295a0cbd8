"""The seat of a py4j AI in the stock program."""
# ruff: noqa: N802  (Java names the methods)

from collections.abc import Callable
from typing import Any

from sparring.core import Seat
from sparring.fightingice.engines.bot_driver import DriverFactory, reporting
from sparring.fightingice.engines.py4j_seats import answer_empty
from sparring.fightingice.engines.v45.player import Py4jPlayer


class Py4jRelay(Py4jPlayer):
    """Leaves the engine's objects where the AI's process finds them, and asks it on every frame."""

    def __init__(
        self, gateway: Any, start_bot: DriverFactory, fail: Callable[[Exception], None], seat: Seat
    ) -> None:
        super().__init__(gateway, start_bot, fail)
        self._seat, self._control, shared = seat, False, gateway.jvm.SharedObjects
        self._set_game, self._set_frame = shared.setGame, shared.setFrame
        self._set_screen = shared.setScreen

    def initialize(self, game_data: Any, first: bool) -> int:
        """Start the AI."""
        with reporting(self._fail):
            self._set_game(game_data)
        return super().initialize(game_data, first)

    def getInformation(self, frame: Any, control: bool) -> None:
        """Pass the frame on."""
        super().getInformation(frame, control)
        self._control = control
        with reporting(self._fail):
            if self._frame:
                self._set_frame(self._seat.index, frame)

    def getScreenData(self, screen: Any) -> None:
        """Pass the screen on."""
        with reporting(self._fail):
            if self._reader:
                self._set_screen(self._seat.index, screen)

    def processing(self) -> None:
        """Ask the AI, on an empty frame too."""
        if self._frame or not (self._driver and self._reader):
            super().processing()
            return
        with reporting(self._fail):
            self._key = answer_empty(self._seat, self._control)
