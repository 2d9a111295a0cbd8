"""An event: who plays whom at what, how often, and from which seed."""

import hashlib
import inspect
import json
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from math import isfinite
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from sparring.core.errors import InputError
from sparring.core.names import refuse_clashing_neighbours
from sparring.core.options import convert_options
from sparring.core.player import Player
from sparring.core.registry import Registry, installed
from sparring.core.sources import digest, source_files

MAX_ENTRANTS = 1_000
MAX_GAMES = 100_000_000


class Entrant(msgspec.Struct, frozen=True):
    """A bot in an event."""

    label: str
    bot: str
    """Its name, as on the command line."""
    options: dict[str, Any] = {}
    code: str = ""
    """A hash of the files that decide its play."""


class Limits(msgspec.Struct, frozen=True):
    """A bot that passes one of these forfeits the game."""

    call_seconds: float = 10
    memory_mb: int = 2048

    def __post_init__(self) -> None:
        if not (0 < self.call_seconds <= 1e9 and 0 < self.memory_mb <= 1e9):
            raise InputError("The time and memory limits must be above 0, and at most 1e9.")


class Fixture(NamedTuple):
    """One scheduled game."""

    number: int
    """Its place in the schedule, from 0."""
    entrants: tuple[Entrant, Entrant]
    repeat: int
    seed: int


class Event(msgspec.Struct, frozen=True):
    """Everything that decides a run's results. Make one with `plan_event`."""

    game: str
    settings: dict[str, Any]
    entrants: tuple[Entrant, ...]
    pairs: tuple[tuple[int, int], ...]
    """Who meets whom, as places in `entrants`."""
    games: int
    """For each pair."""
    seed: int
    limits: Limits
    realtime: bool = False
    code: str = ""
    """A hash of the game's source."""

    @property
    def total(self) -> int:
        """The number of games in the schedule."""
        return self.games * len(self.pairs)

    def fixture(self, number: int) -> Fixture:
        """A game of the schedule. All pairs meet before any meets again, so more games append."""
        repeat, pair = divmod(number, len(self.pairs))
        one, other = (self.entrants[place] for place in self.pairs[pair])
        # Seats go by label, so that the order in which bots are listed changes no game.
        if (one.label > other.label) != bool(repeat % 2):
            one, other = other, one
        seed = derive_seed(self.seed, one.label, other.label, repeat)
        return Fixture(number, (one, other), repeat, seed)


def derive_seed(*parts: int | str) -> int:
    """A seed that is the same on every machine, and short enough for a spreadsheet to keep."""
    return int.from_bytes(hashlib.blake2b(msgspec.json.encode(parts), digest_size=6).digest())


def label_bots(bots: Sequence[str | Entrant]) -> list[Entrant]:
    """Entrants labelled by their names: `mcts`, and `mcts#2` for a second one."""
    uses: Counter[str] = Counter()
    entrants = []
    for bot in bots:
        if isinstance(bot, str):
            uses[bot] += 1
            entrants.append(Entrant(bot if uses[bot] == 1 else f"{bot}#{uses[bot]}", bot))
        else:
            entrants.append(bot)
    for label, count in Counter(entrant.label for entrant in entrants).items():
        if count > 1:
            raise InputError(f"{count} bots have the label '{label}': give each its own.")
    return entrants


def plan_event(
    game: str,
    bots: Sequence[str | Entrant] = (),
    *,
    options: Mapping[str, Any] | None = None,
    pairs: Sequence[tuple[int, int]] | None = None,
    games: int = 2,
    seed: int = 0,
    limits: Limits | None = None,
    registry: Registry | None = None,
) -> Event:
    """Check every name and option, and return the event. Without `pairs` it is a round robin."""
    registry = registry or installed()
    kind = registry.game_class(game)
    entrants = label_bots(bots or kind.default_bots or registry.bot_names(game))
    if not 2 <= len(entrants) <= MAX_ENTRANTS:
        raise InputError(f"An event takes 2 to {MAX_ENTRANTS:,} bots, not {len(entrants):,}.")
    schedule = tuple(combinations(range(len(entrants)), 2) if pairs is None else pairs)
    if not 1 <= games * len(schedule) <= MAX_GAMES:
        raise InputError(f"An event takes 1 to {MAX_GAMES:,} games, not {games * len(schedule):,}.")
    if abs(seed) >= 2**63:
        raise InputError(f"The seed {seed} is too large: it must fit in 64 bits.")

    given = _spread_over_bots(game, options or {}, entrants, registry)
    arguments = convert_options(kind, given, game)
    adapter = kind(**arguments)
    checked = []
    for entrant in entrants:
        player = registry.player(entrant.bot, game, entrant.options)
        adapter.admit(entrant.label, player)
        if player.bot:
            player.bot.check_game(adapter, **player.options)
        checked.append(
            msgspec.structs.replace(
                entrant, options=_storable(entrant.options), code="-".join(code_of(player))
            )
        )
    refuse_clashing_neighbours([entrant.bot for entrant in entrants])
    settings = _storable(adapter.settings() or arguments)
    event = Event(
        game,
        settings,
        tuple(checked),
        schedule,
        games,
        seed,
        limits or Limits(),
        adapter.realtime,
        digest(source_files(kind.__module__)),
    )
    # As it would come back from storage, so that the two compare equal.
    return msgspec.json.decode(msgspec.json.encode(event, enc_hook=str), type=Event)


def files_of(player: Player) -> list[Path]:
    """The files that decide a player's play."""
    classes = inspect.getmro(player.bot) if player.bot else ()
    modules = {kind.__module__ for kind in classes} - sys.stdlib_module_names
    sources = [file for module in sorted(modules) for file in source_files(module)]
    paths = [value for value in player.options.values() if isinstance(value, Path)]
    named = player.bot.files(**player.options) if player.bot else ()
    return [*sources, *player.files, *named, *filter(Path.is_file, paths)]


def code_of(player: Player) -> tuple[str, str]:
    """Hashes of a player's source, and of its other files, which a learner may write to."""
    files = files_of(player)
    sources = [file for file in files if file.suffix == ".py"]
    return digest(sources), digest(set(files) - set(sources))


def _storable(options: dict[str, Any]) -> dict[str, Any]:
    """JSON has no infinity, but an option may be given as text."""
    endless = (name for name, it in options.items() if isinstance(it, float) and not isfinite(it))
    return options | {name: json.dumps(options[name]) for name in endless}


def _spread_over_bots(
    game: str, options: Mapping[str, Any], entrants: list[Entrant], registry: Registry
) -> dict[str, Any]:
    """Turn the lists given for per-bot options into mappings by label."""
    spread = dict(options)
    for option in registry.game_options:
        values = options.get(option.name)
        if option.game == game and option.per_bot and isinstance(values, list | tuple):
            if len(values) not in {1, len(entrants)}:
                raise InputError(
                    f"Give one {option.name}, or one for each of the {len(entrants)} bots,"
                    f" not {len(values)}."
                )
            labels = (entrant.label for entrant in entrants)
            by_label = dict(zip(labels, values, strict=False))
            spread[option.name] = values[0] if len(values) == 1 else by_label
    return spread
