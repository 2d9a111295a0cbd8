"""Lockstep games on our simulator. Python runs only for the seats that need it."""

import ctypes
from typing import Annotated

from sparring.core import InputError, Seat
from sparring.core.intrinsics import clock_ns, record_at, store_at
from sparring.core.jit import compiled, entry_point, inlined
from sparring.core.link import PENDING, Link, LinkState, try_swap
from sparring.core.records import Int64, Record, record
from sparring.core.seat import IDLE
from sparring.fightingice.duel import Duel, look, play_keys, play_replies, sighted, start_duel
from sparring.fightingice.engines.base import Engine, round_of
from sparring.fightingice.log import Logbook, RoundLog, write_frame
from sparring.fightingice.policy import Policy, ask, policy_of
from sparring.fightingice.replies import NOTHING, encode
from sparring.fightingice.simulator import round_over
from sparring.fightingice.state import MAX_PROJECTILES
from sparring.fightingice.tables import ROUND_FRAMES, RULE_SETS, Rules
from sparring.fightingice.terms import Terms
from sparring.fightingice.view import View, key_for, snapshot

_OVER, _ASKING, _WAITING = range(3)
"""Why the compiled loop has returned: the round has ended, or it needs a Python bot or the link."""


@record
class Corner(Record):
    """A seat, as the compiled loop knows it."""

    reply: int
    policy: Policy
    """Blank for a Python bot, which needs none of the fields below."""
    rules: Rules
    """The bot's own copy, so that a slip of its cannot change the game."""
    marker: Int64
    """The address of `Seat.marker`."""
    calls: int
    think_times: Annotated[list[Int64], ROUND_FRAMES]


@record
class Bout(Record):
    """All that a game needs, in one argument."""

    rules: Rules
    duel: Duel
    corners: Annotated[list[Corner], 2]
    book: Logbook
    link: Int64
    """The address of a LinkState, if another process plays one seat in its own copy of the game."""
    own_seat: int
    """With a link, the seat that this process plays."""


class NativeEngine(Engine):
    """The default engine."""

    rule_sets = RULE_SETS

    def warm_up(self) -> None:
        """Compile the loop."""
        entry_point(_start_round, Bout, int)
        entry_point(_advance, Bout)

    def play(self, terms: Terms, seats: tuple[Seat, Seat], logs: list[RoundLog]) -> None:
        """Play a game."""
        bout = Bout(rules=terms.rules())
        in_python = []
        link = seats[0].link or seats[1].link
        for seat, corner, view in zip(seats, bout.corners, bout.duel.views, strict=True):
            rules = corner.rules = terms.rules()
            seat.start(rules)
            if seat.link:
                bout.link, bout.own_seat = ctypes.addressof(seat.link.state), seat.index
            elif link:
                continue
            if policy := seat.call(policy_of, getattr(seat, "bot", None), loading=True):
                corner.policy = policy
                corner.marker = ctypes.addressof(ctypes.c_int64.from_buffer(seat.marker))
            else:
                in_python.append((seat, corner, view, rules))
        for number in range(1, terms.rounds + 1):
            entry_point(_start_round, Bout, int)(bout, number)
            try:
                _play_round(bout, in_python, link)
            except Exception as error:
                raise _blamed(error, seats) from None
            finally:
                logs.append(bout.book.written())
                for seat, corner in zip(seats, bout.corners, strict=True):
                    seat.think_times.frombytes(bytes(corner.think_times)[: 8 * corner.calls])
            if bout.duel.fight.overflowed:
                raise InputError(f"These tables put over {MAX_PROJECTILES} projectiles in flight.")
            for seat in seats:
                seat.end_round(round_of(logs[-1], terms))


def _play_round(
    bout: Bout, in_python: list[tuple[Seat, Corner, View, Rules]], link: Link | None
) -> None:
    advance = entry_point(_advance, Bout)
    while reason := advance(bout):
        if link and reason == _WAITING:
            link.wait()
            continue
        for seat, corner, view, rules in in_python:
            reply = seat.act(snapshot(view, rules))
            try:
                corner.reply = encode(reply)
            except ValueError as error:
                raise seat.illegal(reply, str(error)) from None


def _blamed(error: Exception, seats: tuple[Seat, Seat]) -> BaseException:
    """An exception from a compiled policy leaves its seat's marker set."""
    for seat in seats:
        if seat.marker[0] != IDLE:
            seat.marker[0] = IDLE
            return seat.blame(error)
    return error


@compiled
def _start_round(bout: Bout, number: int) -> None:
    start_duel(bout.rules, bout.duel, number)
    for seat in range(2):
        bout.corners[seat].reply = NOTHING
        bout.corners[seat].calls = 0


@compiled
def _advance(bout: Bout) -> int:
    """Play until Python is needed or the round ends, and say which."""
    duel, first, second = bout.duel, bout.corners[0], bout.corners[1]
    seats = range(bout.own_seat, bout.own_seat + 1) if bout.link else range(2)
    while True:
        if not bout.link:
            play_replies(bout.rules, duel, first.reply, second.reply)
        elif not _play_linked(bout):
            return _WAITING
        write_frame(bout.book, duel.fight)
        if round_over(bout.rules, duel.fight):
            return _OVER
        if sighted(duel):
            needs_python = False
            for seat in seats:
                look(duel, seat)
                _consult(bout.corners[seat], duel.views[seat])
                needs_python |= not bout.corners[seat].policy.function
            if needs_python:
                return _ASKING


@inlined
def _play_linked(bout: Bout) -> bool:
    """Swap keys with the other process and play a frame, unless its keys have yet to come."""
    link, seat = record_at(LinkState, bout.link), bout.own_seat
    view, reply = bout.duel.views[seat], bout.corners[seat].reply
    mine = link.value if link.posted else key_for(bout.rules, view, reply)
    theirs = try_swap(link, mine)
    if theirs != PENDING:
        play_keys(bout.rules, bout.duel, theirs if seat else mine, mine if seat else theirs)
    return theirs != PENDING


@inlined
def _consult(corner: Corner, view: View) -> None:
    """`Seat.act`, for a compiled policy."""
    if corner.policy.function:
        began = clock_ns()
        store_at(corner.marker, began)
        corner.reply = ask(corner.policy, corner.rules, view)
        store_at(corner.marker, IDLE)
        corner.think_times[corner.calls] = max(clock_ns() - began, 0)
        corner.calls += 1
