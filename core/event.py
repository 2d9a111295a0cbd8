"""Planning an event: every name and option is checked before any game."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations
from math import isfinite
from typing import Any

import msgspec

from sparring.core.contracts.schedule import Entrant, Event, derive_seed
from sparring.core.contracts.seat import Limits
from sparring.core.errors import InputError
from sparring.core.files.sources import digest, source_files
from sparring.core.pool.inspection import inspect_bots
from sparring.core.pool.process.fork_server import fork_server
from sparring.core.registry import Registry, installed
from sparring.core.registry.options import convert_options

__all__ = ["Entrant", "Event", "Limits", "derive_seed", "label_bots", "plan_event"]

MAX_ENTRANTS = 1_000
MAX_GAMES = 100_000_000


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
    fork_server()  # it loads while the names are checked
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
    limits = limits or Limits()
    checked = [
        msgspec.structs.replace(entrant, options=_storable(entrant.options))
        for entrant in inspect_bots(entrants, game, arguments, adapter, limits, registry)
    ]
    settings = _storable(adapter.settings() or arguments)
    event = Event(
        game,
        settings,
        tuple(checked),
        schedule,
        games,
        seed,
        limits,
        adapter.realtime,
        digest(source_files(kind.__module__)),
    )
    # As it would come back from storage, so that the two compare equal.
    return msgspec.json.decode(msgspec.json.encode(event, enc_hook=str), type=Event)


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
