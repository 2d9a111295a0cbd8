"""Algorithms for any turn-based game: compiled when its functions are, interpreted when not.

Write each function of such an algorithm under `@portable`, with the game as an argument that it
only hands to the functions of this module. `bound(function, rules)` is then ready to call.
A compiled game is passed as the addresses of its functions, so one cached copy serves all games.
"""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from numpy import ndarray

from sparring.core.intrinsics import call_at
from sparring.core.jit import address_of, compile_as, compiled, portable
from sparring.core.records import Int64, Record, record
from sparring.core.rng import Rng, random_below
from sparring.core.turns import ARGUMENTS, MAX_PLIES, Actions, Functions, State, TurnRules

__all__ = ["bound", "lead", "legal", "play", "play_out", "portable", "score"]

P = ParamSpec("P")
T = TypeVar("T")


@record
class _Addresses(Record):
    legal: Int64
    play: Int64
    score: Int64
    play_out: Int64


def bound(function: Callable[Concatenate[Functions, P], T], rules: TurnRules) -> Callable[P, T]:
    """A portable function whose first argument is the game, with that filled in."""
    if rules.is_compiled:
        call = _Bound(_compiled(function), _addresses_of(rules))
    else:
        call = _Bound(function, rules.functions)
    call.source = function, rules
    return call


class _Bound(partial[Any]):
    """A copy is bound again, since addresses mean nothing in another process."""

    source: tuple[Any, TurnRules]

    def __reduce__(self) -> tuple[Any, ...]:
        return bound, self.source


def legal(game: Functions, state: State, out: Actions) -> int:
    """Write the legal actions to `out`, and count them."""
    return game.legal(state, out)


def play(game: Functions, state: State, action: int) -> int:
    """Change the state, and return the seat that moves next."""
    return game.play(state, action)


def score(game: Functions, state: State, seat: int) -> int:
    """A seat's score."""
    return game.score(state, seat)


@portable
def lead(game: Functions, state: State, seat: int) -> int:
    """By how much a seat is ahead."""
    return score(game, state, seat) - score(game, state, 1 - seat)


@portable
def play_out(game: Functions, state: State, found: Actions, rng: Rng) -> None:
    """Play random actions to the end. `found` is room for the legal ones."""
    if _played_out_by(game, state, rng):
        return
    for _ in range(MAX_PLIES):
        count = legal(game, state, found)
        if not count:
            break
        play(game, state, int(found[random_below(rng, count)]))


def _played_out_by(game: Functions, state: State, rng: Rng) -> bool:
    """Play to the end by the game's own `play_out`, and return whether it has one."""
    return False


compile_as(legal, lambda game, state, out: call_at(game.legal, (state, out)))
compile_as(play, lambda game, state, action: call_at(game.play, (state, action)))
compile_as(score, lambda game, state, seat: call_at(game.score, (state, seat)))
compile_as(
    _played_out_by,
    lambda game, state, rng: game.play_out != 0 and call_at(game.play_out, (state, rng)) >= 0,
)

_compiled: Any = cache(compiled)


@lru_cache(maxsize=16)
def _addresses_of(rules: TurnRules) -> _Addresses:
    functions: Any = rules.legal, rules.play, rules.score, rules.play_out
    pairs = zip(functions, [*ARGUMENTS, (ndarray, Rng)], strict=True)
    return _Addresses(*(address_of(each, *kinds) if each else 0 for each, kinds in pairs))
