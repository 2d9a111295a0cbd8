"""The round loop, on which matches, real time, evolution, environments and training all run.

Each seat is played by a compiled bot, by a Python bot, or by the loop's caller. `advance` is the
loop itself, for compiled code. `RoundLoop` sets it up and runs it from Python.
"""

import ctypes
from collections.abc import Callable
from enum import IntEnum
from functools import partial
from typing import Annotated, Any

from sparring.core import Bot, InputError, Round, Seat, Timestamp
from sparring.core.contracts.seat import IDLE
from sparring.core.intrinsics import call_at, clock_ns, record_at, store_at
from sparring.core.jit import address_of, compiled, entry_point, inlined
from sparring.core.records import Int64, Record, record
from sparring.fightingice.bot_api.blind_view import BlindView, copier_for, cut_down, listens
from sparring.fightingice.bot_api.hearing import Hearing, hear
from sparring.fightingice.bot_api.macros import next_key, queue_of
from sparring.fightingice.bot_api.policy import Policy, ask, policy_of
from sparring.fightingice.bot_api.replies import CODES, Reply, accept, encode, starts_action
from sparring.fightingice.bot_api.view import (
    DELAY,
    View,
    queue_reply,
    record_key,
    reset_view,
    show,
    snapshot,
)
from sparring.fightingice.positions import FightPosition
from sparring.fightingice.rules.frame_log import FrameLog, log_frame
from sparring.fightingice.rules.motions import may_act
from sparring.fightingice.rules.state import TOO_MANY_PROJECTILES, Fight, copy_fight
from sparring.fightingice.rules.step import final_hp, round_over, start_round, step
from sparring.fightingice.rules.tables import ROUND_FRAMES, Rules
from sparring.fightingice.sound import Generator
from sparring.fightingice.sound.sets import sounds_of

OVER = -1
"""What `advance` returns when the round has ended."""
PAUSED = -2
"""What `advance` returns when a seat that its caller plays must answer."""
_NO_REPLY = -1
_KEPT_FRAMES = 16
_NEARLY_FREE_FRAMES = 4
_final_hp = final_hp.py_func  # type: ignore[attr-defined]


class Asking(IntEnum):
    """The frames on which the round loop asks a seat for an answer."""

    EVERY_FRAME = 0
    WHEN_FREE = 1
    """When its fighter has control and no keys left to send."""
    WHEN_NEARLY_FREE = 2
    """When its fighter can act or is about to. This spares a searching bot most of its work."""


@record
class Controller(Record):
    """Who answers for a seat. Without a bot, it is the loop's caller."""

    asking: Asking
    has_bot: bool
    listens: bool
    """Whether the seat has a BlindView."""
    waiting: bool
    """Whether the loop has paused for its caller to answer for this seat."""
    policy: Policy
    """It is blank unless the bot is compiled."""
    rules: Int64
    """The address of a compiled bot's copy of the rules, so that it cannot change the game's."""
    marker: Int64
    """The address of `Seat.marker`, or 0 if the loop neither marks nor times the bot's calls."""


_NO_BOTS = [(Controller * 2)(Controller(asking), Controller(asking)) for asking in Asking]


@record
class MatchLog(Record):
    """What a match stores about one round: its frames, and how long each call of a bot took."""

    frames: FrameLog
    began_ns: Int64
    calls: Annotated[list[int], 2]
    think_times: Annotated[list[Annotated[list[Int64], ROUND_FRAMES]], 2]


@record
class RoundState(Record):
    """A round in progress. Make one through `RoundLoop`, which keeps its addresses valid."""

    rules: Int64
    queue_reply: Int64
    """Called by address, since building that large function into each caller slows compiling."""
    log: Int64
    link: Int64
    """The addresses of a MatchLog and of the lockstep engine's LinkState, or 0 for none."""
    hearing: Int64
    hear: Int64
    """The addresses of a Hearing, or 0 if no seat listens, and of the function `hear`."""
    controllers: Annotated[list[Controller], 2]
    turn: int
    """The next seat to ask on this frame, or 2 after both."""
    calling: bool
    """Whether the bot of seat `turn` is being called."""
    pausing: bool
    over: bool
    fight: Fight
    """The true state, without the delay."""
    views: Annotated[list[View], 2]
    """A view is up to date on the frames on which its seat is asked, or after `update_view`."""
    past: Annotated[list[Fight], _KEPT_FRAMES]


@compiled
def advance(state: RoundState) -> int:
    """Play on, and return OVER, PAUSED, or the seat of a Python bot that must answer.

    After PAUSED, give an `answer` for each seat whose controller is `waiting`, and call this again.
    It raises InputError if the simulator has no room for a projectile.
    """
    rules = record_at(Rules, state.rules)
    while not state.over:
        while state.turn < 2:
            seat = int(state.turn)
            controller = state.controllers[seat]
            if _is_asked(rules, state, seat):
                update_view(state, seat)
                if controller.has_bot:
                    if controller.listens:
                        cut_down(state.views[seat], record_at(BlindView, state.hearing))
                    _begin_call(state, controller)
                    if not controller.policy.function:
                        return seat
                    own_rules = record_at(Rules, controller.rules)
                    _end_call(state, ask(controller.policy, own_rules, state.views[seat]))
                    continue
                controller.waiting = state.pausing = True
            state.turn += 1
        if state.pausing:
            state.pausing = False
            return PAUSED
        _play_frame(rules, state)
    return OVER


@inlined
def answer(state: RoundState, seat: int, code: int) -> None:
    """Queue a seat's answer to its view: an Action, NOTHING, or RAW plus keys."""
    view = state.views[seat]
    if state.controllers[seat].listens:  # the true facing would tell it what it may not know
        accept(view.pad, code, view.me.facing_right)
    elif not starts_action(view.pad, code) or estimate_is_exact(state, seat):
        accept(view.pad, code, state.fight.fighters[seat].facing_right)
    else:
        call_at(state.queue_reply, (state.rules, view, code))


@inlined
def update_view(state: RoundState, seat: int) -> None:
    """Put the delayed frame in a seat's view. Before frame DELAY there is none."""
    if state.fight.frame >= DELAY:
        delayed = state.past[(state.fight.frame - DELAY) % _KEPT_FRAMES]
        show(state.views[seat], delayed, state.fight.fighters[seat].control)


@inlined
def estimate_is_exact(state: RoundState, seat: int) -> bool:
    """Whether a seat's estimate of the present, which costs DELAY frames, would be the true state.

    The estimate lacks only the opponent's keys, which do nothing while the opponent cannot act.
    """
    opponent = record_at(Rules, state.rules).characters[1 - seat]
    for age in range(1, DELAY + 1):
        before = state.past[(state.fight.frame - age) % _KEPT_FRAMES]
        if may_act(opponent, before.fighters[1 - seat]):
            return False
    return True


@inlined
def _is_asked(rules: Rules, state: RoundState, seat: int) -> bool:
    asking, fighter = state.controllers[seat].asking, state.fight.fighters[seat]
    if asking == Asking.WHEN_FREE:
        return fighter.control and state.views[seat].pad.queue == 0
    if asking == Asking.WHEN_NEARLY_FREE:
        return fighter.remaining <= _NEARLY_FREE_FRAMES or may_act(rules.characters[seat], fighter)
    return True


@inlined
def _play_frame(rules: Rules, state: RoundState) -> None:
    fight, first, second = state.fight, next_key(state.views[0].pad), next_key(state.views[1].pad)
    step(rules, fight, first, second)
    if fight.overflowed:
        raise InputError(TOO_MANY_PROJECTILES)
    copy_fight(state.past[fight.frame % _KEPT_FRAMES], fight)
    if state.hearing:
        before = state.past[(fight.frame - 1) % _KEPT_FRAMES]
        call_at(state.hear, (state.hearing, rules, before, fight))
    record_key(state.views[0], first)
    record_key(state.views[1], second)
    if state.log:
        log_frame(record_at(MatchLog, state.log).frames, fight)
    state.controllers[0].waiting = state.controllers[1].waiting = False
    state.over = round_over(rules, fight)
    state.turn = 0 if fight.frame >= DELAY else 2


@inlined
def _begin_call(state: RoundState, controller: Controller) -> None:
    state.calling = True
    if controller.marker:
        # The supervisor needs only a number that differs from call to call, and the clock is slow.
        stamp = int(state.fight.frame)
        if state.log:
            stamp = record_at(MatchLog, state.log).began_ns = clock_ns()
        store_at(controller.marker, stamp)


@inlined
def _end_call(state: RoundState, code: int) -> None:
    seat = int(state.turn)
    state.calling, state.turn = False, seat + 1
    if state.controllers[seat].marker:
        store_at(state.controllers[seat].marker, IDLE)
        if state.log:
            log = record_at(MatchLog, state.log)
            log.think_times[seat, log.calls[seat]] = max(clock_ns() - log.began_ns, 0)
            log.calls[seat] += 1
    answer(state, seat, code)


@compiled
def resume(address: int, code: int) -> int:
    """`advance`, after taking the answer of the Python bot that was called, if one was.

    The RoundState is given by its address, which is quicker to pass from Python than a record.
    """
    state = record_at(RoundState, address)
    if code != _NO_REPLY:
        _end_call(state, code)
    return advance(state)


@compiled
def _start(state: RoundState, number: int) -> None:
    start_round(record_at(Rules, state.rules), state.fight)
    state.turn, state.calling, state.pausing, state.over = 2, False, False, False
    for seat in range(2):
        reset_view(state.views[seat], seat, number)
        if state.log:
            record_at(MatchLog, state.log).calls[seat] = 0


@compiled
def _play_early_frame(state: RoundState, first_key: int, second_key: int) -> None:
    state.views[0].pad.queue, state.views[1].pad.queue = first_key, second_key
    _play_frame(record_at(Rules, state.rules), state)


def compile_extra_calls() -> tuple[Callable[..., None], Callable[..., None]]:
    """Compile or load what `play_early_frame` and `last_view` call. Few games need them."""
    return (
        entry_point(_play_early_frame, RoundState, int, int),
        entry_point(update_view, RoundState, int),
    )


class RoundLoop:
    """The rounds of one game, with the real delay. You play the seats that are given no bot.

    Call `start_round`, then `run` until it returns False, and then `end_round`. While `run` returns
    True, give an `answer` to each of the `views`.
    """

    def __init__(
        self, rules: Rules, asking: Asking = Asking.EVERY_FRAME, state: RoundState | None = None
    ) -> None:
        """`asking` is for the seats that you play. `state` is a record to reuse."""
        if type(rules) is not Rules:
            raise TypeError("A RoundLoop takes Rules, such as those of Terms.rules().")
        self.rules, self.state = rules, (state := state or RoundState())
        self.rounds: list[Round] = []
        """The results of the rounds that have ended."""
        state.rules, state.log, state.over = ctypes.addressof(rules), 0, True
        self.hearing: Hearing | None = None
        """The round's sounds, once a seat listens."""
        state.hearing = 0
        state.queue_reply = address_of(queue_reply, Rules, View, int)
        state.controllers = _NO_BOTS[asking]  # type: ignore[assignment]
        self.resume = entry_point(resume, int, int)
        """The compiled function that `run` calls. An engine may replace it with a wrapper."""
        self._seats: dict[int, Seat] = {}
        self._bots: dict[int, tuple[Seat | Bot, Callable[[Any, Rules], Any], Any, Rules]] = {}

    def start_bot(
        self,
        seat: Seat,
        asking: Asking | None = None,
        shared_rules: Rules | None = None,
        started: bool = False,
    ) -> None:
        """Start a seat's bot, unless it is `started` already, and let it play that seat.

        By default it is asked on every frame, unless it is compiled and has `only_when_free`. A
        compiled bot reads `shared_rules` in place of its own copy, which speeds a batch up.
        """
        rules, controller = self.rules.copy(), self.state.controllers[seat.index]
        if not started:
            seat.start(rules)
        seat.clock = partial(time_in, self.state)
        actor: Seat | Bot = seat
        policy = seat.call(policy_of, seat.bot, loading=True) if hasattr(seat, "bot") else None
        if policy or type(seat).act is Seat.act:  # the loop's clock costs less than the seat's
            actor = seat.bot
            controller.marker = ctypes.addressof(ctypes.c_int64.from_buffer(seat.marker))
        if policy:
            rules = shared_rules or self.rules.copy()
            controller.policy, controller.rules = policy, ctypes.addressof(rules)
        skips = policy and getattr(actor, "only_when_free", False)
        default = Asking.WHEN_FREE if skips else Asking.EVERY_FRAME
        controller.has_bot, controller.asking = True, default if asking is None else asking
        self._seats[seat.index] = seat
        view = self.state.views[seat.index]
        self._bots[seat.index] = actor, snapshot, view, rules
        if listens(seat):
            seat.call(_address_of_hear, loading=True)
            heard = self.listen(seat.index).heard
            self._bots[seat.index] = actor, copier_for(seat, view), heard, rules

    def listen(self, seat: int) -> Hearing:
        """Make a seat one that listens, before a round starts. Until then no audio is mixed."""
        if self.hearing is None:
            self.hearing = Hearing()
        self._bank = sounds_of(self.rules).bank
        self.hearing.bank = ctypes.addressof(self._bank)
        self.state.hearing, self.state.hear = ctypes.addressof(self.hearing), _address_of_hear()
        self.state.controllers[seat].listens = True
        return self.hearing

    def start_log(self) -> MatchLog:
        """Log each round, and time the bots' calls. Each round overwrites the log of the last."""
        self._log = MatchLog()
        self.state.log = ctypes.addressof(self._log)
        return self._log

    def start_round(self, position: FightPosition | None = None) -> None:
        """Set the next round up, at its start or so that the first views show `position`."""
        entry_point(_start, RoundState, int)(self.state, len(self.rounds) + 1)
        if self.hearing:
            self.hearing.generator = Generator()
        if position is not None:
            self._start_from(position)

    def _start_from(self, position: FightPosition) -> None:
        """Set a position up, and play the frames of the delay with its keys."""
        state, start = self.state, position.fight(self.rules)
        state.fight = state.past[start.frame % _KEPT_FRAMES] = start
        if state.log:
            self._log.frames.start_from(start)
        keys = position.p1.keys, position.p2.keys
        for view, fighter in zip(state.views, start.fighters, strict=True):
            view.pad = fighter.pad
        play = entry_point(_play_frame, Rules, RoundState)
        for frame in range(DELAY):
            for view, own in zip(state.views, keys, strict=True):
                view.pad.queue = queue_of(own[frame : frame + 1])
            play(self.rules, state)
            if state.over:
                raise InputError("In this position, the round ends before a bot can act.")
        for view, fighter, own in zip(state.views, start.fighters, keys, strict=True):
            view.delayed_pad, view.pad.queue = fighter.pad, queue_of(own[DELAY:])

    def play_early_frame(self, first_key: int, second_key: int) -> None:
        """Play one of the DELAY + 1 frames before the first view. `run` gives those no keys."""
        compile_extra_calls()[0](self.state, first_key, second_key)

    def last_view(self, seat: int) -> View:
        """A seat's view after the last frame of a round, for which `run` asks no answer."""
        compile_extra_calls()[1](self.state, seat)
        return snapshot(self.state.views[seat], self.rules)

    def run(self) -> bool:
        """Play until you must answer (True) or the round ends (False). A bot may raise Fault."""
        play, address = self.resume, ctypes.addressof(self.state)
        bots, code = self._bots, _NO_REPLY
        try:
            while (seat := play(address, code)) >= 0:
                actor, copy, view, rules = bots[seat]
                reply = actor.act(copy(view, rules))
                try:
                    code = CODES[key] if (key := id(reply)) in CODES else encode(reply)
                except ValueError as error:
                    raise self._seats[seat].illegal(reply, str(error)) from None
        except BaseException as error:
            raise self.blame(error) from None
        return seat == PAUSED

    def views(self) -> dict[int, View]:
        """The view of each seat for whose answer `run` has stopped."""
        seats = (seat for seat in (0, 1) if self.state.controllers[seat].waiting)
        return {seat: snapshot(self.state.views[seat], self.rules) for seat in seats}

    def answer(self, seat: int, reply: Reply) -> None:
        """Answer for a seat in `views`, as a bot's `act` would. No answer counts as None."""
        if seat not in (0, 1) or not self.state.controllers[seat].waiting:
            raise ValueError(f"The round is not waiting for seat {seat!r}.")
        entry_point(answer, RoundState, int, int)(self.state, seat, encode(reply))

    def end_round(self) -> Round:
        """Tell the bots the result of the round that is over, and return it."""
        fight = self.state.fight
        points = _final_hp(self.rules, fight.fighters[0]), _final_hp(self.rules, fight.fighters[1])
        self.rounds.append(Round(points, fight.frame + 1))
        for seat in self._seats.values():
            seat.end_round(self.rounds[-1])
        return self.rounds[-1]

    def blame(self, error: BaseException) -> BaseException:
        """What to raise for an exception from `advance`: a Fault, if a bot was being called."""
        calling, self.state.calling = self.state.calling, False
        seat = self._seats[self.state.turn] if calling else None
        if seat is None or self._bots[seat.index][0] is seat:  # `Seat.act` has judged it already
            return error
        seat.marker[0] = IDLE
        return seat.blame(error)


def _address_of_hear() -> int:
    return address_of(hear, int, Rules, Fight, Fight)


def time_in(state: RoundState) -> Timestamp:
    """The frame that was played last, after which the bots are asked."""
    return Timestamp(state.views[0].round, state.fight.frame)


def first_view(rules: Rules, seat: int = 0, position: FightPosition | None = None) -> View:
    """The first view that a seat has in a game, on which to try a bot."""
    loop = RoundLoop(rules)
    loop.start_round(position)
    loop.run()
    return snapshot(loop.state.views[seat], rules)
