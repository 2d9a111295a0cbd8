"""Plays an event's games in this process."""

import os
import random
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sparring.core.bot import Bot, Outcome
from sparring.core.errors import InputError, SetupError
from sparring.core.event import Entrant, Event, code_of
from sparring.core.player import Player
from sparring.core.registry import Registry, installed
from sparring.core.result import Result, result_of
from sparring.core.seat import Fault, Seat
from sparring.core.timing import pack_times

SeatMaker = Callable[[int, str, Player, int], Seat]


class Referee:
    """Seats the bots, has the game played and writes up the result. It isolates nothing."""

    def __init__(
        self, event: Event, registry: Registry | None = None, planned_here: bool = True
    ) -> None:
        """`planned_here`: the bots' files are the user's own, which may be edited meanwhile."""
        self.event = event
        self._planned_here = planned_here
        self._folder = Path.cwd()
        self._registry = registry or installed()
        self.game = self._registry.game(event.game, event.settings)
        self.game.warm_up()
        self._players: dict[str, Player] = {}

    def play(self, number: int, make_seat: SeatMaker = Seat) -> Result:
        """Play one game of the schedule."""
        fixture = self.event.fixture(number)
        seats: list[Seat] = []
        end: Outcome | Fault
        try:
            for index, entrant in enumerate(fixture.entrants):
                player = self.load(entrant, index, make_seat)
                seats.append(make_seat(index, entrant.label, player, 2 * fixture.seed + index))
            end = self._play_out((seats[0], seats[1]), fixture.seed)
        except Fault as fault:
            end = fault
        finally:
            os.chdir(self._folder)  # wherever a bot went
        for seat in seats:
            seat.dismiss()
        result = result_of(fixture, end, self.game.full_score)
        if len(seats) < 2:
            return result
        first, second = seats
        return result._replace(
            repeatable=not (self.game.realtime or first.player.hosted or second.player.hosted),
            p1_times=pack_times(first.think_times),
            p2_times=pack_times(second.think_times),
            p1_missed=first.missed,
            p2_missed=second.missed,
        )

    def load(self, entrant: Entrant, index: int = 0, make_seat: SeatMaker = Seat) -> Player:
        """Import a bot and let it warm up, the first time that it is needed."""
        if entrant.label not in self._players:
            seat = make_seat(index, entrant.label, Player(), 0)
            player = seat.player = seat.call(self._import, entrant, loading=True)
            if player.bot and player.bot.warm_up is not Bot.warm_up and self._sample:
                seat.warm_up(*self._sample)
            self._players[entrant.label] = player
        return self._players[entrant.label]

    def _import(self, entrant: Entrant) -> Player:
        """The bot as it was planned. A later version of it is not mixed in."""
        changed = f"The code of {entrant.label} changed during the run. Restore it, and resume."
        try:
            player = self._registry.player(entrant.bot, self.event.game, entrant.options)
        except InputError as error:
            if self._planned_here:
                raise SetupError(f"{changed} {error}") from None
            raise
        if self._planned_here and entrant.code and not entrant.code.startswith(code_of(player)[0]):
            raise SetupError(changed)
        return player

    @cached_property
    def _sample(self) -> tuple[Any, Any] | None:
        return self.game.sample()

    def _play_out(self, seats: tuple[Seat, Seat], seed: int) -> Outcome:
        # Bots that draw from the global generators repeat too, whatever loading them drew.
        random.seed(seed)
        np.random.seed(seed % 2**32)
        outcome = self.game.play(seats, seed)
        try:
            for seat in seats:
                seat.finish(outcome)
        except Fault as fault:
            fault.partial = outcome
            raise
        return outcome
