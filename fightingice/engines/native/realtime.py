"""Real time: our simulator on the engines' clock."""

import threading
import time
from contextlib import ExitStack
from queue import SimpleQueue

from sparring.core import Round, Seat
from sparring.core.intrinsics import clock_ns
from sparring.core.jit import entry_point
from sparring.fightingice.bot_api.blind_view import listens
from sparring.fightingice.bot_api.round_loop import RoundLoop, RoundState, answer
from sparring.fightingice.bot_api.view import DELAY, View
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.base import Engine
from sparring.fightingice.engines.bot_driver import FRAME_NS, BotDriver, compile_driver
from sparring.fightingice.replays.log import RoundLog
from sparring.fightingice.rules.actions import Key
from sparring.fightingice.rules.tables import RULE_SETS
from sparring.fightingice.sound.wire import Floats

ALLOWANCE_NS = 14_500_000
"""How long after a frame's arrival the bot's deadline falls."""


class _BotThread:
    """A bot's own thread, as in the Java engines. It misses frames that come while it thinks."""

    _stereo: Floats
    """The audio that came with the last frame, if the bot listens."""

    def __init__(self, seat: Seat, loop: RoundLoop) -> None:
        self._hearing = loop.listen(seat.index) if listens(seat) else None
        self.driver = BotDriver(seat, loop.rules.copy(), ALLOWANCE_NS, lambda *_: self._stereo)
        self.key = 0
        self.failure: Exception | None = None
        self.idle = threading.Event()
        self.idle.set()
        self._frames: SimpleQueue[tuple[View, int] | None] = SimpleQueue()
        threading.Thread(target=self._serve, daemon=True).start()

    def offer(self, view: View, now: int) -> None:
        if self.failure:
            raise self.failure
        if self.idle.is_set():
            self.idle.clear()
            if self._hearing:
                self._stereo = self._hearing.heard.stereo.copy()
            self._frames.put((view, now))

    def end_round(self, number: int, result: Round) -> None:
        """Wait for any late answer and drop it, as the engines' pause between rounds does."""
        self.idle.wait()
        if self.failure:
            raise self.failure
        self.key = 0
        self.driver.end_round(number, result)

    def close(self) -> None:
        self._frames.put(None)

    def _serve(self) -> None:
        while frame := self._frames.get():
            view, now = frame
            try:
                self.key = self.driver.answer_fight(view.round, view.fight, view.control, now)
            except Exception as error:
                self.failure = error
            self.idle.set()


class RealtimeEngine(Engine):
    """Our simulator at 60 frames a second. It does not wait for a bot that is late."""

    rule_sets = RULE_SETS

    def warm_up(self) -> None:
        """Compile what the frames call."""
        compile_driver()
        entry_point(answer, RoundState, int, int)

    def play(self, terms: Terms, seats: tuple[Seat, Seat], logs: list[RoundLog]) -> None:
        """Play a game."""
        loop = RoundLoop(terms.rules())
        log = loop.start_log()
        with ExitStack() as stack:
            threads = []
            for seat in seats:
                threads.append(thread := _BotThread(seat, loop))
                stack.callback(thread.driver.count_missed, logs)
                stack.callback(thread.close)
            for number in range(1, terms.rounds + 1):
                try:
                    _play_round(loop, threads)
                finally:
                    logs.append(log.frames.written())
                result = loop.end_round()
                for thread in threads:
                    thread.end_round(number, result)


def _play_round(loop: RoundLoop, threads: list[_BotThread]) -> None:
    loop.start_round()
    # The loop does not pause on the frames before the first view.
    time.sleep(DELAY * FRAME_NS / 1e9)
    due = time.perf_counter_ns()
    while loop.run():
        # As in the engines, a frame that is itself late does not shorten the next.
        due, now = max(due, time.perf_counter_ns() - FRAME_NS // 20) + FRAME_NS, clock_ns()
        for seat, view in loop.views().items():
            threads[seat].offer(view, now)
        time.sleep(max(due - time.perf_counter_ns(), 0) / 1e9)
        for seat, thread in enumerate(threads):
            loop.answer(seat, Key(thread.key))
