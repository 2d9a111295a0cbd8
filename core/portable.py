"""Algorithms for any turn-based game: compiled when its functions are, interpreted when not.

Write each function of such an algorithm under `@portable`, with the game as an argument that it
only hands to the functions of this module. `bound(function, rules)` is then ready to call.
A compiled game is passed as the addresses of its functions, so one cached copy serves all games.
"""

from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from numba import types
from numba.extending import overload, register_jitable

from sparring.core.intrinsics import address_of, call_at
from sparring.core.jit import compiled
from sparring.core.records import Int64, Record, record
from sparring.core.rng import Rng, random_below
from sparring.core.turns import MAX_PLIES, Actions, Functions, State, TurnRules

F = TypeVar("F", bound=Callable[..., Any])
P = ParamSpec("P")
T = TypeVar("T")

_ARRAY = types.int64[::1]
_ARGUMENTS = (_ARRAY, _ARRAY), (_ARRAY, types.int64), (_ARRAY, types.int64)


@record
class _Addresses(Record):
    legal: Int64
    play: Int64
    score: Int64
    play_out: Int64


def portable(function: F) -> F:
    """Compiled when compiled code calls it, and plain Python otherwise."""
    return cast(F, register_jitable(error_model="numpy", forceinline=True)(function))


def bound(function: Callable[Concatenate[Functions, P], T], rules: TurnRules) -> Callable[P, T]:
    """A portable function whose first argument is the game, with that filled in."""
    if not rules.is_compiled:
        return partial(function, rules.functions)
    return partial(_compiled(function), _addresses_of(rules))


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
    """Whether the game had its own way, which only a compiled one can."""
    return False


# numba wants these without annotations, and with the same parameters as what they return.
_inline = partial(overload, jit_options={"forceinline": True})
_inline(legal)(lambda game, state, out: lambda game, state, out: call_at(game.legal, (state, out)))
_inline(play)(
    lambda game, state, action: lambda game, state, action: call_at(game.play, (state, action))
)
_inline(score)(
    lambda game, state, seat: lambda game, state, seat: call_at(game.score, (state, seat))
)
_inline(_played_out_by)(
    lambda game, state, rng: (
        lambda game, state, rng: game.play_out != 0 and call_at(game.play_out, (state, rng)) >= 0
    )
)


def entry_points(functions: Functions) -> Functions:
    """Compiled functions, without numba's choice of types at each call."""
    pairs = zip(functions, _ARGUMENTS, strict=True)
    return Functions(*(cast(Any, each).compile(types.int64(*kinds)) for each, kinds in pairs))


_compiled: Any = cache(compiled)


@lru_cache(maxsize=16)
def _addresses_of(rules: TurnRules) -> _Addresses:
    functions: Any = rules.legal, rules.play, rules.score, rules.play_out
    pairs = zip(functions, [*_ARGUMENTS, (_ARRAY, Rng._numba_type_)], strict=True)
    return _Addresses(*(address_of(each, *kinds) if each else 0 for each, kinds in pairs))
