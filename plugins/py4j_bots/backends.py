"""Where an AI's Java objects come from: our stand-ins, or the JVM of engine 4.5."""

import gc
import weakref
from typing import Any

from sparring.core import GameInfo
from sparring.fightingice import View
from sparring.fightingice.engines.py4j_seats import Py4jOffer
from sparring.plugins.official_ais import ai_names
from sparring.plugins.py4j_bots.command_center import JavaKey
from sparring.plugins.py4j_bots.frames import FrameData, frame_of
from sparring.plugins.py4j_bots.game_data import GameData, ScreenData
from sparring.plugins.py4j_bots.gateway import new_gateway
from sparring.plugins.py4j_bots.simulator import load_simulator


class StandIns:
    """Objects made from our views, on any engine."""

    def __init__(self, senseless: bool) -> None:
        load_simulator()  # now, while the bot is loading, and not on the clock
        self.gateway, self._screen = new_gateway(), ScreenData(black=senseless)

    def game(self, info: GameInfo, name: str) -> Any:
        """The GameData for an AI of this name."""
        game = GameData()
        game.rules = self._rules = info.rules
        game.ai_names = ai_names(name, info.seat)
        return game

    def frame(self, view: View) -> Any:
        """The FrameData of a view."""
        return frame_of(self._rules, view.fight, view.round) if view.frame >= 0 else FrameData()

    def screen(self) -> Any:
        """This frame's ScreenData."""
        return self._screen

    def bits_of(self, key: Any) -> int:
        """The keys in what `input` returned. To the engine, None is no keys."""
        if type(key) is JavaKey:
            return key.bits
        if key is not None:
            raise TypeError(f"input() must return a gateway.jvm.struct.Key, not {key!r}")
        return 0

    def close(self) -> None:
        """End the game."""


class RealObjects:
    """The engine's own objects, which it leaves in SharedObjects.java. It has the same methods."""

    def __init__(self, senseless: bool, offer: Py4jOffer) -> None:
        from py4j.java_gateway import GatewayParameters, JavaGateway  # an extra

        from sparring.fightingice.engines.v45.player import close_gateway

        where = GatewayParameters(port=offer.port, auth_token=offer.token)
        self.gateway = JavaGateway(gateway_parameters=where)
        self._hang_up = weakref.finalize(self, close_gateway, self.gateway)
        shared = self.gateway.jvm.SharedObjects
        self._game, self._frame, self._screen = shared.game, shared.frame, shared.screen
        self.bits_of, self._empty = shared.bitsOf, self.gateway.jvm.struct.FrameData()
        self._no_screen = None if offer.has_screen and not senseless else ScreenData(senseless)

    def game(self, info: GameInfo, name: str) -> Any:
        self._seat = info.seat
        return self._game()

    def frame(self, view: View) -> Any:
        return self._frame(self._seat) if view.frame >= 0 else self._empty

    def screen(self) -> Any:
        return self._no_screen or self._screen(self._seat)

    def close(self) -> None:
        gc.collect()  # the JVM plays on, and keeps each object until its proxy here is freed
        self._hang_up()
