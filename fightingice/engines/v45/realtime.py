"""Engine 4.5 in real time: `Main --py4j`."""

from contextlib import closing
from functools import partial

from sparring.core import EngineError, Player
from sparring.fightingice.characters.table_files import Tables
from sparring.fightingice.engines.bot_driver import DriverFactory
from sparring.fightingice.engines.java import jvm as java
from sparring.fightingice.engines.java.stock import EngineSession, StockEngine
from sparring.fightingice.engines.py4j_seats import Py4jOffer
from sparring.fightingice.engines.v45.display import QUIET_GRAPHICS, check_display, display
from sparring.fightingice.engines.v45.gateway import VERSION, Py4jJvm, compiled_classes


class Py4jEngine(StockEngine):
    """Engine 4.5's own program. Bots answer its py4j callbacks, as an exported entry does."""

    def __init__(self, window: bool, guarded: bool = True) -> None:
        """Unless it is `guarded`, its gateway is the engine's own, which demands no token."""
        super().__init__(VERSION, realtime=True)
        self._window, self._guarded = window, guarded

    def admit(self, label: str, player: Player, tables: Tables) -> None:
        """This engine needs a display too, and `javac` once."""
        check_display()
        super().admit(label, player, tables)
        compiled_classes()

    def launch(self, session: EngineSession, flags: list[object], quiet: bool) -> java.Jvm:
        """Start the program. Its gateway listens on loopback only."""
        window = self._window and not quiet
        if window:
            session.workdir.add_pictures({tables.name for tables in session.terms.tables})
        arguments = [*java.MAIN, "--py4j", "--mute" if window else "--disable-window", *flags]
        environment = session.stack.enter_context(display()) | QUIET_GRAPHICS
        start = Py4jJvm if self._guarded else partial(java.Jvm, java.class_path(VERSION))
        return start(arguments, session.workdir.folder, environment, quiet, self.jvm_options)

    def wait_until_ready(self, session: EngineSession) -> None:
        """Wait for the gateway to open."""
        session.jvm.wait_for(lambda: java.is_listening(session.port))

    def connect(self, session: EngineSession, bots: dict[int, DriverFactory]) -> None:
        """Register our bots and run the game."""
        from py4j.protocol import Py4JError

        from sparring.fightingice.engines.v45.player import Py4jPlayer, close_gateway, open_gateway
        from sparring.fightingice.engines.v45.relay import Py4jRelay

        self.wait_until_ready(session)
        token = session.jvm.token if isinstance(session.jvm, Py4jJvm) else None
        try:
            gateway = open_gateway(session.port, java.SILENCE_SECONDS, token)
            session.stack.callback(close_gateway, gateway)
            offer, fail = Py4jOffer(session.port, token, self._window), session.failures.append
            for seat, start_bot in bots.items():
                player = (
                    Py4jRelay(gateway, start_bot, fail, session.seats[seat])
                    if self._guarded and session.seats and offer.make_to(session.seats[seat])
                    else Py4jPlayer(gateway, start_bot, fail)
                )
                session.stack.enter_context(closing(player))
                gateway.entry_point.registerAI(session.names[seat], player)
            characters = (tables.name for tables in session.terms.tables)
            game = gateway.entry_point.createGame(*characters, *session.names, 1)
            # The entry point's runGame does just this, and then waits without a deadline.
            gateway.jvm.python.PyManager.python.runGame(game)
        except (Py4JError, EngineError) as error:
            raise session.jvm.failure(f"refused the game ({error})") from None
