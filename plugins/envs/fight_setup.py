"""How the games of a fighting environment begin: their tables, HP, seats and position."""

import copy
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, Self, cast

import numpy as np
from msgspec.structs import replace

from sparring.core import InputError
from sparring.fightingice import FightPosition, Rules, Tables, Terms, vary
from sparring.fightingice.sound.sets import MOST_LOADED
from sparring.plugins.envs.checks import checked_seat
from sparring.plugins.envs.game_source import GameSource
from sparring.plugins.fightingice import GAME
from sparring.plugins.fightingice.game import Fighting

VARIANTS = 256
"""Reading tables costs more than playing a round, so games draw from this many variants."""
_MOST_CACHED = 4 * VARIANTS
_SIDES = ("learner", "opponent")

Positions = FightPosition | str | Path | Sequence[FightPosition | str | Path]
Variation = float | Callable[[Tables, Random], Tables]


class Start(NamedTuple):
    """What one game is played with."""

    terms: Terms
    rules: Rules
    bots_rules: Rules
    """A copy for compiled bots, so that a slip of theirs cannot change the game."""
    position: FightPosition | None


class _Cache(dict[Any, Any]):
    """It is emptied when it is full, and a copy of it starts empty."""

    def __setitem__(self, key: object, value: object) -> None:
        if len(self) >= _MOST_CACHED:
            self.clear()
        super().__setitem__(key, value)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Cache, ()


class FightSetup:
    """Draws the start of each game. `options` are those of the game itself."""

    def __init__(
        self,
        *,
        seat: int | None = None,
        character: str | Sequence[str] | None = None,
        position: Positions | None = None,
        vary: Variation = 0,
        music: int | Sequence[int] | None = None,
        **options: Any,
    ) -> None:
        if options.get("engine", "native") != "native" or options.get("realtime"):
            raise InputError(
                "Environments run in lockstep on the native simulator: choose `rules`."
            )
        if not (callable(vary) or (isinstance(vary, Real) and 0 <= float(vary) < 1)):
            raise InputError(f"vary is a fraction from 0 up to 1, or a function, not {vary!r}.")
        if bool(vary) or position is not None:
            options.setdefault("rounds", 1)  # so that each episode has its own draw
        self._vary, self._options = vary, {**options, "character": _checked_characters(character)}
        self._music = _checked_music(music)
        self._sources, self._rules = _Cache(), _Cache()
        self.source = self._source_of(self._options)
        self._choose(seat, _checked_positions(position))

    def with_options(self, options: Mapping[str, Any]) -> Self:
        """The setup of a game of one round, with the options of a `reset`."""
        changed = copy.copy(self)
        changed._options = {**self._options, "rounds": 1}
        if (hp := options.get("hp")) is not None:
            changed._options["hp"] = hp.item() if isinstance(hp, np.generic) else hp
        if "character" in options:
            changed._options["character"] = _checked_characters(options["character"])
        positions = [position for position, _ in self._choices]
        if "position" in options:
            positions = _checked_positions(options["position"])
        changed._choose(options.get("seat", self._seat), positions)
        return changed

    def draw_position(self, rng: np.random.Generator) -> tuple[int, int | None]:
        """The number of a position, and the learner's seat in it if that is not left to chance."""
        number = int(rng.integers(len(self._choices))) if len(self._choices) > 1 else 0
        position = self._choices[number][0]
        return number, position.seat if position and self._seat is None else self._seat

    def draw_start(self, rng: np.random.Generator, number: int, seat: int) -> Start:
        """The start from a position that was drawn, for a learner in this seat."""
        position, by_seat = self._choices[number]
        terms = by_seat[seat]
        if self._music:
            seed = self._music[int(rng.integers(len(self._music)))]
            terms = replace(terms, sounds=replace(terms.sounds, music=seed))
        change = self._vary
        if callable(change):
            return Start(*_with_rules(_varied(terms, change, int(rng.integers(2**63)))), position)
        key = terms, int(rng.integers(VARIANTS)) if change else 0
        if (found := self._rules.get(key)) is None:
            if change:
                terms = _varied(terms, lambda tables, own: vary(tables, change, own), key[1])
            found = self._rules[key] = _with_rules(terms)
        return Start(found[0], found[1], found[2], position)

    def _choose(self, seat: int | None, positions: list[FightPosition | None]) -> None:
        self._seat = checked_seat(seat)
        self._choices = [(position, self._terms_for(position)) for position in positions]

    def _terms_for(self, position: FightPosition | None) -> tuple[Terms, Terms]:
        """By the learner's seat. What the options leave open, a saved position decides."""
        options = {name: it for name, it in self._options.items() if it is not None}
        saved = (
            {"character": position.characters, "rules": position.rules, "hp": position.full_hp}
            if position
            else {}
        )
        own = {name: it for name, it in saved.items() if it is not None and name not in options}
        game = cast(Fighting, self._source_of(options | own).game)
        first = game.terms(*_SIDES)
        return first, first if "character" in own else game.terms(*reversed(_SIDES))

    def _source_of(self, options: dict[str, Any]) -> GameSource:
        given = {name: it for name, it in sorted(options.items()) if it is not None}
        if (key := repr(given)) not in self._sources:
            if isinstance(given.get("character"), tuple):
                given["character"] = dict(zip(_SIDES, given["character"], strict=True))
            # Its settings hold the tables, so a copy on another machine needs no files.
            self._sources[key] = GameSource(GAME, GameSource(GAME, given).game.settings())
        return cast(GameSource, self._sources[key])


def _with_rules(terms: Terms) -> tuple[Terms, Rules, Rules]:
    return terms, terms.rules(), terms.rules()


def _varied(terms: Terms, change: Callable[[Tables, Random], Tables], seed: int) -> Terms:
    """In a mirror match, both sides get the same variant, as in the competition."""
    rng = Random(seed)
    variants = {tables: change(tables, rng) for tables in dict.fromkeys(terms.tables)}
    if not all(isinstance(it, Tables) for it in variants.values()):
        raise InputError("A function given as `vary` must return Tables.")
    return replace(terms, tables=tuple(variants[tables] for tables in terms.tables))


def _checked_characters(character: Any) -> Any:
    if not isinstance(character, list | tuple):
        return character
    if len(character) != 2:
        raise InputError("Give one character, or two: the learner's and then the opponent's.")
    return tuple(character)


def _checked_music(given: Any) -> list[int]:
    if given is None:
        return []
    seeds = given if isinstance(given, list | tuple | range) else [given]
    if not (0 < len(seeds) <= MOST_LOADED and all(isinstance(it, Integral) for it in seeds)):
        raise InputError(f"`music` is a seed, or a list of 1 to {MOST_LOADED} seeds.")
    return list(map(int, seeds))


def _checked_positions(given: Any) -> list[FightPosition | None]:
    if given is None:
        return [None]
    listed = given if isinstance(given, list | tuple) else [given]
    if not listed or not all(isinstance(it, FightPosition | str | Path) for it in listed):
        raise InputError("`position` is a FightPosition, the path of one, or a list of those.")
    return [it if isinstance(it, FightPosition) else FightPosition.load(it) for it in listed]
