"""A tournament as users describe it, and the events that it comes to."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, product
from typing import Any

from sparring.core.contracts.league import League, LeagueEntry
from sparring.core.errors import InputError, unknown
from sparring.core.event import MAX_ENTRANTS, Entrant, Event, Limits, plan_event
from sparring.core.registry import Registry, installed, load_offer

DEFAULT_FORMAT = "round-robin"
MAX_LEAGUES = 100


@dataclass(frozen=True)
class Tournament:
    """One league for each format and each combination of the values in `each`."""

    game: str
    bots: Sequence[str | Entrant] = ()
    opponents: Sequence[str | Entrant] = ()
    """The fixed opponents, for the formats that have them."""
    formats: Sequence[str] = (DEFAULT_FORMAT,)
    each: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """Options of the game, such as the character, with the values to go through."""
    options: Mapping[str, Any] = field(default_factory=dict)
    own_options: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Per-bot options of the game, then labels. Other bots get what `options` has."""
    games: int | None = None
    """The number of games that each pair plays. By default the format decides."""
    seed: int = 0
    limits: Limits = field(default_factory=Limits)
    left_out: Mapping[str, str] = field(default_factory=dict)
    """For the reports: why each of some bots, by label, could not enter."""


@dataclass(frozen=True)
class Stage:
    """One league of a tournament, ready to play."""

    name: str
    """The league's name, which is also fit to name a folder."""
    league: League
    event: Event
    ranked: frozenset[str]
    """The labels of all but the opponents and baselines."""
    left_out: Mapping[str, str] = field(default_factory=dict)


def plan_tournament(tournament: Tournament, registry: Registry | None = None) -> list[Stage]:
    """Check every league, before any is played."""
    registry = registry or installed()
    registry.game_class(tournament.game)
    total = len(tournament.formats) * math.prod(map(len, tournament.each.values()))
    if not 1 <= total <= MAX_LEAGUES:
        raise InputError(f"A tournament has 1 to {MAX_LEAGUES} leagues, not {total:,}.")
    leagues = [(name, find_league(name, tournament.game, registry)) for name in tournament.formats]
    if tournament.opponents and not any(league.has_opponents for _, league in leagues):
        raise InputError("This format has no opponents: use gauntlet, or list them as bots.")
    stages: dict[str, Stage] = {}
    for values in product(*tournament.each.values()):
        for format_name, league in leagues:
            name = re.sub(r"[^\w.-]+", "_", "-".join(map(str, [format_name, *values])))
            if name.casefold() in stages:
                raise InputError(f"The league {name} comes twice: list each format and value once.")
            varied = dict(zip(tournament.each, values, strict=True))
            stages[name.casefold()] = _plan_stage(name, league, varied, tournament, registry)
    return list(stages.values())


def find_league(name: str, game: str, registry: Registry) -> League:
    """An installed format."""
    entries = registry.collect("sparring_leagues", LeagueEntry)
    usable = [(plugin, entry) for plugin, entry in entries if entry.game in {game, None}]
    offers = [(plugin, entry.league) for plugin, entry in usable if entry.name == name]
    if not offers:
        raise unknown(f"format for {game}", name, (entry.name for _, entry in usable))
    league, origin = load_offer(f"format '{name}'", offers)
    if not (isinstance(league, type) and issubclass(league, League)):
        raise InputError(f"{origin} is no league: make it a subclass of sparring.core.League.")
    return league()


def _plan_stage(
    name: str, league: League, varied: dict[str, Any], tournament: Tournament, registry: Registry
) -> Stage:
    game, given = tournament.game, {**tournament.options, **varied}
    usual = registry.game_class(game).default_bots or registry.bot_names(game)
    bots: list[str | Entrant] = [*(tournament.bots or usual)]
    if league.has_opponents:
        unranked = [*(tournament.opponents or league.default_opponents(given))]
        if not unranked:
            bots, unranked = bots[:1], bots[1:]
    else:
        names = {bot if isinstance(bot, str) else bot.bot for bot in bots}
        unranked = [bot for bot in league.baselines(given) if bot not in names]
    if (entered := len(bots) + len(unranked)) > MAX_ENTRANTS:
        raise InputError(f"An event takes 2 to {MAX_ENTRANTS:,} bots, not {entered:,}.")
    entrants = _labelled([*bots, *unranked])
    for option, by_label in tournament.own_options.items():
        if any(entrant.label in by_label for entrant in entrants):
            given[option] = _for_each_bot(option, by_label, given.get(option), entrants)
    against = product(range(len(bots)), range(len(bots), len(entrants)))
    event = plan_event(
        game,
        entrants,
        options=league.game_options(given),
        pairs=list(against) if league.has_opponents else None,
        games=league.games if tournament.games is None else tournament.games,
        seed=tournament.seed,
        limits=tournament.limits,
        registry=registry,
    )
    ranked = frozenset(entrant.label for entrant in event.entrants[: len(bots)])
    return Stage(name, league, event, ranked, tournament.left_out)


def _labelled(bots: list[str | Entrant]) -> list[Entrant]:
    """Entrants with distinct labels. Those that an event file gave keep theirs."""
    taken = {bot.label for bot in bots if isinstance(bot, Entrant)}

    def named(name: str) -> Entrant:
        labels = chain([name], (f"{name}#{number}" for number in count(2)))
        label = next(label for label in labels if label not in taken)
        taken.add(label)
        return Entrant(label, name)

    return [named(bot) if isinstance(bot, str) else bot for bot in bots]


def _for_each_bot(
    option: str, own: Mapping[str, Any], shared: Any, entrants: list[Entrant]
) -> dict[str, Any]:
    if isinstance(shared, list):
        raise InputError(f"Give {option} as a list, or in the bots' own tables, but not both.")
    values = {entrant.label: own.get(entrant.label, shared) for entrant in entrants}
    for label, value in values.items():
        if value is None:
            raise InputError(f"{label} has no {option}: set one for it, or at the top of the file.")
    return values
