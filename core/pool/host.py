"""A process's part in an event: it holds the game and its own bots, and plays."""

import os
import pickle
import random
import threading
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sparring.core.contracts.bot import Bot, Outcome, Round
from sparring.core.contracts.game import Game
from sparring.core.contracts.notes import Note, Timestamp
from sparring.core.contracts.player import Player
from sparring.core.contracts.result import FileRead, Result, result_of
from sparring.core.contracts.schedule import Entrant, Event, Fixture
from sparring.core.contracts.seat import IDLE, Fault, Seat
from sparring.core.errors import EngineError, InputError, SetupError
from sparring.core.pool.file_guard import FileGuard
from sparring.core.pool.inspection import plugins_of_others
from sparring.core.pool.pins import Pins
from sparring.core.pool.process import serving
from sparring.core.pool.process.child import Child
from sparring.core.pool.process.fork_server import new_child
from sparring.core.pool.process.marked_output import mark_of
from sparring.core.pool.process.serving import Cell
from sparring.core.pool.remote_seat import RemoteSeat, pack_answer, unpack
from sparring.core.registry import Registry, installed, prepare_child, source_files
from sparring.core.registry.bot_files import code_of, files_of
from sparring.core.registry.options import convert_options
from sparring.core.stats.timing import pack_times, settle_heap

if TYPE_CHECKING:
    from sparring.core.contracts.link import Link

MAX_BOT_PROCESSES = 24
"""For each worker. When it needs another, the one that has been idle for longest is ended."""
CLOSING_SECONDS = 5
Seating = Callable[[Fixture, int], Seat]
"""Makes the seat of the given index for a game."""


@dataclass(frozen=True)
class Job:
    """All that a process needs in order to take part in an event."""

    event: Event
    pins: Pins | None = None
    log_file: Path | None = None
    """The file to which bots print."""
    folder: Path | None = None
    """On a cluster, the copy of the runner's working folder."""
    game: bytes | None = None
    """For a game that is not installed: a pickled function that makes it."""


class HostProcesses:
    """A child process for each bot with its own code, and one for the game and built-in bots."""

    def __init__(self, job: Job, kind: "type[ChildHost] | None" = None) -> None:
        self._job, self._kind = job, kind or ChildHost
        self._children: dict[str | None, Child] = {}

    def get(self, label: str | None) -> Child:
        """The process of a bot, or for None that of the game. A dead one is replaced."""
        child = self._children.pop(label, None)
        if child is not None and not child.is_alive:
            child.close()
            child = None
        self._children[label] = child or start_host(self._job, label, self._kind)
        if len(self._children) > MAX_BOT_PROCESSES:
            self.drop(next(iter(self._children)), CLOSING_SECONDS)
        return self._children[label]

    def drop(self, label: str | None, patience: float = 0) -> None:
        """End a process, if it is running."""
        if child := self._children.pop(label, None):
            child.close(patience)

    def kill(self) -> None:
        """End all the processes at once. Any thread may call this."""
        for child in list(self._children.values()):
            child.kill()

    def close(self, patience: float = 0) -> None:
        """End all the processes, after giving each some seconds to stop its engine."""
        for label in list(self._children):
            self.drop(label, patience)


def start_host(job: Job, label: str | None, kind: "type[ChildHost]") -> Child:
    """A new process for a bot, or for None one that runs no bot's own code."""
    event, preload, left_out = job.event, None, set[str]()
    if job.game is None:
        game = installed().game_class(event.game)
        left_out = plugins_of_others(label, event.entrants, event.game)
        if game.__module__.startswith("sparring."):
            preload = partial(_warm_up, game, event.settings)
    libraries = next((it.libraries for it in event.entrants if it.label == label), "")
    child = new_child(event.limits, job.log_file, job.folder, preload, libraries)
    child.post(prepare_child, left_out)
    child.host(kind, job, label)
    return child


def _warm_up(kind: type[Game], settings: dict[str, Any]) -> None:
    """Compile a built-in game in the fork server. Such a game starts nothing until it is played."""
    game = kind(**convert_options(kind, settings, kind.__name__))
    game.warm_up()
    source_files(kind.__module__)  # most of what each fork would find out about its bots


def seed_globals(seed: int) -> None:
    """Bots that draw from the global generators repeat too, whatever loading them drew."""
    random.seed(seed)
    np.random.seed(seed % 2**32)


class Host:
    """Seats bots, has the game played and writes up the result."""

    _guard: FileGuard | None = None

    def __init__(self, job: Job, registry: Registry | None = None) -> None:
        self.event = job.event
        self._job, self._folder = job, Path.cwd()
        self._registry = registry or installed()
        make_game = job.game and pickle.loads(job.game)
        self.game: Game = (
            make_game() if make_game else self._registry.game(self.event.game, self.event.settings)
        )
        self.game.warm_up()
        self.markers = memoryview(array("q", [IDLE, IDLE]))
        self._labels = ["", ""]
        self._seated: dict[int, Seat] = {}
        self._game_number: int | None = None
        self._players: dict[str, Player] = {}
        self._processes = HostProcesses(Job(job.event, job.pins, game=job.game))

    def play_fixture(self, fixture: Fixture, seating: Seating) -> Result:
        """Play one game."""
        seats: list[Seat] = []
        end: Outcome | Fault | None = None
        self._game_number = fixture.number
        try:
            with ExitStack() as stack:
                stack.callback(os.chdir, self._folder)  # wherever a bot went
                for index in 0, 1:
                    seats.append(seating(fixture, index))
                    stack.callback(seats[-1].dismiss)
                seed_globals(fixture.global_seed(int(seats[1].link is not None)))
                try:
                    end = self.play_out((seats[0], seats[1]), fixture.seed)
                except Fault as fault:
                    end = fault
        except Fault as fault:
            # The first fault decides. It has the replay, which one from dismissing a bot lacks.
            end = end if isinstance(end, Fault) else fault
        result = result_of(fixture, end, self.game.full_score)
        if len(seats) < 2:
            return result
        first, second = seats
        return result._replace(
            p1_times=pack_times(first.think_times),
            p2_times=pack_times(second.think_times),
            p1_missed=first.missed,
            p2_missed=second.missed,
            p1_shares=first.shares,
            p2_shares=second.shares,
            files=tuple(it for seat in seats if isinstance(seat, RemoteSeat) for it in seat.files),
            notes=(*first.notes, *second.notes),
        )

    def play_out(self, seats: tuple[Seat, Seat], seed: int) -> Outcome:
        """Play a game between two seats, and tell them how it ended."""
        outcome = self.game.play(seats, seed)
        try:
            for seat in seats:
                seat.finish(outcome)
        except Fault as fault:
            fault.partial = outcome
            raise
        return outcome

    def local_seat(self, fixture: Fixture, index: int) -> Seat:
        """The seat of a bot that plays in this process."""
        return self.load(fixture.entrants[index], index, fixture.seat_seed(index))

    def remote_seat(self, fixture: Fixture, index: int, final: bool = True) -> Seat:
        """A `Seating` for a bot in a process of its own. One that the engine hosts needs none."""
        entrant = fixture.entrants[index]
        if not (entrant.own_code or installed().plugin_of(entrant.bot, self.event.game)):
            return self.local_seat(fixture, index)
        seeds = fixture.seat_seed(index), fixture.global_seed(index)
        child = self._processes.get(entrant.label)
        return RemoteSeat(child, self.game, index, entrant.label, *seeds, final, fixture.number)

    def load(self, entrant: Entrant, index: int = 0, seed: int = 0) -> Seat:
        """A seat for a bot in this process, which is imported and warmed up the first time."""
        self._labels[index] = label = entrant.label
        marker = self.markers[index : index + 1]
        seat = Seat(index, label, self._players.get(label) or Player(), seed, marker)
        seat.call_seconds, self._seated[index] = self.event.limits.call_seconds, seat
        if label not in self._players:
            player = seat.player = seat.call(self._import, entrant, loading=True)
            if player.bot and player.bot.warm_up is not Bot.warm_up and self._sample:
                seat.warm_up(*self._sample)
            self._players[label] = player
        return seat

    def mark(self) -> str:
        """What goes before a line that is printed now: it names the bot whose code is running."""
        seats = (seat for index, seat in [*self._seated.items()] if self._is_printing(index, seat))
        return next((mark_of(seat, self._game_number) for seat in seats), "")

    def _is_printing(self, index: int, seat: Seat) -> bool:
        return self.markers[index] != IDLE

    def close(self) -> None:
        """Stop the game's engine, and the bots' processes."""
        self._processes.close()
        self.game.close()

    def _import(self, entrant: Entrant) -> Player:
        """Import a bot, and raise SetupError if it is not the version that was planned."""
        changed = f"The code of {entrant.label} changed during the run. Restore it, and resume."
        if self._guard:
            self._guard.admit(entrant)
        os.chdir(self._folder)  # its opponent may have warmed up in a folder of its own
        try:
            player = self._registry.player(entrant.bot, self.event.game, entrant.options)
        except InputError as error:
            if self._job.folder or not entrant.code:
                raise
            raise SetupError(f"{changed} {error}") from None
        os.chdir(self._folder)
        known = files_of(player)
        source = code_of([file for file in known if file.suffix == ".py"]).partition("-")[0]
        if not self._job.folder and entrant.code and not entrant.code.startswith(source):
            raise SetupError(changed)
        if self._guard:
            self._guard.watch_names(entrant.label, player, known)
            self._guard.begin_game()
        if entrant.own_code:
            return player
        # A bot that shares this process may change the working folder.
        paths = {name: it.absolute() for name, it in player.options.items() if isinstance(it, Path)}
        return replace(player, options=player.options | paths)

    @cached_property
    def _sample(self) -> tuple[Any, Any] | None:
        return self.game.sample()


class _AbsentSeat(Seat):
    """The seat of an opponent that plays in its own copy of the game."""

    def start(self, rules: Any) -> None:
        pass

    def end_round(self, result: Round) -> None:
        pass


class ChildHost(Host):
    """A Host in a child process. Its methods are the requests that the parent makes."""

    def __init__(self, job: Job, owner: str | None) -> None:
        """`owner` is the one bot whose own code may run here."""
        super().__init__(job)
        self.markers = serving.server.cells[: Cell.HEARTBEAT]
        self._owner = owner
        self._entrants = {entrant.label: entrant for entrant in self.event.entrants}
        self._guard = FileGuard(job.pins, self._running) if job.pins else None
        self._link: Link | None = None
        self._seats: dict[int, tuple[Seat, Any]] = {}
        serving.server.output.mark = self.mark

    def run_task(self, task: Any) -> Any:
        """What a subclass does for `task_workers`. Tasks and their results are pickled."""
        raise NotImplementedError

    def prepare(self) -> None:
        """Warm the built-in bots up. One that fails here will fail again in its own games."""
        for entrant in self.event.entrants:
            if not entrant.own_code:
                self.load(entrant)

    def play_here(self, numbers: Sequence[int]) -> Iterator[Result]:
        """Play games with both bots in this process."""
        for number in numbers:
            yield self._guarded(self.event.fixture(number), self.local_seat)

    def play_apart(self, numbers: Sequence[int], final: bool) -> Iterator[Result]:
        """Play games with each bot in a process of its own."""
        for number in numbers:
            yield self._guarded(self.event.fixture(number), partial(self.remote_seat, final=final))

    def play_mirrored(
        self, numbers: Sequence[int], file: Path, side: int
    ) -> Iterator[Result | None]:
        """Play the owner's side of games, while its opponent's process plays the other side.

        This stops after a fault. If the fault was the opponent's, the last item is None.
        """
        from sparring.core.contracts.link import VALUE_BITS, Link, OpponentLeft  # it needs numba

        link = self._link = self._link or Link(file, serving.server.cells[Cell.HEARTBEAT :])
        link.join(side)
        try:
            for number in numbers:
                result = self._guarded(self.event.fixture(number), self._mirrored_seat)
                if result.ending != "normal":
                    link.leave()
                    yield result
                    return
                checksum = hash((result.digest, result.p1_score, result.p2_score)) % 2**VALUE_BITS
                if link.swap(checksum) != checksum:
                    raise EngineError("The two copies of the game went different ways.")
                yield result._replace(replay=b"", rounds=()) if side else result
        except OpponentLeft:
            yield None
        finally:
            link.leave()

    def open_seat(
        self, key: int, index: int, seed: int, global_seed: int, game_number: int | None
    ) -> None:
        """Load the owner, and get a seat ready for the RemoteSeat with this key."""
        self._game_number = game_number
        seat = self.load(self._entrants[str(self._owner)], index, seed)
        self._seats[key] = seat, None
        if self._guard:
            self._guard.begin_game()
        if self.game.realtime:
            settle_heap()
        seed_globals(global_seed)

    def offer_seat(self, key: int, option: str, value: object) -> bool:
        """Offer an option to a RemoteSeat's bot."""
        return self._seats[key][0].offer(option, value)

    def declared_by_seat(self, key: int, name: str) -> Any:
        """An attribute of the class of a RemoteSeat's bot."""
        return self._seats[key][0].declared(name)

    def start_seat(self, key: int, packed_rules: bytes) -> None:
        """Start a RemoteSeat's bot with the pickled rules."""
        seat, rules = self._seats[key] = self._seats[key][0], unpack(packed_rules, self.game, None)
        seat.start(rules)

    def act_seat(self, key: int, packed_view: bytes, *time: Any) -> tuple[Any, int]:
        """The answer of a RemoteSeat's bot to a pickled view, and the nanoseconds that it took."""
        seat, rules = self._seats[key]
        seat.clock, self._seated[seat.index] = partial(Timestamp, *time), seat
        answer = seat.act(unpack(packed_view, self.game, rules))
        return pack_answer(answer), seat.think_times.pop()

    def end_seat_round(self, key: int, result: Round) -> None:
        """Tell a RemoteSeat's bot how a round ended."""
        self._seats[key][0].end_round(result)

    def finish_seat(self, key: int, outcome: Outcome) -> str:
        """Tell a RemoteSeat's bot how the game ended, and return the shares that it reports."""
        seat = self._seats[key][0]
        seat.finish(outcome)
        return seat.shares

    def close_seat(self, key: int) -> tuple[tuple[FileRead, ...], list[Note]]:
        """Dismiss a RemoteSeat's bot. Return the files it was first seen to read, and its notes."""
        seat, _ = self._seats.pop(key)
        seat.dismiss()
        os.chdir(self._folder)
        return self._guard.end_game([seat.label]) if self._guard else (), seat.notes

    def check_bot(self) -> None:
        """Raise InputError unless the owner can play this game."""
        entrant = self._entrants[str(self._owner)]
        player = self._registry.player(entrant.bot, self.event.game, entrant.options)
        if player.bot:
            player.bot.check_game(self.game, **player.options)

    @contextmanager
    def guarding(self) -> Iterator[list[FileRead]]:
        """Around a game. Afterwards, the list holds the files that bots were first seen to read."""
        files: list[FileRead] = []
        if self._guard:
            self._guard.begin_game()
        yield files
        if self._guard:
            files += self._guard.end_game(self._labels)

    def _guarded(self, fixture: Fixture, seating: Seating) -> Result:
        with self.guarding() as files:
            result = self.play_fixture(fixture, seating)
        return result._replace(files=(*result.files, *files)) if files else result

    def _mirrored_seat(self, fixture: Fixture, index: int) -> Seat:
        if (label := fixture.entrants[index].label) != self._owner:
            return _AbsentSeat(index, label, Player(), 0)
        seat = self.local_seat(fixture, index)
        seat.link = self._link
        return seat

    def _is_printing(self, index: int, seat: Seat) -> bool:
        """Any other thread counts as the owner's, as in `_running`."""
        if threading.current_thread() is threading.main_thread():
            return super()._is_printing(index, seat)
        return seat.label == self._owner and hasattr(seat, "bot")

    def _running(self) -> str | None:
        """The label of the bot whose code is running. Any other thread counts as the owner's."""
        is_main = threading.current_thread() is threading.main_thread()
        running = (
            label for label, it in zip(self._labels, self.markers, strict=True) if it != IDLE
        )
        if is_main or self._owner not in self._players:
            return next(running, None)
        return self._owner
