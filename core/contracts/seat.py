"""A bot's place in one game: its seed, its clock and its faults."""

import errno
import operator
import os
import reprlib
import signal
import traceback
from array import array
from bdb import BdbQuit
from collections.abc import Callable
from dataclasses import replace
from random import Random
from time import perf_counter_ns
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from sparring.core.contracts.bot import SEATS, Bot, GameInfo, Outcome, Round
from sparring.core.contracts.notes import START, Note, Timestamp
from sparring.core.contracts.player import Player
from sparring.core.errors import InputError, SetupError

if TYPE_CHECKING:  # it needs numba
    from sparring.core.contracts.link import Link

T = TypeVar("T")

IDLE = 0
LOADING = -1
LOADING_SECONDS = 300
MAX_DETAIL = 20_000
MAX_NOTE = 1_000
MAX_NOTES = 1_000_000
"""The most characters in one note, and in all of a bot's notes in one game."""
BREAKPOINT = "breakpoint"
"""The ending of a game in which a bot called for a debugger that it could not have."""
_made: set[tuple[type[Bot], str]] = set()
"""The bots, by class and label, that this process has made before."""


class Limits(msgspec.Struct, frozen=True):
    """The time and memory that a bot may use. A bot that passes either forfeits the game."""

    call_seconds: float = 10
    memory_mb: int = 2048

    def __post_init__(self) -> None:
        if not (0 < self.call_seconds <= 1e9 and 0 < self.memory_mb <= 1e9):
            raise InputError("The time and memory limits must be above 0, and at most 1e9.")

    @property
    def loading_seconds(self) -> float:
        """The limit on importing a bot, making it for the first time, or warming it up."""
        return max(LOADING_SECONDS, self.call_seconds)

    @property
    def idle_seconds(self) -> float:
        """The limit on a bot's process between calls, when a thread of the bot's may block it."""
        return self.call_seconds + 5


class Fault(Exception):
    """Raised when a bot forfeits the game."""

    def __init__(self, seat: int, ending: str, detail: str) -> None:
        super().__init__(seat, ending, detail)
        self.seat = seat
        self.ending = ending
        # A bot's message may be any size, and need not be valid Unicode.
        if len(detail) > MAX_DETAIL:
            detail = f"{detail[: MAX_DETAIL // 2]}\n[...]\n{detail[-MAX_DETAIL // 2 :]}"
        self.detail = detail.encode(errors="replace").decode()
        self.partial = Outcome((0, 0), 0)


class LoadError(InputError):
    """A bot exited, crashed or hung while it was imported, first made or warmed up."""

    def __init__(self, label: str, ending: str, detail: str) -> None:
        super().__init__(label, ending, detail)
        self.label, self.ending, self.detail = label, ending, detail
        self.culprit = label

    def __str__(self) -> str:
        effect = "did not finish" if self.ending == "timeout" else "ended the process"
        return f"{self.label} cannot be loaded: importing or making it {effect}. {self.detail}"


class Seat:
    """The only way in which a game calls a bot."""

    bot: Bot
    """The bot's instance, which exists once the seat has started."""
    call_seconds: float = 10
    """The event's limit. The parent of the bot's process holds the bot to it."""
    link: "Link | None" = None
    """Set on this process's own seat, when the opponent's process steps a copy of the game."""
    clock: Callable[[], Timestamp] | None = None
    """A game may set this after `start`, to say which step it is. Otherwise calls are counted."""
    _started = False

    def __init__(
        self, index: int, label: str, player: Player, seed: int, marker: memoryview | None = None
    ) -> None:
        self.index = index
        self.label = label
        self.player = player
        self.seed = seed
        # One int64 that a supervisor watches: IDLE, LOADING, or when the running call began.
        self.marker = memoryview(array("q", [IDLE])) if marker is None else marker
        self.think_times = array("q")
        """Nanoseconds that each `act` took."""
        self.missed = 0
        """Steps that a real-time game took without this bot's answer."""
        self.shares = ""
        """What the bot's `report_shares` returned, as JSON, or empty if that was nothing."""
        self.notes: list[Note] = []
        """What the bot has passed to `Bot.note`."""
        self._room_for_notes = MAX_NOTES

    @property
    def time(self) -> Timestamp:
        """The step that the bot is being asked about."""
        if self.clock:
            return self.clock()
        return Timestamp(0, len(self.think_times) + 1, "call") if self._started else START

    def offer(self, option: str, value: object) -> bool:
        """Before `start`: give the bot one more option, if its `engine_options` name that one."""
        if wanted := option in getattr(self.player.bot, "engine_options", ()):
            self.player = replace(self.player, options={**self.player.options, option: value})
        return wanted

    def declared(self, name: str) -> Any:
        """An attribute of the bot's class that is plain data, or None if it has none."""
        return getattr(self.player.bot, name, None)

    def start(self, rules: Any) -> None:
        """Make the bot, and tell it that the game begins."""
        kind = self.player.bot
        if kind is None:
            raise InputError(f"{self.label} is hosted by an engine, and this game has none.")
        # A bot may load a model the first time that it is made, and keep it for later games.
        self.bot = self.call(self._make_bot, kind, loading=(kind, self.label) not in _made)
        _made.add((kind, self.label))
        self.call(self.bot.on_game_start, GameInfo(self.index, rules, self.call_seconds))
        self._started = True
        if self.link:
            self.link.swap(0)

    def act(self, view: Any) -> Any:
        """The bot's answer to `view`, unchecked."""
        # `call`, unrolled with the clock: a second Python frame would cost a tenth of a match.
        marker = self.marker
        marker[0] = began = perf_counter_ns()
        try:
            return self.bot.act(view)
        except BaseException as error:
            raise self.blame(error) from None
        finally:
            marker[0] = IDLE
            self.think_times.append(perf_counter_ns() - began)

    def end_round(self, result: Round) -> None:
        """Tell the bot how a round went."""
        self.call(self.bot.on_round_end, result)

    def finish(self, outcome: Outcome) -> None:
        """Tell the bot, if it runs here, how the game went."""
        if hasattr(self, "bot"):
            self.call(self.bot.on_game_end, outcome)
            self.shares = self.call(self._ask_for_shares)

    def dismiss(self) -> None:
        """Let the bot go while it still answers for its code, such as a `__del__` that hangs."""
        if hasattr(self, "bot"):
            SEATS.pop(id(self.bot), None)
            self.call(delattr, self, "bot")

    def warm_up(self, rules: Any, view: Any) -> None:
        """Let a spare instance of the bot compile, off the clock."""
        spare = Seat(0, self.label, self.player, self.seed)

        def rehearse() -> None:
            spare.start(rules)
            spare.bot.warm_up(spare.bot._warm_up_view(view))

        spare.call_seconds = self.call_seconds
        self.call(rehearse, loading=True)

    def call(self, function: Callable[..., T], *arguments: Any, loading: bool = False) -> T:
        """Call the bot's code, so that an error, hang or crash in it is the bot's fault."""
        self.marker[0] = LOADING if loading else perf_counter_ns()
        try:
            return function(*arguments)
        except BaseException as error:
            if loading and isinstance(error, SystemExit):
                raise LoadError(self.label, "exit", f"It called sys.exit({error}).") from None
            raise self.blame(error) from None
        finally:
            self.marker[0] = IDLE

    def add_note(self, text: str) -> None:
        """Keep a note of the bot's, if there is room."""
        if self._room_for_notes > 0:
            text = text[:MAX_NOTE].encode(errors="replace").decode()
            self._room_for_notes -= len(text) or 1
            kept = text if self._room_for_notes > 0 else "[Further notes are left out.]"
            self.notes.append(Note(self.index, self.time, kept))

    def illegal(self, answer: object, reason: str) -> Fault:
        """The fault to raise for an answer that the game cannot accept."""
        return Fault(self.index, "illegal", f"act returned {reprlib.repr(answer)}: {reason}")

    def blame(self, error: BaseException) -> BaseException:
        """What to raise for an exception that came out of the bot's code."""
        hears_ctrl_c = signal.getsignal(signal.SIGINT) != signal.SIG_IGN
        interrupted = isinstance(error, KeyboardInterrupt) and hears_ctrl_c
        if interrupted or isinstance(error, SetupError | LoadError):
            return error
        if isinstance(error, Fault):  # from a spare instance
            return Fault(self.index, error.ending, error.detail)
        if isinstance(error, OSError) and error.errno in {errno.ENOSPC, errno.EDQUOT}:
            return SetupError(f"{self.label} cannot write: {error}")
        endings = {SystemExit: "exit", MemoryError: "memory", BdbQuit: BREAKPOINT}
        ending = next((name for kind, name in endings.items() if isinstance(error, kind)), "error")
        trace = traceback.TracebackException.from_exception(error)
        trace.stack[:] = [it for it in trace.stack if not it.filename.endswith("file_guard.py")]
        return Fault(self.index, ending, "".join(trace.format()))

    def _ask_for_shares(self) -> str:
        shares = {
            str(name): (operator.index(part), operator.index(whole))
            for name, (part, whole) in self.bot.report_shares().items()
        }
        if not shares:
            return ""
        text = msgspec.json.encode(shares).decode()
        if not all(0 <= part <= whole < 2**63 for part, whole in shares.values()):
            raise ValueError(f"report_shares needs each part to be from 0 to its whole: {text}")
        if len(text) > MAX_DETAIL:
            raise ValueError(f"report_shares returned over {MAX_DETAIL:,} characters.")
        return text

    def _make_bot(self, kind: type[Bot]) -> Bot:
        if self.player.folder:
            os.chdir(self.player.folder)  # the host goes back after the game
        bot = kind.__new__(kind)
        object.__setattr__(bot, "rng", Random(self.seed))  # it may be a frozen dataclass
        SEATS[id(bot)] = self
        kind.__init__(bot, **self.player.options)
        return bot
