"""One worker: it plays games in child processes, and decides who is to blame for a failure.

A bot with its own code has a process to itself, which it shares only with the game and a built-in
opponent. Two such bots each step a copy of the game, if the game allows it. Otherwise, and whenever
blame is in doubt, the game has a process and each bot has another.
"""

import logging
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from uuid import uuid4

from sparring.core.contracts.result import Result, result_of
from sparring.core.contracts.seat import Fault, LoadError
from sparring.core.errors import EngineError
from sparring.core.pool.host import HostProcesses, Job
from sparring.core.pool.process.child import Died
from sparring.core.pool.process.fork_server import fork_server
from sparring.core.pool.process.lifetime import available_cores, scratch_folder
from sparring.core.registry import installed
from sparring.core.registry.bot_files import FileChanged
from sparring.core.stats.timing import TimeHistogram

ATTEMPTS = 3
_LIMITS = {"timeout", "memory"}
"""The endings that a built-in bot can have through the user's options, with no fault of ours."""
_NO_LIMIT = float("inf")
_QUICK_MS = 0.004
_core_pairs = threading.Semaphore(max(1, available_cores() // 2))
_next_in_line = threading.Lock()
"""Held while waiting for a pair of cores, so that a worker cannot retake one out of turn."""
log = logging.getLogger(__name__)


class _InDoubt(Exception):
    """Raised when a game fails in a process that more than one party could have broken."""


class Supervisor:
    """A bot's hang, crash or use of memory costs it that game and no other."""

    def __init__(self, job: Job) -> None:
        self._event = event = job.event
        self._game = installed().game(event.game, event.settings)
        self._hosts = HostProcesses(job)
        self._own_code = {it.label for it in event.entrants if it.own_code}
        self._built_in = {it.label for it in event.entrants if it.plugin and not it.own_code}
        self._link = scratch_folder() / uuid4().hex
        self._quick_pairs: set[tuple[str, ...]] = set()
        self._cancelled = False

    def prepare(self) -> None:
        """Fill the compiler's cache, so that other workers need only read it."""
        with suppress(Died, EngineError, Fault):  # it will happen again, and be judged, in a game
            if self._built_in:
                self._hosts.get(None).ask("prepare")

    def play(self, numbers: Iterable[int]) -> Iterator[Result]:
        """The results of these games. Those of one pair are in order."""
        by_owners: dict[tuple[str, ...], deque[int]] = {}
        for number in numbers:
            by_owners.setdefault(self._owners(number), deque()).append(number)
        for owners, pending in by_owners.items():
            while pending:
                try:
                    for result in self._attempt(owners, list(pending)):
                        if result.culprit and self._is_ours(result):
                            raise _InDoubt(result.detail)
                        pending.popleft()
                        yield result
                except (_InDoubt, EngineError) as failure:
                    for label in *owners, None:
                        self._hosts.drop(label)
                    yield self._settle(pending.popleft(), failure)

    def cancel(self) -> None:
        """From another thread: make `play` fail now."""
        self._cancelled = True
        self._hosts.kill()
        if server := fork_server():
            server.interrupt()

    def close(self, patience: float = 0) -> None:
        """End its processes."""
        self._hosts.close(patience)
        with suppress(OSError):
            self._link.unlink()

    def _owners(self, number: int) -> tuple[str, ...]:
        """The bots of a game that bring their own code."""
        entrants, pairs = self._event.entrants, self._event.pairs
        pair = (entrants[place] for place in pairs[number % len(pairs)])
        return tuple(entrant.label for entrant in pair if entrant.own_code)

    def _attempt(self, owners: tuple[str, ...], numbers: list[int]) -> Iterator[Result]:
        """Play some games in the quickest safe way, and yield at least the first one's result."""
        if self._event.realtime or (len(owners) == 2 and not self._game.mirrors):
            return self._play_apart(numbers, final=False)
        if owners in self._quick_pairs:
            return self._play_on_two_cores(owners, numbers)
        if len(owners) == 2:
            return self._play_mirrored(owners, numbers)
        return self._play_together(owners[0] if owners else None, numbers)

    def _play_together(self, owner: str | None, numbers: list[int]) -> Iterator[Result]:
        limits = self._event.limits
        seconds = limits.idle_seconds if self._game.mirrors else limits.loading_seconds
        results = self._stream(owner, "play_here", numbers, seconds=seconds if owner else _NO_LIMIT)
        done = 0
        try:
            for result in results:
                done += 1
                yield result
        except Died as death:
            if done < len(numbers):
                yield self._forfeit(numbers[done], death, owner, is_alone=False)

    def _play_apart(self, numbers: list[int], final: bool) -> Iterator[Result]:
        try:
            yield from self._stream(None, "play_apart", numbers, final, seconds=_NO_LIMIT)
        except Died as death:
            raise EngineError(f"The game's process failed. {death}") from None

    def _play_on_two_cores(self, owners: tuple[str, ...], numbers: list[int]) -> Iterator[Result]:
        """Play when two cores are free. On one core, quick bots would mostly wait for switches."""
        with _next_in_line:
            _core_pairs.acquire()
        try:
            yield from self._play_mirrored(owners, numbers)
        finally:
            _core_pairs.release()

    def _play_mirrored(self, owners: tuple[str, ...], numbers: list[int]) -> Iterator[Result]:
        from sparring.core.contracts.link import clear_link  # it needs numba

        first, second = (self._hosts.get(owner).pid for owner in owners)
        clear_link(self._link, (first, second))
        seconds = self._event.limits.idle_seconds
        streams = [
            self._stream(owner, "play_mirrored", numbers, self._link, side, seconds=seconds)
            for side, owner in enumerate(owners)
        ]
        for number in numbers:
            sides = [self._next_side(number, *each) for each in zip(owners, streams, strict=True)]
            if not all(side and side.ending == "normal" for side in sides):
                break
            result = _joined(*sides)
            if number == numbers[-1]:
                (self._quick_pairs.add if _are_quick(result) else self._quick_pairs.discard)(owners)
            yield result
        else:
            sides = []
        for stream in streams:
            with suppress(Died):  # it is replaced before its next game
                deque(stream, maxlen=0)
        if sides:
            yield _first_fault(sides)

    def _next_side(self, number: int, owner: str, stream: Iterator[Any]) -> Any:
        """One process's result. It is None if the other process gave the game up."""
        try:
            return next(stream, None)
        except Died as death:
            return self._forfeit(number, death, owner, is_alone=True)

    def _stream(
        self, owner: str | None, method: str, *arguments: Any, seconds: float
    ) -> Iterator[Any]:
        child = self._hosts.get(owner)
        if self._cancelled:
            raise EngineError("The run was stopped.")
        return child.stream(method, *arguments, seconds=seconds)

    def _forfeit(self, number: int, death: Died, owner: str | None, is_alone: bool) -> Result:
        """The result of a game in which a process died, if its owner is surely to blame."""
        fixture = self._event.fixture(number)
        seat = next((at for at, it in enumerate(fixture.entrants) if it.label == owner), None)
        is_owners = death.seat == seat or (is_alone and death.ending == "crash")
        # Memory may have built up over earlier games, and a kill may have come from outside.
        if seat is None or not is_owners or death.killed or death.ending == "memory":
            raise _InDoubt(f"In the process of {owner or 'the game'}: {death}")
        if death.loading:
            raise LoadError(str(owner), death.ending, death.detail)
        return result_of(fixture, Fault(seat, death.ending, death.detail), self._game.full_score)

    def _is_ours(self, result: Result) -> bool:
        return result.culprit in self._built_in and result.ending not in _LIMITS

    def _settle(self, number: int, failure: Exception) -> Result:
        """Play a game again, with the game and each bot in a new process of its own."""
        for _ in range(ATTEMPTS):
            if isinstance(failure, FileChanged) or self._cancelled:
                raise failure if isinstance(failure, EngineError) else EngineError(str(failure))
            try:
                (result,) = self._play_apart([number], final=True)
            except EngineError as again:
                log.warning("Game %d is played again, as no bot was at fault: %s", number, failure)
                failure = again
                continue
            finally:
                self._hosts.drop(None)
            if self._is_ours(result):
                raise EngineError(
                    f"The built-in bot {result.culprit} failed in game {number}. This is a fault"
                    f" of sparring or of its installation, so it is not scored.\n{result.detail}"
                )
            if not result.culprit:
                log.warning("Game %d was played again, and then ended well: %s", number, failure)
            return result
        raise EngineError(f"Game {number} cannot be played, through no bot's fault: {failure}")


def _are_quick(result: Result) -> bool:
    times = TimeHistogram()
    times.add(result.p1_times + result.p2_times)
    return times.mean_ms() < _QUICK_MS


def _joined(first: Result, second: Result) -> Result:
    """One result from the two sides of a game. Each holds its own times, shares and files."""
    return first._replace(
        p1_times=first.p1_times + second.p1_times,
        p2_times=first.p2_times + second.p2_times,
        p1_shares=first.p1_shares + second.p1_shares,
        p2_shares=first.p2_shares + second.p2_shares,
        files=first.files + second.files,
        notes=first.notes + second.notes,
    )


def _first_fault(sides: list[Result | None]) -> Result:
    """The result of the side that forfeited. If both did on one step, the first seat counts."""
    faults = [side for side in sides if side and side.culprit]
    if not faults:
        raise _InDoubt("The two copies of the game lost touch.")
    first = min(faults, key=lambda result: result.culprit != result.p1)
    others = [side for side in sides if side and side is not first]
    return _joined(first, *others) if others else first
