"""Lockstep games on our simulator. Python runs only for the seats that need it."""

import ctypes
from typing import Annotated, NamedTuple, cast

from sparring.core import Bot, InputError, Seat
from sparring.core.contracts.link import PENDING, Link, LinkState, try_swap
from sparring.core.contracts.seat import IDLE
from sparring.core.intrinsics import clock_ns, record_at, store_at
from sparring.core.jit import compiled, entry_point, inlined
from sparring.core.records import Int64, Record, record
from sparring.fightingice.bot_api.policy import Policy, ask, policy_of
from sparring.fightingice.bot_api.replies import CODES, NOTHING, encode
from sparring.fightingice.bot_api.round_loop import (
    Duel,
    look,
    play_keys,
    play_replies,
    sighted,
    start_duel,
)
from sparring.fightingice.bot_api.view import View, key_for, snapshot
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.base import Engine, round_of
from sparring.fightingice.replays.log import Logbook, RoundLog, write_frame
from sparring.fightingice.rules.state import MAX_PROJECTILES
from sparring.fightingice.rules.step import round_over
from sparring.fightingice.rules.tables import ROUND_FRAMES, RULE_SETS, Rules

_OVER, _WAITING = -1, -2
"""What the compiled loop returns, other than the seat of a Python bot that must answer."""


@record
class Corner(Record):
    """A seat, as the compiled loop knows it."""

    reply: int
    absent: bool
    """Its bot plays in another process's copy of the game."""
    policy: Policy
    """Blank for a Python bot."""
    rules: Rules
    """The bot's own copy, so that a slip of its cannot change the game."""
    marker: Int64
    """The address of `Seat.marker`; or 0 for a seat that times its calls itself."""
    calls: int
    think_times: Annotated[list[Int64], ROUND_FRAMES]


@record
class Lockstep(Record):
    """All that a game needs, in one argument."""

    rules: Rules
    duel: Duel
    corners: Annotated[list[Corner], 2]
    answered: int
    """How many seats are done with this frame."""
    asking: bool
    """Whether the loop is waiting for a Python bot."""
    book: Logbook
    link: Int64
    """The address of a LinkState, if a corner is absent."""


class _PythonBot(NamedTuple):
    actor: Seat | Bot
    view: View
    rules: Rules


class NativeEngine(Engine):
    """The default engine."""

    rule_sets = RULE_SETS

    def warm_up(self) -> None:
        """Compile the loop."""
        entry_point(_start_round, Lockstep, int)
        entry_point(_advance, int, int)

    def play(self, terms: Terms, seats: tuple[Seat, Seat], logs: list[RoundLog]) -> None:
        """Play a game."""
        bout, link = Lockstep(rules=terms.rules()), seats[0].link or seats[1].link
        bout.link = ctypes.addressof(link.state) if link else 0
        bots = [_started(seat, bout, terms.rules()) for seat in seats]
        for number in range(1, terms.rounds + 1):
            entry_point(_start_round, Lockstep, int)(bout, number)
            try:
                _play_round(bout, seats, bots, link)
            except BaseException as error:
                raise _blamed(error, seats) from None
            finally:
                logs.append(bout.book.written())
                for seat, corner in zip(seats, bout.corners, strict=True):
                    seat.think_times.frombytes(bytes(corner.think_times)[: 8 * corner.calls])
            if bout.duel.fight.overflowed:
                raise InputError(f"These tables put over {MAX_PROJECTILES} projectiles in flight.")
            for seat in seats:
                seat.end_round(round_of(logs[-1], terms))


def _started(seat: Seat, bout: Lockstep, rules: Rules) -> _PythonBot:
    """Start a seat, and set its corner up."""
    corner = bout.corners[seat.index]
    actor: Seat | Bot = seat
    corner.rules, corner.absent = rules, bool(bout.link and not seat.link)
    seat.start(rules)
    if hasattr(seat, "bot"):
        policy = seat.call(policy_of, seat.bot, loading=True)
        corner.policy = policy or Policy()
        if policy or type(seat).act is Seat.act:  # the loop's clock costs less than the seat's
            corner.marker = ctypes.addressof(ctypes.c_int64.from_buffer(seat.marker))
            actor = seat.bot
    return _PythonBot(actor, bout.duel.views[seat.index], rules)


def _play_round(
    bout: Lockstep, seats: tuple[Seat, Seat], bots: list[_PythonBot], link: Link | None
) -> None:
    advance, address, code = entry_point(_advance, int, int), ctypes.addressof(bout), NOTHING
    while (asked := advance(address, code)) != _OVER:
        if asked == _WAITING:
            cast(Link, link).wait()
            continue
        actor, view, rules = bots[asked]
        reply = actor.act(snapshot(view, rules))
        try:
            code = CODES[key] if (key := id(reply)) in CODES else encode(reply)
        except ValueError as error:
            raise seats[asked].illegal(reply, str(error)) from None


def _blamed(error: BaseException, seats: tuple[Seat, Seat]) -> BaseException:
    """An exception from a bot that the loop called leaves its seat's marker set."""
    for seat in seats:
        if seat.marker[0] != IDLE:
            seat.marker[0] = IDLE
            return seat.blame(error)
    return error


@compiled
def _start_round(bout: Lockstep, number: int) -> None:
    start_duel(bout.rules, bout.duel, number)
    bout.answered = 2
    for seat in range(2):
        bout.corners[seat].reply = NOTHING
        bout.corners[seat].calls = 0


@compiled
def _advance(address: int, reply: int) -> int:
    """Take any reply that was asked for, and play until Python is needed or the round ends.

    The Lockstep is given by its address, which is quicker to pass than a record.
    """
    bout = record_at(Lockstep, address)
    if bout.asking:
        bout.asking = False
        _end_call(bout, reply)
    while True:
        while bout.answered < 2:
            corner, view = bout.corners[bout.answered], bout.duel.views[bout.answered]
            if corner.absent:
                bout.answered += 1
                continue
            look(bout.duel, bout.answered)
            _begin_call(corner)
            if not corner.policy.function:
                bout.asking = True
                return int(bout.answered)
            _end_call(bout, ask(corner.policy, corner.rules, view))
        if not _play_frame(bout):
            return _WAITING
        write_frame(bout.book, bout.duel.fight)
        if round_over(bout.rules, bout.duel.fight):
            return _OVER
        if sighted(bout.duel):
            bout.answered = 0


@inlined
def _play_frame(bout: Lockstep) -> bool:
    """Play the replies, unless the keys of another process have yet to come."""
    rules, duel, first, second = bout.rules, bout.duel, bout.corners[0], bout.corners[1]
    if not bout.link:
        play_replies(rules, duel, first.reply, second.reply)
        return True
    link, seat = record_at(LinkState, bout.link), int(first.absent)
    mine = link.value if link.posted else key_for(rules, duel.views[seat], bout.corners[seat].reply)
    theirs = try_swap(link, mine)
    if theirs != PENDING:
        play_keys(rules, duel, theirs if seat else mine, mine if seat else theirs)
    return theirs != PENDING


@inlined
def _begin_call(corner: Corner) -> None:
    if corner.marker:
        corner.think_times[corner.calls] = began = clock_ns()
        store_at(corner.marker, began)


@inlined
def _end_call(bout: Lockstep, reply: int) -> None:
    corner = bout.corners[bout.answered]
    corner.reply = reply
    bout.answered += 1
    if corner.marker:
        store_at(corner.marker, IDLE)
        corner.think_times[corner.calls] = max(clock_ns() - corner.think_times[corner.calls], 0)
        corner.calls += 1
