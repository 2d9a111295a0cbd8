"""Turns delayed frames into a bot's keys, in real time, on Java engines and in entries."""

import ctypes
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from sparring.core import InputError, Round, Seat, Timestamp
from sparring.core.intrinsics import clock_ns
from sparring.core.jit import compiled, entry_point
from sparring.core.records import Record, record
from sparring.fightingice.bot_api.blind_view import BlindView, blindfold, copier_for, listens
from sparring.fightingice.bot_api.macros import next_key
from sparring.fightingice.bot_api.replies import accept, encode
from sparring.fightingice.bot_api.view import (
    DELAY,
    View,
    queue_reply,
    record_key,
    reset_view,
    show,
    snapshot,
)
from sparring.fightingice.engines.frame_reports import FrameReport, Past, read_report
from sparring.fightingice.replays.log import RoundLog
from sparring.fightingice.rules.state import TOO_MANY_PROJECTILES, Fight
from sparring.fightingice.rules.tables import Rules
from sparring.fightingice.sound.wire import Floats

FRAME_NS = 1_000_000_000 // 60
_REPORT_SIZE = ctypes.sizeof(FrameReport)

Audio = Callable[[int, int], Floats]
"""Gives the stereo samples of a round's frame, when given the numbers of both."""


@record
class DriverState(Record):
    """What a BotDriver's compiled functions share."""

    rules: Rules
    shown: View
    """The view. numba does not allow a field of that name."""
    seat: int
    listens: bool
    recorded: int
    """How many of this round's frames have had their keys recorded in the view."""
    key: int
    """The keys of the last answer."""
    held: int
    """The keys of the answer before that, which stay down for as long as the last is late."""
    fight: Fight
    report: FrameReport
    past: Past


class BotDriver:
    """Plays one seat for one game."""

    def __init__(
        self, seat: Seat, rules: Rules, allowance_ns: int = 0, audio: Audio | None = None
    ) -> None:
        """Starts the seat. In real time, the bot has `allowance_ns` from a frame's arrival.

        A bot that listens hears `audio`, or silence if there is none.
        """
        self.seat, self._audio = seat, audio
        self._answering, self._rounds_over = threading.Lock(), 0
        self._rules, self._allowance = rules, allowance_ns
        self._state = DriverState(rules=rules, seat=seat.index, listens=listens(seat))
        self._view, self._report = self._state.shown, ctypes.addressof(self._state.report)
        self._take_report, self._take_fight, self._press = compile_driver()
        self._copy = copier_for(seat, self._view) if self._state.listens else None
        if self._copy:  # so that no frame is charged for loading it
            blindfold(snapshot(self._view, rules))
        self._on_time: dict[tuple[int, int], int] = {}
        if allowance_ns and sys.platform == "win32":
            # A bot may compare its deadline with `time.time_ns()`, which before Python 3.13 moves
            # only with the system's timer. This makes that tick every millisecond until we exit.
            ctypes.WinDLL("winmm").timeBeginPeriod(1)
        seat.start(rules)
        view = self._view
        seat.clock = lambda: Timestamp(view.round, view.frame + DELAY)

    @property
    def time_mode(self) -> bool:
        """Whether only time ends a round."""
        return self._rules.time_mode

    @time_mode.setter
    def time_mode(self, on: bool) -> None:
        self._rules.time_mode = self._state.rules.time_mode = on

    def answer_report(self, report: bytes, control: bool, arrived: int = 0) -> int:
        """The keys for the next frame. `arrived` is when the bridge first heard of this one."""
        ctypes.memmove(self._report, report, min(len(report), _REPORT_SIZE))
        self._take_report(self._state, control)
        if len(report) > _REPORT_SIZE:
            raise InputError(TOO_MANY_PROJECTILES)
        return self._answer(arrived)

    def answer_fight(self, number: int, delayed: Fight, control: bool, arrived: int) -> int:
        """`answer_report`, for our own simulator's frame of round `number`."""
        self._take_fight(self._state, number, delayed, control)
        return self._answer(arrived)

    def answer_facings(
        self, number: int, frame: int, facings: Sequence[bool], control: bool, arrived: int
    ) -> int:
        """`answer_report`, for a frame of round `number` that the engine has cut down."""
        if not self._state.listens:
            raise InputError("This bot plays from frames, and the engine has --blind-player.")
        delayed = Fight(frame=frame)
        delayed.fighters[0].facing_right, delayed.fighters[1].facing_right = facings
        return self.answer_fight(number, delayed, control, arrived)

    def end_round(self, number: int, result: Round) -> None:
        """Tell the bot a round's result, once, after any answer that it is still working on."""
        with self._answering:
            if number > self._rounds_over:
                self._rounds_over = number
                self.seat.end_round(result)

    def count_missed(self, logs: list[RoundLog]) -> None:
        """After a real-time game, count the frames for which the bot's answer came too late."""
        self.seat.missed = sum(
            self._on_time.get((number, frame)) != key
            for number, log in enumerate(logs, 1)
            for frame, key in enumerate(log["key"][:, self.seat.index].tolist())
            if frame > DELAY
        )

    def _own_view(self) -> View | BlindView:
        view = snapshot(self._view, self._rules)
        if not self._copy:
            return view
        stereo = self._audio(view.round, view.frame + DELAY - 1) if self._audio else 0
        return self._copy(blindfold(view, stereo), self._rules)

    def _answer(self, arrived: int) -> int:
        view = self._own_view()
        if self._allowance:
            view.deadline_ns = arrived + self._allowance
        with self._answering:
            if view.round <= self._rounds_over:  # the news of its end overtook this frame
                return 0
            reply = self.seat.act(view)
        try:
            code = encode(reply)
        except ValueError as error:
            raise self.seat.illegal(reply, str(error)) from None
        key = self._press(self._state, code)
        if self._allowance:
            # A frame's time includes the bridge's.
            taken = self.seat.think_times[-1] = max(clock_ns() - arrived, 0)
            if taken <= FRAME_NS:
                self._on_time[self._view.round, self._view.frame + DELAY + 1] = key
        return key


DriverFactory = Callable[[int, Rules], BotDriver]
"""Starts the bot of a seat, once the engine is ready for it."""


@contextmanager
def reporting(fail: Callable[[Exception], None]) -> Iterator[None]:
    """For code that an engine calls, or a thread runs: exceptions go to `fail` and no further."""
    try:
        yield
    except Exception as error:
        fail(error)


def compile_driver() -> tuple[Callable[..., None], Callable[..., None], Callable[..., int]]:
    """Compile or load what a BotDriver calls."""
    return (
        entry_point(_take_report, DriverState, bool),
        entry_point(_take_fight, DriverState, int, Fight, bool),
        entry_point(_press, DriverState, int),
    )


@compiled
def _take_report(state: DriverState, control: bool) -> None:
    if state.report.round != state.shown.round:
        state.past.frames = 0
    read_report(state.rules, state.report, state.past, state.fight)
    _take_fight(state, state.report.round, state.fight, control)


@compiled
def _take_fight(state: DriverState, number: int, delayed: Fight, control: bool) -> None:
    if number != state.shown.round:
        reset_view(state.shown, state.seat, number)
        state.recorded = state.key = state.held = 0
    # No engine says which keys it used. A late answer wakes the bot on the frame that first did.
    present = delayed.frame + DELAY
    while state.recorded <= present:
        record_key(state.shown, state.key if state.recorded == present else state.held)
        state.recorded += 1
    state.held = state.key
    show(state.shown, delayed, control)


@compiled
def _press(state: DriverState, reply: int) -> int:
    if state.listens:
        accept(state.shown.pad, reply, state.shown.me.facing_right)
    else:
        queue_reply(state.rules, state.shown, reply)
    state.key = next_key(state.shown.pad)
    return state.key
