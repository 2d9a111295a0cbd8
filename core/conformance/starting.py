"""Loading and starting a bot, which the probe does since either may hang."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from sparring.core.conformance.findings import FIXES, NotChecked, Violation
from sparring.core.contracts.game import Game
from sparring.core.contracts.player import Player
from sparring.core.contracts.seat import Fault, Seat
from sparring.core.errors import InputError
from sparring.core.event import Event
from sparring.core.pool.host import Host, Job
from sparring.core.registry import installed
from sparring.core.registry.names import load_file, split_file, split_options


def load(bot: str, plan: Callable[..., Event]) -> tuple[Event, float | None, float]:
    """The event, the game's budget for a step, and the seconds taken."""
    began = time.perf_counter()
    # A scheme's name, such as scheme:file.py:Class, only looks like a file's.
    if (file := split_file(split_options(bot)[0])) and file[0].is_file():
        kind = getattr(load_file(file[0]), file[1], None)
        if isinstance(kind, type) and issubclass(kind, Game):
            raise InputError(f"{bot} is a game. Install its plugin, and check it by its name.")
    event = plan()
    host = Host(Job(event))
    with closing(host.game) as game:
        try:
            host.load(event.entrants[0])
        except Fault as fault:
            raise Violation(fault.detail, FIXES[fault.ending]) from None
    return event, game.budget_ms, time.perf_counter() - began


def time_start(event: Event) -> float:
    """The seconds that the bot takes to start."""
    entrant, host = event.entrants[0], Host(Job(event))
    player = installed().player(entrant.bot, event.game)
    if player.bot is None:
        raise NotChecked("the engine starts a hosted bot")
    with closing(host.game) as game:
        rules = _rules_of(game, entrant.label, player)
    began = time.perf_counter()
    try:
        Seat(0, entrant.label, player, 0).start(rules)
    except Fault:
        raise NotChecked("it does not start") from None
    return time.perf_counter() - began


class _Started(Exception):
    """Ends a game as soon as it has given out its rules."""


class _RulesSeat(Seat):
    def start(self, rules: Any) -> None:
        raise _Started(rules)


def _rules_of(game: Game, label: str, player: Player) -> Any:
    if sample := game.sample():
        return sample[0]
    try:
        game.play((_RulesSeat(0, label, player, 0), _RulesSeat(1, label, player, 1)), 0)
    except _Started as started:
        return started.args[0]
    raise NotChecked("the game does not start its bots here")
