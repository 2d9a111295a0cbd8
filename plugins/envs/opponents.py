"""Who a learner plays against, and from which seat."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate
from numbers import Real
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
from sparring.plugins.envs.game_source import GameSource

Opponent = str | type[Bot]
Opponents = Opponent | Sequence[Opponent] | Mapping[Opponent, float]


class OpponentError(Exception):
    """The opponent did something that would forfeit a tournament game."""

    def __init__(self, label: str, fault: Fault) -> None:
        super().__init__(f"The opponent {label} failed ({fault.ending}): {fault.detail}")


class OpponentPool:
    """Draws the opponent and the seats for each game. It never changes."""

    def __init__(
        self, opponents: Opponents, source: GameSource, known: "Sequence[_Member]" = ()
    ) -> None:
        """A mapping gives each opponent's weight. The `known` members need not be loaded again."""
        given = list(opponents) if isinstance(opponents, list | tuple | Mapping) else [opponents]
        if not given:
            raise InputError("Name at least one opponent.")
        self._source = source
        self._bounds = _bounds_of(opponents) if isinstance(opponents, Mapping) else None
        self._members = [
            next((it for it in known if it.opponent == each), None) or _Member(each, source)  # type: ignore[arg-type]
            for each in given
        ]

    def replaced(self, opponents: Opponents) -> "OpponentPool":
        """A pool of other opponents, or with other weights."""
        return OpponentPool(opponents, self._source, self._members)

    def draw(self, rng: np.random.Generator, seat: int | None, last: Seat | None) -> Seat:
        """The opponent's seat in a new game, not yet started, which replaces `last`.

        `seat` is the learner's, or None for either.
        """
        if isinstance(last, RemoteSeat):
            with suppress(Fault):
                last.dismiss()
        seed, coin = divmod(int(rng.bit_generator.random_raw()), 2)
        seed, pick = divmod(seed, len(self._members))
        if self._bounds:
            pick = bisect_right(self._bounds, rng.random())
        return self._members[pick].seat(coin if seat is None else 1 - seat, seed)


def _bounds_of(weights: Mapping[Opponent, float]) -> list[float]:
    """Where each opponent's share of the numbers from 0 to 1 ends."""
    values = list(weights.values())
    if not (all(isinstance(it, Real) and it >= 0 for it in values) and 0 < sum(values) < math.inf):
        raise InputError(f"Opponents' weights are numbers from 0, and not all 0: not {values}.")
    sums = list(accumulate(map(float, values)))
    return [each / sums[-1] for each in sums]


class _Member:
    """One opponent. If its modules could clash with ours, it plays in a child process."""

    def __init__(self, opponent: Opponent, source: GameSource) -> None:
        self.opponent, self._source, self._processes = opponent, source, None
        if isinstance(opponent, str) and _needs_a_process(opponent):
            self._label, self._processes = opponent, _loaded_apart(opponent, source)
        else:
            self._label, self._player = _resolved(opponent, source.name, source.game)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Member, (self.opponent, self._source)

    def seat(self, index: int, seed: int) -> Seat:
        label = self._label
        if self._processes is None:
            return Seat(index, label, self._player, seed)
        try:
            return RemoteSeat(
                self._processes.get(label), self._source.game, index, label, seed, seed
            )
        except Fault as fault:
            raise OpponentError(label, fault) from None


def _loaded_apart(label: str, source: GameSource) -> HostProcesses:
    kind, limits = type(source.game), Limits(LOADING_SECONDS, memory_mb=10**9)
    entrant = Entrant(label, label, libraries=installed().prepare(label, source.name))
    event = Event(source.name, {}, (entrant,), (), 0, 0, limits)
    make_game = partial(kind, **convert_options(kind, source.options, source.name))
    processes = HostProcesses(Job(event, game=cloudpickle.dumps(make_game)))
    try:
        processes.get(label).ask("check_bot")
    except Died as death:
        raise LoadError(label, death.ending, death.detail) from None
    return processes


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
