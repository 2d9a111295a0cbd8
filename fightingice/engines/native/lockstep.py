"""Lockstep games on our simulator. Python runs only for the seats that need it."""

import ctypes

from sparring.core import Seat
from sparring.core.contracts.link import PENDING, Link, LinkState, try_swap
from sparring.core.intrinsics import record_at
from sparring.core.jit import compiled, entry_point
from sparring.fightingice.bot_api.macros import KEYS
from sparring.fightingice.bot_api.replies import RAW
from sparring.fightingice.bot_api.round_loop import (
    PAUSED,
    Asking,
    RoundLoop,
    RoundState,
    advance,
    resume,
)
from sparring.fightingice.bot_api.view import DELAY
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.base import Engine
from sparring.fightingice.engines.py4j_seats import Py4jOffer, answer_break, answer_empty
from sparring.fightingice.replays.log import RoundLog
from sparring.fightingice.rules.tables import RULE_SETS


class NativeEngine(Engine):
    """The default engine."""

    rule_sets = RULE_SETS

    def warm_up(self) -> None:
        """Compile the loop."""
        entry_point(_resume_mirrored, int, int)

    def play(self, terms: Terms, seats: tuple[Seat, Seat], logs: list[RoundLog]) -> None:
        """Play a game. If a seat has a link, the other's bot plays in another process."""
        loop, link = RoundLoop(terms.rules()), seats[0].link or seats[1].link
        log = loop.start_log()
        if link:
            loop.state.link = ctypes.addressof(link.state)
            loop.resume = entry_point(_resume_mirrored, int, int)
        py4j_seats = [seat for seat in seats if Py4jOffer().make_to(seat)]
        for seat in seats:
            if seat.link is link:
                loop.start_bot(seat, Asking.EVERY_FRAME)
        has_py4j = (link and link.swap(len(py4j_seats))) or py4j_seats
        for _ in range(terms.rounds):
            loop.start_round(terms.position)
            try:
                if has_py4j:
                    _open_round(loop, py4j_seats, link)
                while loop.run() and link:
                    link.wait()
                for seat in py4j_seats:
                    seat.act(loop.last_view(seat.index))
            finally:
                logs.append(log.frames.written())
                for seat, times, calls in zip(seats, log.think_times, log.calls, strict=True):
                    seat.think_times.frombytes(bytes(times)[: 8 * calls])
            loop.end_round()


def _open_round(loop: RoundLoop, py4j_seats: list[Seat], link: Link | None) -> None:
    """Play the frames before the first view, on which only py4j AIs press keys."""
    keys = [0, 0]
    for seat in py4j_seats:
        keys[seat.index] = answer_break(seat)
    for frame in range(DELAY + 1):
        if link:
            local = int(loop.state.controllers[1].has_bot)
            keys[1 - local] = link.swap(keys[local])
        loop.play_early_frame(*keys)
        if loop.state.over or frame == DELAY:
            break
        for seat in py4j_seats:
            keys[seat.index] = answer_empty(seat, loop.state.fight.fighters[seat.index].control)


@compiled
def _resume_mirrored(address: int, code: int) -> int:
    """`resume`, swapping keys with the other process. It pauses only when their keys are late."""
    state = record_at(RoundState, address)
    link = record_at(LinkState, state.link)
    local = int(state.controllers[1].has_bot)
    stop = PAUSED if link.posted else resume(address, code)
    while stop == PAUSED:
        theirs = try_swap(link, state.views[local].pad.queue & KEYS)
        if theirs == PENDING:
            break
        state.views[1 - local].pad.queue = RAW + theirs
        stop = advance(state)
    return stop
