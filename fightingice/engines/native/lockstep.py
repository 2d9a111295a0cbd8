"""Lockstep games on our simulator. Python runs only for the seats that need it."""

import ctypes

from sparring.core import Seat
from sparring.core.contracts.link import PENDING, LinkState, try_swap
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
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.base import Engine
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
        for seat in seats:
            if seat.link is link:
                loop.start_bot(seat, Asking.EVERY_FRAME)
        for _ in range(terms.rounds):
            loop.start_round(terms.position)
            try:
                while loop.run() and link:
                    link.wait()
            finally:
                logs.append(log.frames.written())
                for seat, times, calls in zip(seats, log.think_times, log.calls, strict=True):
                    seat.think_times.frombytes(bytes(times)[: 8 * calls])
            loop.end_round()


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
