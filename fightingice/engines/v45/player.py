"""A bot as engine 4.5's `aiinterface.AIInterface`, in tournaments and exported entries alike."""
# ruff: noqa: N802  (Java names the methods)

import queue
import threading
from collections.abc import Callable
from typing import Any

from py4j.java_gateway import CallbackServerParameters, GatewayParameters, JavaGateway, set_field

from sparring.core import Round
from sparring.core.intrinsics import clock_ns
from sparring.fightingice.bot_api.macros import KEYS
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.bot_driver import BotDriver, DriverFactory, reporting
from sparring.fightingice.engines.v45.pipeline import Pipeline, object_id
from sparring.fightingice.engines.v45.reader import FrameReader
from sparring.fightingice.rules.actions import Key

ANSWER_SECONDS = 60


def open_gateway(port: int, timeout: float | None = None, token: str | None = None) -> Any:
    """A connection to the engine, which calls back on a port that no other game has.

    Both directions demand the token. An engine that an organiser starts has none.
    """
    # Both ends use py4j's default address, which is loopback.
    calls = GatewayParameters(port=port, read_timeout=timeout, auth_token=token)
    callbacks = CallbackServerParameters(
        port=0, daemonize=True, daemonize_connections=True, auth_token=token
    )
    gateway = JavaGateway(gateway_parameters=calls, callback_server_parameters=callbacks)
    server = gateway.java_gateway_server
    callback_port = gateway.get_callback_server().get_listening_port()
    server.resetCallbackClient(server.getCallbackClient().getAddress(), callback_port)
    return gateway


def close_gateway(gateway: Any) -> None:
    """Hang up for good. py4j would reconnect to release each object, and could wait for ever."""
    gateway._gateway_client.is_connected = False
    gateway.close()


class Py4jPlayer:
    """A bot behind the methods that engine 4.5 calls. Four of them are called on each frame."""

    def __init__(
        self, gateway: Any, start_bot: DriverFactory, fail: Callable[[Exception], None]
    ) -> None:
        """`fail` is given any exception: one that reached the engine would end the bot's thread."""
        self._gateway, self._start_bot, self._fail = gateway, start_bot, fail
        self._keys = [_java_key(gateway, Key(bits)) for bits in range(KEYS + 1)]
        self._reading = threading.Lock()
        self._reader: FrameReader | None = None
        self._driver: BotDriver | None = None
        self._frame: tuple[bytes, bool, int] | None = None
        self._key = self._rounds = 0

    def initialize(self, game_data: Any, first: bool) -> int:
        """Start the bot, with the tables of the running game."""
        self._rounds = 0
        with reporting(self._fail):
            self._reader = FrameReader(_open_pipeline(self._gateway))
            rules = self._terms(game_data, self._reader).rules()
            self._driver = self._start_bot(int(not first), rules)
        return 0

    def getInformation(self, frame: Any, control: bool) -> None:
        """Read the delayed frame."""
        arrived, self._frame = clock_ns(), None
        with reporting(self._fail), self._reading:
            if self._reader and (report := self._reader.frame(object_id(frame))):
                self._frame = report, control, arrived

    def getScreenData(self, screen: Any) -> None:
        """Bots get no screen. Dropping it lets the engine free it."""

    def processing(self) -> None:
        """Ask the bot."""
        self._key = 0
        with reporting(self._fail):
            if self._driver and self._frame:
                self._key = self._driver.answer_report(*self._frame)

    def input(self) -> Any:
        """The keys that the bot has chosen."""
        return self._keys[self._key]

    def roundEnd(self, first_hp: int, second_hp: int, frames: int) -> None:
        """End a round. The game's own thread makes this call, and waits for it."""
        self._rounds += 1
        with reporting(self._fail):
            if self._driver:
                self._driver.end_round(self._rounds, Round((first_hp, second_hp), frames))

    def close(self) -> None:
        """Stop reading frames. The engine wakes the bot's thread once more after this."""
        with self._reading:
            if self._reader:
                self._reader.close()
                self._reader = None

    def _terms(self, game_data: Any, reader: FrameReader) -> Terms:
        jvm, tables = self._gateway.jvm, []
        for first in True, False:
            # GameData lacks the sprite's geometry, which only the engine's own fighter tells.
            name, fighter = game_data.getCharacterName(first), jvm.fighting.Character()
            fighter.initialize(name, first)
            size = fighter.getGraphicSizeX(), fighter.getGraphicSizeY()
            geometry = *size, fighter.getGraphicAdjustX(), *fighter.getGraphicAdjustInitialX()
            tables.append(reader.tables(name, object_id(game_data), first, geometry))
        limited = jvm.setting.FlagSetting.limitHpFlag
        hp = game_data.getMaxHP(True) * limited, game_data.getMaxHP(False) * limited
        return Terms((tables[0], tables[1]), "4.5", hp)

    class Java:
        implements = ["aiinterface.AIInterface"]


def _java_key(gateway: Any, keys: Key) -> Any:
    key = gateway.jvm.struct.Key()
    for down in keys:
        set_field(key, str(down.name)[0], True)
    return key


def _open_pipeline(gateway: Any) -> Pipeline:
    """Open a pipeline whose Java end answers at once, or each batch would stall for 40 ms."""
    server, listener = gateway.java_gateway_server, _Listener()
    server.addListener(listener)
    where = gateway.gateway_parameters
    pipeline = Pipeline(where.address, where.port, ANSWER_SECONDS, where.auth_token)
    ends = iter(lambda: listener.connections.get(timeout=ANSWER_SECONDS).getSocket(), None)
    next(end for end in ends if end.getPort() == pipeline.local_port).setTcpNoDelay(True)
    server.removeListener(listener)
    return pipeline


class _Listener:
    """Hears of new connections."""

    def __init__(self) -> None:
        self.connections: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def connectionStarted(self, connection: Any) -> None:
        self.connections.put(connection)

    def equals(self, other: Any) -> bool:
        """Java asks, to add and remove it. The only other listener is the server itself."""
        return bool(other.getClass().getName() != "py4j.GatewayServer")

    class Java:
        implements = ["py4j.GatewayServerListener"]
