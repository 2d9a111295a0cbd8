"""Real time: our simulator on the engines' clock."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from queue import SimpleQueue

from sparring.core import Round, Seat
from sparring.core.intrinsics import clock_ns
from sparring.core.jit import entry_point
from sparring.fightingice.bot_api.blind_view import listens
from sparring.fightingice.bot_api.round_loop import (
    RoundLoop,
    RoundState,
    answer,
    compile_extra_calls,
)
from sparring.fightingice.bot_api.view import DELAY, View
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.base import Engine
from sparring.fightingice.engines.bot_driver import FRAME_NS, BotDriver, compile_driver
from sparring.fightingice.replays.log import RoundLog
from sparring.fightingice.rules.actions import Key
from sparring.fightingice.rules.state import Fight
from sparring.fightingice.rules.tables import RULE_SETS
from sparring.fightingice.sound.wire import Floats

ALLOWANCE_NS = 14_500_000
"""How long after a frame's arrival the bot's deadline falls."""


class PersonSeat(Seat, ABC):
    """A person's seat. It sees the true state, and paces the game in place of the clock."""

    @abstractmethod
    def keys_after(self, fight: Fight) -> int:
        """Show a frame, wait until the next is due, and return the keys for that one."""

    @abstractmethod
    def see_result(self, fight: Fight, rounds: Sequence[Round]) -> None:
        """Show a round's last frame. `rounds` has the results so far, with this round's."""


class _BotThread:
    """A bot's own thread, as in the Java engines. It misses frames that come while it thinks."""

    _stereo: Floats
    """The audio that came with the last frame, if the bot listens."""

    def __init__(self, seat: Seat, loop: RoundLoop) -> None:
        self._hearing = loop.listen(seat.index) if listens(seat) else None
        self.driver = BotDriver(seat, loop.rules.copy(), ALLOWANCE_NS, lambda *_: self._stereo)
        self.key = self._deadline = 0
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
            self._deadline = now + ALLOWANCE_NS
            if self._hearing:
                self._stereo = self._hearing.heard.stereo.copy()
            self._frames.put((view, now))

    def key_by_deadline(self) -> int:
        """The keys that it holds. A person's frames come unevenly, so one may be due early."""
        self.idle.wait(min(self._deadline - clock_ns(), ALLOWANCE_NS) / 1e9)
        return self.key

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


class _Clock:
    """Paces a round between two bots."""

    def __init__(self) -> None:
        self._due = time.perf_counter_ns()

    def wait(self) -> None:
        time.sleep(max(self._due + FRAME_NS - time.perf_counter_ns(), 0) / 1e9)
        # As in the engines, a frame that is itself late does not shorten the next.
        self._due = max(self._due + FRAME_NS, time.perf_counter_ns() - FRAME_NS // 20)


class RealtimeEngine(Engine):
    """Our simulator at 60 frames a second. It does not wait for a bot that is late."""

    rule_sets = RULE_SETS

    def warm_up(self) -> None:
        """Compile what the frames call."""
        compile_driver()
        compile_extra_calls()
        entry_point(answer, RoundState, int, int)

    def play(self, terms: Terms, seats: tuple[Seat, Seat], logs: list[RoundLog]) -> None:
        """Play a game. One of the seats may be a PersonSeat."""
        loop = RoundLoop(terms.rules())
        log = loop.start_log()
        person = next((seat for seat in seats if isinstance(seat, PersonSeat)), None)
        with ExitStack() as stack:
            threads = {}
            for seat in (seat for seat in seats if seat is not person):
                thread = threads[seat.index] = _BotThread(seat, loop)
                stack.callback(thread.driver.count_missed, logs)
                stack.callback(thread.close)
            for number in range(1, terms.rounds + 1):
                try:
                    _play_round(loop, threads, person)
                finally:
                    logs.append(log.frames.written())
                result = loop.end_round()
                for thread in threads.values():
                    thread.end_round(number, result)
                if person:
                    person.see_result(loop.state.fight, loop.rounds)


def _play_round(loop: RoundLoop, threads: dict[int, _BotThread], person: PersonSeat | None) -> None:
    clock = _Clock()

    def next_keys() -> list[int]:
        """Wait until the next frame is due, and return the keys that each seat then holds."""
        keys = [0, 0]
        if person:
            keys[person.index] = person.keys_after(loop.state.fight)
        else:
            clock.wait()
        for seat, thread in threads.items():
            keys[seat] = thread.key_by_deadline()
        return keys

    loop.start_round()
    loop.play_early_frame(0, 0)
    while loop.state.fight.frame < DELAY and not loop.state.over:
        loop.play_early_frame(*next_keys())
    while loop.run():
        now, views = clock_ns(), loop.views()
        for seat, thread in threads.items():
            thread.offer(views[seat], now)
        for seat, key in enumerate(next_keys()):
            loop.answer(seat, Key(key))
