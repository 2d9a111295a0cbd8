"""Brings a bot, with its current code, to a step of a stored game."""

import logging
import pdb
import sys
from bdb import BdbQuit
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sparring.core import Bot, Fault, Game, InputError, Outcome, Seat, Timestamp, unknown
from sparring.core.contracts.result import Result
from sparring.core.contracts.schedule import Entrant, Event, Fixture
from sparring.core.contracts.seat import BREAKPOINT
from sparring.core.match import Referee
from sparring.core.pool import seed_globals
from sparring.core.pool.process.marked_output import mark_of
from sparring.core.registry import installed
from sparring.core.registry.names import file_in, split_options
from sparring.tools.debugging.debug_seat import (
    Arrived,
    CountingSeat,
    DebugSeat,
    breakpoints,
    is_same_step,
)
from sparring.tools.debugging.terminal import marking_prints

log = logging.getLogger(__name__)


class DebugSession:
    """One bot in one stored game. `bot` is its label, or the name of a bot to take its place."""

    def __init__(
        self, event: Event, result: Result, bot: str | None, instead_of: str | None
    ) -> None:
        by_label = {it.label: it for it in event.entrants}
        entrants = by_label[result.p1], by_label[result.p2]
        index = _seat_of(entrants, result, instead_of or bot, is_label=bool(instead_of))
        stored = entrants[index]
        named = (
            stored if bot in (None, stored.label, stored.bot) else Entrant(stored.label, str(bot))
        )
        self._event, self._result = event, result
        self._fixture = Fixture(result.number, entrants, result.repeat, result.seed)
        self._game = installed().game(event.game, event.settings)
        self._hook = sys.breakpointhook
        with breakpoints(_ignore):
            player = installed().player(named.bot, event.game, named.options)
        if player.bot is None:
            raise InputError(f"{stored.label} is run by the engine, so it cannot be debugged here.")
        self._seat = DebugSeat(index, stored.label, player, self._fixture.seat_seed(index))
        self._seat.call_seconds = event.limits.call_seconds
        self._retraces = bool(result.replay) and type(self._game).retrace is not Game.retrace
        self._differs = False

    def find_step(self, number: int | None, step: int) -> Timestamp:
        """The time of a step in the round of this number, if the bot was asked then."""
        wanted = Timestamp(1 if number is None else number, step)
        if not self._retraces:
            return wanted
        counting = CountingSeat(self._seat.index)
        for _ in self._game.retrace(self._result.replay, counting):
            if is_same_step(counting.asked[-1], wanted):
                return counting.asked[-1]
        raise InputError(self._why_not(counting.asked, number, step))

    def run(self, stop: Timestamp | None, save: Path | None = None) -> int:
        """Stop at a step, or save its position; or else go through the whole game.

        Returns the exit code, which is 1 if the bot fails.
        """
        seat = self._seat
        seat.stop, seat.arrive = stop, lambda view: self._arrive(view, save)
        try:
            with breakpoints(_ignore if stop else self._hook), marking_prints(self._mark):
                (self._retrace if self._retraces else self._play_again)()
        except Arrived:
            return 0
        except Fault as fault:
            return self._examine(fault)
        except KeyboardInterrupt as interrupt:
            if (self._result.ending, self._result.culprit) != ("timeout", seat.label):
                raise
            pdb.post_mortem(interrupt.__traceback__)  # where it hangs
            return 1
        if stop:
            raise InputError(f"{seat.label} was last asked at {seat.time}, and never at that step.")
        if self._result.culprit == seat.label:
            log.info("%s does not forfeit here, though limits are not applied.", seat.label)
        elif not self._differs:
            log.info("%s repeats the stored game.", seat.label)
        return 0

    def _retrace(self) -> None:
        seat, result = self._seat, self._result
        self._warm_up()
        seed_globals(self._fixture.global_seed(seat.index))
        for difference in self._game.retrace(result.replay, seat):
            if difference and not self._differs:
                self._differs = True
                log.warning(
                    "%s first differs from the stored game at %s: %s. It is still given the stored"
                    " game.",
                    *(seat.label, seat.time, difference),
                )
        if result.ending == "normal":
            scores = result.p1_score, result.p2_score
            seat.finish(Outcome(scores, result.steps, result.replay, result.rounds))

    def _play_again(self) -> None:
        """Without a replay to follow, both bots play again from their seeds."""
        log.info("There is no replay to follow, so the game is played again from its seed.")
        # Only built-in bots share this process with the one that is being debugged.
        current = tuple(replace(it, code="") for it in self._event.entrants)
        with closing(Referee(replace(self._event, entrants=current))) as referee:

            def seating(fixture: Fixture, index: int) -> Seat:
                if index == self._seat.index:
                    return self._seat
                apart = fixture.entrants[index].own_code
                return (referee.remote_seat if apart else referee.local_seat)(fixture, index)

            self._warm_up()
            first, second = (replace(it, code="") for it in self._fixture.entrants)
            fixture = self._fixture._replace(entrants=(first, second))
            seats = seating(fixture, 0), seating(fixture, 1)
            seed_globals(fixture.global_seed(self._seat.index))
            outcome = referee.play_out(seats, fixture.seed)
        self._differs = (*outcome.scores, outcome.steps) != self._result.course[:3]
        if self._differs:
            log.warning(
                "It ended %d:%d after %d steps, unlike the stored game.",
                *outcome.scores,
                outcome.steps,
            )

    def _warm_up(self) -> None:
        kind = self._seat.player.bot
        if kind and kind.warm_up is not Bot.warm_up and (sample := self._game.sample()):
            with breakpoints(_ignore):
                self._seat.warm_up(*sample)

    def _arrive(self, view: Any, save: Path | None) -> None:
        seat = self._seat
        if save:
            self._game.save_position(save, self._result.replay, seat.time, view)
            log.info("Saved the position at %s as %s", seat.time, save)
            return
        log.info("%s is at game %d, %s.", seat.label, self._result.number, seat.time)
        earlier = len(seat.notes)
        with breakpoints(self._hook):
            answer = seat.act_in_debugger(view)
        for note in seat.notes[earlier:]:
            log.info("Its note: %s", note.text)
        log.info("Its answer: %r", answer)

    def _examine(self, fault: Fault) -> int:
        """Report a forfeit, and open pdb where the bot's exception was raised."""
        seat, cause = self._seat, fault.__context__
        if isinstance(cause, BdbQuit) or fault.ending == BREAKPOINT:
            return 0
        who = self._fixture.entrants[fault.seat].label
        log.warning("%s forfeits at %s (%s):\n%s", who, seat.time, fault.ending, fault.detail)
        if fault.seat == seat.index and fault.ending == "error" and cause:
            pdb.post_mortem(cause.__traceback__)
        return 1

    def _mark(self) -> str:
        return mark_of(self._seat, self._result.number)

    def _why_not(self, asked: Sequence[Timestamp], number: int | None, step: int) -> str:
        where = f"in game {self._result.number}"
        if not asked:
            return f"{self._seat.label} was never asked to act {where}."
        rounds = sorted({it.round for it in asked})
        number = rounds[0] if number is None else number
        if number not in rounds:
            choices = f"Choices: {_ranges(rounds)}." if rounds[0] else "Leave out --round."
            return f"There is no round {number} {where}. {choices}"
        steps = [it.step for it in asked if it.round == number]
        time = Timestamp(number, step, asked[0].unit)
        return f"{self._seat.label} was not asked at {time} {where}. Choices: {_ranges(steps)}."


def _seat_of(entrants: Sequence[Entrant], result: Result, name: str | None, is_label: bool) -> int:
    """The seat that a name means. Without a name, it is the only one that suggests itself."""
    labels = [it.label for it in entrants]
    if name in labels:
        return labels.index(name)
    own = [it.own_code for it in entrants]
    if name is None:
        hints = [[label == result.culprit for label in labels], own]
    else:
        base = split_options(name)[0]
        namesakes = [split_options(it.bot)[0] == base for it in entrants]
        hints = [] if is_label else [namesakes, own if file_in(name) else []]
    for hint in hints:
        if sum(hint) == 1:
            return hint.index(True)
    if name is None:
        raise InputError(f"Say which bot with --bot. Choices: {', '.join(labels)}.")
    error = unknown(f"bot of game {result.number}:", name, labels)
    raise error if is_label else InputError(f"{error} Any other needs --instead-of LABEL.")


def _ranges(numbers: Sequence[int]) -> str:
    """Rising numbers in words, such as `1, 3, 5 to 9`."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    return ", ".join(" to ".join(map(str, run)) for run in runs)


def _ignore(*_: Any, **__: Any) -> None:
    """`breakpoint()` does nothing on the way to the step that was asked for."""
