"""The engines' own programs, as organisers start them. Each game gets a new one."""

import re
import time
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from sparring.core import EngineError, Fault, InputError, Seat
from sparring.core.errors import SetupError
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.base import round_of
from sparring.fightingice.engines.bot_driver import BotDriver, DriverFactory
from sparring.fightingice.engines.java import jvm as java
from sparring.fightingice.engines.java.engine import TRIAL_FRAMES, JavaEngine
from sparring.fightingice.engines.java.engine_logs import audio_for, logs_of
from sparring.fightingice.engines.java.workdir import Workdir
from sparring.fightingice.replays.log import RoundLog
from sparring.fightingice.rules.tables import ROUND_FRAMES, Rules
from sparring.fightingice.versions import VERSIONS

_WATCH_SECONDS = 0.1
_GAME_OVER = "Game over"
_UNCAUGHT = re.compile(r'Exception in thread "(?:main|Thread-\d+)".*(?:\n(?:\s|Caused by).*)*')


@dataclass
class EngineSession:
    """One game in one run of the program."""

    terms: Terms
    jars: list[Path | None]
    names: list[str]
    workdir: Workdir
    port: int
    stack: ExitStack
    """Holds what must be closed when the session ends."""
    jvm: java.Jvm = field(init=False)
    seats: Sequence[Seat] = ()
    """Empty in a run that is no game of an event."""
    failures: list[Exception] = field(default_factory=list)
    """The exceptions that the bridges have met in their own threads."""

    def has_begun(self) -> bool:
        """Whether the engine has begun the game, which is when it opens its replay file."""
        return any(self._replays())

    def records(self, start: int = 0) -> bytes:
        """The body of the engine's replay file, which it writes as it plays, from a byte on."""
        for file in self._replays():
            with file.open("rb") as stream:
                stream.seek(start + (24 if any(self.terms.hp) else 8))
                return stream.read()
        return b""

    def wait(self, patience: float, check: Callable[[], None] = lambda: None) -> None:
        """Wait for the game to end. The engine may stand still for `patience` seconds.

        `check` is called several times a second, and may raise to end the wait.
        """
        size, waited = 0, 0.0
        while _GAME_OVER not in (log := self.jvm.log()):
            if _UNCAUGHT.search(log):
                time.sleep(_WATCH_SECONDS)  # for the rest of the trace
                raise self._blame(self.jvm.log())
            check()
            if self.failures:
                raise self._explained(self.failures[0])
            before, size = size, sum(file.stat().st_size for file in self._replays())
            # Counted in ticks, so that a suspended machine does not look like a silent engine.
            waited = waited + _WATCH_SECONDS if size == before else 0.0
            if self.jvm.process.poll() is not None or waited > patience:
                raise self.jvm.failure(f"was silent for {patience:g} s")
            time.sleep(_WATCH_SECONDS)

    def _explained(self, failure: Exception) -> Exception:
        """The error to raise. One that is no bot's doing comes with the engine's log."""
        if isinstance(failure, Fault | SetupError | InputError):
            return failure
        return self.jvm.failure(f"hung up, or made no sense ({type(failure).__name__})")

    def _blame(self, log: str) -> Fault | EngineError:
        trace = "".join(_UNCAUGHT.findall(log)[:1])
        for seat, jar in enumerate(self.jars):
            if jar and f"at {jar.stem}." in trace:
                return Fault(seat, "error", trace)
        return self.jvm.failure("failed")

    def _replays(self) -> Iterator[Path]:
        return self.workdir.folder.glob("log/replay/*.dat")


class StockEngine(JavaEngine):
    """An official program. Results come from its replay file, with the keys that it applied."""

    jvm_options: Sequence[str] = java.TUNING

    def __init__(self, version: str, realtime: bool) -> None:
        super().__init__(version)
        self.allowance_ns = VERSIONS[version].allowance_ns if realtime else 0

    @abstractmethod
    def launch(self, session: EngineSession, flags: list[object], quiet: bool) -> java.Jvm:
        """Start the program."""

    @abstractmethod
    def wait_until_ready(self, session: EngineSession) -> None:
        """Wait until bots can connect."""

    @abstractmethod
    def connect(self, session: EngineSession, bots: dict[int, DriverFactory]) -> None:
        """Seat our bots, served by threads of their own, and ask for the game."""

    def try_out(self, jar: Path, terms: Terms) -> None:
        """Play the entry against itself."""
        with self.session(terms, [jar, jar], [jar.stem] * 2, TRIAL_FRAMES) as session:
            self.connect(session, {})
            session.wait(java.SILENCE_SECONDS)

    def play(self, terms: Terms, seats: tuple[Seat, Seat], logs: list[RoundLog]) -> None:
        """Play a game."""
        jars, drivers = [self.jar_of(seat.player) for seat in seats], []
        names = [jar.stem if jar else _name_of(seat) for seat, jar in zip(seats, jars, strict=True)]
        # Before the engine starts, since it would not wait for the sounds to load.
        audio = [audio_for(seat, terms.rules(), lambda at: session.records(at)) for seat in seats]

        def start_bot(index: int, rules: Rules) -> BotDriver:
            drivers.append(BotDriver(seats[index], rules, self.allowance_ns, audio[index]))
            return drivers[-1]

        with self.session(terms, jars, names, ROUND_FRAMES) as session:
            session.seats = seats
            try:
                self.connect(session, {it.index: start_bot for it in seats if it.player.bot})
                session.wait(java.SILENCE_SECONDS + 2 * seats[0].call_seconds)
            finally:
                logs += logs_of(session.records(), terms.rules())
                for driver in drivers if self.allowance_ns else ():
                    driver.count_missed(logs)
            if len(logs) != terms.rounds:
                raise session.jvm.failure(f"recorded {len(logs)} of {terms.rounds} rounds")
            # A bot that is still thinking has not heard of the end, and may yet fail.
            for driver in drivers:
                driver.end_round(terms.rounds, round_of(logs[-1], terms))
            for failure in session.failures:
                if isinstance(failure, Fault | SetupError):
                    raise failure

    @contextmanager
    def session(
        self, terms: Terms, jars: list[Path | None], names: list[str], frames: int
    ) -> Iterator[EngineSession]:
        """Run the program for one game, whose rounds last `frames` frames."""
        with ExitStack() as stack:
            workdir = stack.enter_context(closing(Workdir(self.version)))
            workdir.add_entries([jar for jar in jars if jar])
            for tables in terms.tables:
                workdir.add_character(tables)
            session = EngineSession(terms, jars, names, workdir, java.free_port(), stack)
            flags: list[object] = ["--port", session.port, "-r", terms.rounds, "-f", frames]
            flags += ["--limithp", *terms.hp] if any(terms.hp) else []
            session.jvm = self.launch(session, flags, quiet=frames == TRIAL_FRAMES)
            try:
                yield session
            except OSError:
                raise session.jvm.failure("hung up") from None
            finally:
                session.jvm.close()  # first, so that nothing else waits on a silent engine


def _name_of(seat: Seat) -> str:
    """A bot's name for the engine: safe in file names, and unlike any jar's or the other seat's."""
    return re.sub(r"\W+", "_", seat.label, flags=re.ASCII)[-40:] + f"-P{seat.index + 1}"
