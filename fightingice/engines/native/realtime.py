"""Real time: our simulator on the engines' clock."""

import threading
import time
from contextlib import ExitStack, closing
from queue import SimpleQueue

from sparring.core import Round, Seat
from sparring.core.intrinsics import clock_ns
from sparring.core.jit import compiled, entry_point
from sparring.fightingice.bot_api.view import DELAY
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.base import Engine, round_of
from sparring.fightingice.engines.bot_driver import (
    ALLOWANCES_NS,
    FRAME_NS,
    BotDriver,
    compile_driver,
)
from sparring.fightingice.replays.log import Logbook, RoundLog, write_frame
from sparring.fightingice.rules.state import Fight
from sparring.fightingice.rules.step import round_over, start_round, step
from sparring.fightingice.rules.tables import RULE_SETS, Rules


class _Controller:
    """A bot's thread, as the engines have one: a frame that comes while it thinks is lost."""

    def __init__(self, pilot: BotDriver) -> None:
        self.pilot, self.key = pilot, 0
        self.failure: Exception | None = None
        self.idle = threading.Event()
        self.idle.set()
        self._frames: SimpleQueue[tuple[int, Fight, bool, int] | None] = SimpleQueue()
        threading.Thread(target=self._serve, daemon=True).start()

    def offer(self, number: int, delayed: Fight, control: bool, now: int) -> None:
        if self.failure:
            raise self.failure
        if self.idle.is_set():
            self.idle.clear()
            self._frames.put((number, delayed, control, now))

    def end_round(self, number: int, result: Round) -> None:
        """The engines pause between rounds, long enough for a late answer to be forgotten."""
        self.idle.wait()
        if self.failure:
            raise self.failure
        self.key = 0
        self.pilot.end_round(number, result)

    def close(self) -> None:
        self._frames.put(None)

    def _serve(self) -> None:
        while frame := self._frames.get():
            try:
                self.key = self.pilot.answer_fight(*frame)
            except Exception as error:
                self.failure = error
            self.idle.set()


class RealtimeEngine(Engine):
    """Our simulator at 60 frames a second. It waits for nobody."""

    rule_sets = RULE_SETS

    def warm_up(self) -> None:
        """Compile the frame."""
        compile_driver()
        entry_point(start_round, Rules, Fight)
        entry_point(_play_frame, Rules, Fight, Logbook, int, int)

    def play(self, terms: Terms, seats: tuple[Seat, Seat], logs: list[RoundLog]) -> None:
        """Play a game."""
        with ExitStack() as stack:
            controllers = []
            for seat in seats:
                pilot = BotDriver(seat, terms.rules(), ALLOWANCES_NS["native"])
                stack.callback(pilot.count_missed, logs)
                controllers.append(stack.enter_context(closing(_Controller(pilot))))
            for number in range(1, terms.rounds + 1):
                book = Logbook()
                try:
                    _play_round(terms.rules(), number, controllers, book)
                finally:
                    logs.append(book.written())
                for controller in controllers:
                    controller.end_round(number, round_of(logs[-1], terms))


def _play_round(rules: Rules, number: int, controllers: list[_Controller], book: Logbook) -> None:
    fight, past = Fight(), []
    entry_point(start_round, Rules, Fight)(rules, fight)
    play_frame = entry_point(_play_frame, Rules, Fight, Logbook, int, int)
    due = time.perf_counter_ns()
    while play_frame(rules, fight, book, controllers[0].key, controllers[1].key):
        # As in the engines, a frame that is itself late does not shorten the next.
        due, now = max(due, time.perf_counter_ns() - FRAME_NS // 20) + FRAME_NS, clock_ns()
        past.append(Fight.from_buffer_copy(fight))
        if len(past) > DELAY:
            delayed = past.pop(0)
            for controller, fighter in zip(controllers, fight.fighters, strict=True):
                controller.offer(number, delayed, fighter.control, now)
        time.sleep(max(due - time.perf_counter_ns(), 0) / 1e9)


@compiled
def _play_frame(rules: Rules, fight: Fight, book: Logbook, first: int, second: int) -> bool:
    """Whether the round goes on."""
    step(rules, fight, first, second)
    write_frame(book, fight)
    return not round_over(rules, fight)
