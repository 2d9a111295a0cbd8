"""The Python end of LockstepServer.java."""

import re
from binascii import a2b_base64
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from sparring.core import EngineError, Fault
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.java import jvm as java
from sparring.fightingice.engines.java.workdir import Workdir
from sparring.fightingice.engines.py4j_seats import Py4jOffer
from sparring.fightingice.engines.v45.gateway import VERSION, Py4jJvm
from sparring.fightingice.engines.v45.pipeline import ENTRY_POINT, Pipeline, call

_BLAME_SECONDS = 5
_OUR_FRAMES = re.compile(
    r"^\tat (LockstepServer\.|py4j\.|.*reflect\.|.*Thread\.run).*\n", re.MULTILINE
)


class HeadlessReferee:
    """A JVM that referees one game after another."""

    def __init__(self, quiet: bool = False) -> None:
        with ExitStack() as stack:
            self._port = java.free_port()
            self.workdir = stack.enter_context(closing(Workdir(VERSION)))
            jvm = Py4jJvm(["LockstepServer", self._port], self.workdir.folder, {}, quiet)
            self.jvm = stack.enter_context(closing(jvm))
            self._pipeline = stack.enter_context(closing(jvm.wait_for(self._connect)))
            self.close = stack.pop_all().close

    def open_game(self, terms: Terms, names: list[str], jars: list[Path | None]) -> None:
        """Start a game. A seat without a jar is given its keys by `step`."""
        self._records = bytearray()
        self.workdir.add_entries([jar for jar in jars if jar])
        for seat, (name, tables, hp) in enumerate(zip(names, terms.tables, terms.hp, strict=True)):
            self.workdir.add_character(tables)
            self.ask("seat", seat, name, tables.name, hp)
        self.ask("openGame", *(str(jar or "") for jar in jars))

    def records(self, start: int) -> bytes:
        """The game's log so far, as in the body of a replay file, from a byte on."""
        self._records += self.ask("takeLog")
        return bytes(self._records[start:])

    def offer(self) -> Py4jOffer:
        """What lets a py4j AI reach this JVM."""
        return Py4jOffer(self._port, self.jvm.token)

    def ask(self, method: str, *arguments: object) -> bytes:
        """Call a method. A Java entry's failure is its Fault; any other is an EngineError."""
        try:
            answer: str = self._pipeline.ask([call(ENTRY_POINT, method, *arguments)])[0]
        except TimeoutError:
            raise self._silence() from None
        except OSError:
            raise self.jvm.failure("hung up") from None
        if answer.startswith("!"):
            seat, _, trace = answer[1:].partition(" ")
            if seat in {"0", "1"}:
                trace = _OUR_FRAMES.sub("", trace)
                raise Fault(int(seat), "memory" if "OutOfMemoryError" in trace else "error", trace)
            raise self.jvm.failure(f"failed: {trace}")
        return a2b_base64(answer)

    def _connect(self) -> Pipeline | None:
        with suppress(ConnectionError):
            return Pipeline(java.LOOPBACK, self._port, java.SILENCE_SECONDS, self.jvm.token)
        return None

    def _silence(self) -> Fault | EngineError:
        seconds = f"{java.SILENCE_SECONDS:g} s"
        with (
            suppress(OSError),
            closing(Pipeline(java.LOOPBACK, self._port, _BLAME_SECONDS, self.jvm.token)) as side,
        ):
            (seat,) = side.ask([call(ENTRY_POINT, "running")])
            if seat in {0, 1}:
                return Fault(seat, "timeout", f"One call took over {seconds}.")
        return self.jvm.failure(f"was silent for {seconds}")
