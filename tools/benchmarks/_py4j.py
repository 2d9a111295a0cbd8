"""A small py4j AI, and the official way to run one: py4j's client against the stock engine 4.5."""
# ruff: noqa: N802  (Java names the methods)

import logging
import time
from typing import Any

from sparring.core import InputError
from sparring.fightingice import Terms
from sparring.fightingice.engines.java import jvm as java
from sparring.fightingice.engines.java.stock import EngineSession
from sparring.fightingice.engines.v45.display import check_display
from sparring.fightingice.engines.v45.realtime import Py4jEngine
from sparring.fightingice.rules.tables import ROUND_FRAMES

SECONDS = 5
_NAMES = ["First", "Second"]
_WARM_UP_FRAMES = 60
_STALL_SECONDS = 1
_ATTEMPTS = 20


class Watcher:
    """Reads both fighters on every frame, walks up and kicks."""

    def __init__(self, gateway: Any) -> None:
        self._jvm, self.times = gateway.jvm, list[float]()

    def initialize(self, game_data: Any, first: bool) -> int:
        self._first, self._commands = first, self._jvm.aiinterface.CommandCenter()
        return 0

    def getInformation(self, frame: Any, control: bool) -> None:
        self._frame, self._control = frame, control
        self._commands.setFrameData(frame, self._first)

    def processing(self) -> None:
        frame = self._frame
        if frame.getEmptyFlag():
            return
        self.times.append(time.perf_counter())
        fighters = frame.getCharacter(self._first), frame.getCharacter(not self._first)
        mine, theirs = ((it.getHp(), it.getEnergy(), it.getX(), it.getY()) for it in fighters)
        kick = "CROUCH_B" if mine > theirs else "STAND_B"
        if frame.getDistanceX() > 120:
            self._commands.commandCall("FORWARD_WALK")
        elif self._control:
            self._commands.commandCall(kick)

    def input(self) -> Any:
        return self._commands.getSkillKey()

    def getScreenData(self, screen: Any) -> None:
        pass

    def roundEnd(self, first_hp: int, second_hp: int, frames: int) -> None:
        pass

    def close(self) -> None:
        pass

    class Java:
        implements = ["aiinterface.AIInterface"]


class _FastMode(Py4jEngine):
    def launch(self, session: EngineSession, flags: list[object], quiet: bool) -> java.Jvm:
        return super().launch(session, [*flags, "--fastmode"], quiet=True)


def official_rate(terms: Terms) -> float:
    """Frames a second of two Watchers in fast mode, less its start and the stalls that end it."""
    check_display()
    frames = seconds = 0.0
    logging.disable()  # py4j logs a traceback for each call that the engine's end cuts short
    try:
        for _ in range(_ATTEMPTS):
            if times := _play_until_it_stalls(terms)[_WARM_UP_FRAMES:]:
                frames, seconds = frames + len(times) - 1, seconds + times[-1] - times[0]
            if seconds >= SECONDS:
                return frames / seconds
    finally:
        logging.disable(logging.NOTSET)
    raise InputError(
        f"The stock fast mode stalled {_ATTEMPTS} times within {seconds:.1f} s of play."
    )


def _play_until_it_stalls(terms: Terms) -> list[float]:
    from sparring.fightingice.engines.v45.player import close_gateway, open_gateway  # an extra

    engine = _FastMode(window=False)
    with engine.session(terms, [None, None], _NAMES, ROUND_FRAMES) as session:
        engine.wait_until_ready(session)
        token = getattr(session.jvm, "token", None)
        gateway = open_gateway(session.port, java.SILENCE_SECONDS, token)
        session.stack.callback(close_gateway, gateway)
        for name in _NAMES:
            gateway.entry_point.registerAI(name, watcher := Watcher(gateway))
        game = gateway.entry_point.createGame(*(it.name for it in terms.tables), *_NAMES, 1)
        gateway.jvm.python.PyManager.python.runGame(game)
        session.jvm.wait_for(session.has_begun)
        for _ in range(2 * SECONDS // _STALL_SECONDS):
            seen = len(watcher.times)
            time.sleep(_STALL_SECONDS)
            if len(watcher.times) == seen > 0:
                break
        return watcher.times.copy()
