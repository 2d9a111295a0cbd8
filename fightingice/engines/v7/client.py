"""Plays seats on engines 7.x through their sockets.

pyftg's own gateway would run both bots at once in lockstep, so that a hang had no owner; it also
decodes sound that nobody hears, and misses the engine's refusal of a game.
"""

import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from sparring.core.intrinsics import clock_ns
from sparring.fightingice.bot_api.macros import KEYS
from sparring.fightingice.engines.bot_driver import DriverFactory, reporting
from sparring.fightingice.engines.java.jvm import LOOPBACK, SILENCE_SECONDS
from sparring.fightingice.engines.java.stock import EngineSession
from sparring.fightingice.engines.v7 import messages
from sparring.fightingice.engines.v7.frames import answer_frame, key_fields, round_from

_JOIN, _RUN_GAME, STATE_FOLLOWS = b"\x01", b"\x02", b"\x01"
_KEYS = [messages.GrpcKey(**key_fields(bits)) for bits in range(KEYS + 1)]


class Connection:
    """A connection that closes with its session. Each message is sent after its length."""

    def __init__(self, session: EngineSession, purpose: bytes, request: Any) -> None:
        self.socket = socket.create_connection((LOOPBACK, session.port), SILENCE_SECONDS)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        self._incoming = self.socket.makefile("rb")
        session.stack.callback(self.close)
        self.socket.sendall(purpose)
        self.send(request)

    def send(self, message: Any) -> None:
        """Send a protobuf message."""
        self.send_bytes(message.SerializeToString())

    def send_bytes(self, body: bytes) -> None:
        """Send a message that is bytes already."""
        self.socket.sendall(len(body).to_bytes(4, "little") + body)

    def read(self, size: int) -> bytes:
        """The next bytes."""
        if len(data := self._incoming.read(size)) < size:
            raise ConnectionError("The engine hung up.")
        return data

    def receive(self, kind: Any) -> Any:
        """The next message, which is of this class."""
        return kind.FromString(self.read(int.from_bytes(self.read(4), "little")))

    def close(self) -> None:
        """Hang up."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)  # wakes a thread that is reading
        self._incoming.close()
        self.socket.close()


class _SocketClient:
    def __init__(self, session: EngineSession, seat: int, start_bot: DriverFactory) -> None:
        self._session, self._seat, self._start_bot = session, seat, start_bot
        name = session.names[seat]
        join = messages.InitializeRequest(player_number=not seat, player_name=name)
        self._connection = Connection(session, _JOIN, join)
        self._connection.socket.settimeout(None)  # the session keeps the deadline

    def take_message(self) -> bool:
        """Handle one message from the engine, and return whether more will come."""
        if self._connection.read(1) != STATE_FOLLOWS:
            return False
        arrived = clock_ns()
        state = self._connection.receive(messages.PlayerGameState)
        if state.state_flag == messages.INITIALIZE:
            self._driver = self._start_bot(self._seat, self._session.terms.rules())
        elif state.state_flag == messages.PROCESSING:
            frames = state.frame_data, state.non_delay_frame_data
            key = answer_frame(self._driver, *frames, state.is_control, arrived)
            self._connection.send(_KEYS[key])
        else:
            self._driver.end_round(state.round_result.current_round, round_from(state.round_result))
        return bool(state.state_flag != messages.GAME_END)


def run_game(session: EngineSession, bots: dict[int, DriverFactory], lockstep: bool) -> None:
    """Start the game. In lockstep one thread serves both bots in turn; otherwise each has one."""
    players = [_SocketClient(session, seat, start_bot) for seat, start_bot in bots.items()]
    (first, second), names = session.terms.tables, session.names
    request = messages.RunGameRequest(
        character_1=first.name,
        character_2=second.name,
        player_1=names[0],
        player_2=names[1],
        game_number=1,
    )
    connection = Connection(session, _RUN_GAME, request)
    response = connection.receive(messages.RunGameResponse)
    if response.status_code != messages.SUCCESS:
        raise session.jvm.failure(f"refused the game ({response.response_message})")
    for group in [players] if lockstep else [[player] for player in players]:
        threading.Thread(target=_serve, args=(group, session.failures.append), daemon=True).start()


def _serve(players: list[_SocketClient], fail: Callable[[Exception], None]) -> None:
    with reporting(fail):
        while players:
            players = [player for player in players if player.take_message()]
