"""Engines 7.0 and 7.1, in lockstep or in real time: `Main --pyftg-mode`."""

from sparring.fightingice.engines.bot_driver import DriverFactory
from sparring.fightingice.engines.java import jvm as java
from sparring.fightingice.engines.java.stock import EngineSession, StockEngine

_READY = "Waiting to launch a game"
_PORT_TAKEN = "Fail to start"


class SocketEngine(StockEngine):
    """The program of an engine 7.x. Bots talk to it in protobuf messages."""

    blind_seat: int | None = None
    """The seat from whose frames the engine removes the fighters."""

    def launch(self, session: EngineSession, flags: list[object], quiet: bool) -> java.Jvm:
        """Start the program on loopback. By default it would listen on every interface."""
        arguments = ["Main", "--pyftg-mode", "--lightweight-mode", *flags]
        arguments += [] if self.allowance_ns else ["--input-sync"]
        arguments += [] if self.blind_seat is None else ["--blind-player", self.blind_seat]
        jars, host = java.class_path(self.version), {"SERVER_HOST": java.LOOPBACK}
        return java.Jvm(jars, arguments, session.workdir.folder, host, quiet, self.jvm_options)

    def wait_until_ready(self, session: EngineSession) -> None:
        """Wait for its port to open."""
        session.jvm.wait_for(lambda: _READY in session.jvm.log())
        if _PORT_TAKEN in session.jvm.log():
            raise session.jvm.failure("could not open its port")

    def connect(self, session: EngineSession, bots: dict[int, DriverFactory]) -> None:
        """Ask for the game, which starts once our bots have joined."""
        from sparring.fightingice.engines.v7.client import run_game

        self.wait_until_ready(session)
        run_game(session, bots, lockstep=not self.allowance_ns)
