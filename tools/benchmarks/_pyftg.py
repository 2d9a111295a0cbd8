"""A small pyftg bot, and the official way to run one: pyftg's client against engine 7.1."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from pyftg import CommandCenter
from pyftg.socket.aio.gateway import Gateway

from sparring.fightingice import Terms
from sparring.fightingice.engines.v7.engine import SocketEngine
from sparring.fightingice.rules.tables import ROUND_FRAMES

NAMES = ["First", "Second"]


class Kicker:
    """Walks up and kicks."""

    frames = 0

    def initialize(self, game_data: Any, player_number: bool) -> None:
        self._player, self._commands = player_number, CommandCenter()

    def get_information(self, frame_data: Any, is_control: bool) -> None:
        self.frames += 1
        if is_control and not frame_data.empty_flag:
            first, second = frame_data.character_data
            self._commands.set_frame_data(frame_data, self._player)
            self._commands.command_call("B" if abs(first.x - second.x) < 150 else "FORWARD_WALK")

    def input(self) -> Any:
        return self._commands.get_skill_key()

    def name(self) -> str:
        return "Kicker"

    def _ignore(self, *_: Any) -> bool:
        return False

    is_blind = processing = round_end = game_end = close = _ignore
    get_non_delay_frame_data = get_screen_data = get_audio_data = _ignore


def play_officially(terms: Terms, bots: Sequence[Any], frames: int = ROUND_FRAMES) -> float:
    """The seconds that a game in lockstep takes, once the engine is up."""

    async def run(port: int) -> None:
        gateway = Gateway(port=port)
        for name, bot in zip(NAMES, bots, strict=True):
            gateway.register_ai(name, bot)
        await gateway.run_game([tables.name for tables in terms.tables], list(NAMES), 1)

    engine = SocketEngine("7.1", realtime=False)
    with engine.session(terms, [None, None], NAMES, frames) as session:
        session.jvm.wait_for(lambda: "Waiting to launch" in session.jvm.log())
        began = time.perf_counter()
        asyncio.run(asyncio.wait_for(run(session.port), 300))
        return time.perf_counter() - began
