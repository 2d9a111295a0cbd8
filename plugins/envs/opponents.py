"""Who a learner plays against, and from which seat."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import cloudpickle
import numpy as np

from sparring.core import Bot, Fault, Game, InputError, Player, Seat
from sparring.core.contracts.schedule import Entrant, Event
from sparring.core.contracts.seat import LOADING_SECONDS, Limits, LoadError
from sparring.core.pool.host import HostProcesses, Job
from sparring.core.pool.process.child import Died
from sparring.core.pool.remote_seat import RemoteSeat
from sparring.core.registry import installed
from sparring.core.registry.names import can_share_modules, checked_bot, files_in
from sparring.core.registry.options import convert_options
from sparring.plugins.entries import SCHEME as ENTRY

Opponent = str | type[Bot]
Opponents = Opponent | Sequence[Opponent]


class OpponentError(Exception):
    """The opponent did something that would forfeit a tournament game."""

    def __init__(self, label: str, fault: Fault) -> None:
        super().__init__(f"The opponent {label} failed ({fault.ending}): {fault.detail}")


class OpponentSampler:
    """Draws the opponent and the seats for each game."""

    def __init__(
        self,
        opponents: Opponents,
        seat: int | None,
        name: str,
        game: Game,
        options: Mapping[str, Any],
    ) -> None:
        """`seat` is the learner's, or None for either. `name` and `options` are the game's."""
        if seat not in (0, 1, None):
            raise InputError(f"The seat is 0, 1, or None for either, not {seat!r}.")
        several = isinstance(opponents, list | tuple)
        given: Sequence[Opponent] = opponents if several else [opponents]  # type: ignore[assignment, list-item]
        if not given:
            raise InputError("Name at least one opponent.")
        self._seat, self._name, self._game, self._options = seat, name, game, options
        self._seatings = [self._seating(each) for each in given]

    def sample(self, rng: np.random.Generator, last: Seat | None = None) -> Seat:
        """The opponent's seat in a new game, not yet started. `last` is the one it replaces."""
        if isinstance(last, RemoteSeat):
            with suppress(Fault):
                last.dismiss()
        seed, coin = divmod(int(rng.bit_generator.random_raw()), 2)
        seed, pick = divmod(seed, len(self._seatings))
        return self._seatings[pick](coin if self._seat is None else 1 - self._seat, seed)

    def _seating(self, opponent: Opponent) -> Callable[[int, int], Seat]:
        """A function that makes the opponent's seat from an index and a seed."""
        if isinstance(opponent, str) and _needs_a_process(opponent):
            return self._seating_apart(opponent)
        label, player = _resolved(opponent, self._name, self._game)
        return lambda index, seed: Seat(index, label, player, seed)

    def _seating_apart(self, label: str) -> Callable[[int, int], Seat]:
        """`_seating` in a child process, for a bot whose modules could clash with ours."""
        limits = Limits(LOADING_SECONDS, memory_mb=10**9)
        entrant = Entrant(label, label, libraries=installed().prepare(label, self._name))
        event = Event(self._name, {}, (entrant,), (), 0, 0, limits)
        make_game = partial(
            type(self._game), **convert_options(type(self._game), self._options, self._name)
        )
        processes = HostProcesses(Job(event, game=cloudpickle.dumps(make_game)))
        try:
            processes.get(label).ask("check_bot")
        except Died as death:
            raise LoadError(label, death.ending, death.detail) from None

        def seating(index: int, seed: int) -> Seat:
            try:
                return RemoteSeat(processes.get(label), self._game, index, label, seed, seed)
            except Fault as fault:
                raise OpponentError(label, fault) from None

        return seating


def _needs_a_process(name: str) -> bool:
    return name.startswith(ENTRY) or not all(map(can_share_modules, files_in(name)))


def _resolved(opponent: Opponent, name: str, game: Game) -> tuple[str, Player]:
    if isinstance(opponent, str):
        label, player = opponent, installed().player(opponent, name)
    elif isinstance(opponent, Bot):
        label = type(opponent).__name__
        raise InputError(f"Each game makes a new bot: pass the class {label}, not an instance.")
    else:
        label = getattr(opponent, "__name__", repr(opponent))
        bot = checked_bot(opponent, f"The opponent {label}")
        player = Player(bot, convert_options(bot, {}, label))
    if player.bot is None:
        raise InputError(
            f"{label} runs only inside its engine, so it cannot play in an environment."
        )
    player.bot.check_game(game, **player.options)
    return label, player
