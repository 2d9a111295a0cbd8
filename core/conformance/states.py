"""The contracts of a turn-based game's three functions, checked along random games."""

from collections.abc import Iterator
from random import Random
from typing import Any, NamedTuple

import numpy as np

from sparring.core.conformance.findings import Violation
from sparring.core.turns import MAX_PLIES, State, TurnRules

PLIES = 5_000
"""No further random game is begun once this many plies have been played."""
_MARGIN = 64
_UNTOUCHED = -0x5EED


class Ply(NamedTuple):
    """All that the functions say about one state and one action."""

    legal: list[int]
    scores: tuple[int, int]
    next_state: list[int] | None
    next_seat: int | None


def functions(rules: TurnRules, seed: int) -> str:
    """Each returns what it should, and changes only what it may. Games end."""
    positions = sum(1 for _ in _random_games(rules, seed))
    names = [rules.name(action) for action in range(rules.actions)]
    if not all(isinstance(name, str) for name in names):
        raise Violation("An action's name is not text.", "Return a str from the rules' name.")
    return f"{positions:,} positions"


def nothing_hidden(rules: TurnRules, seed: int) -> str:
    """A search visits states in any order, and must get the same answers."""
    seen = list(_random_games(rules, seed))
    Random(seed).shuffle(seen)
    for state, action, before in seen:
        after = _examine(rules, state, action)
        for part, one, other in zip(Ply._fields, before, after, strict=True):
            if one != other:
                raise Violation(
                    f"State {state}, with action {action}, gave {part} {one}, and later {other}.",
                    "Let legal, play and score depend on their arguments alone: no globals that"
                    " change, and no random numbers. A game of chance subclasses Game instead.",
                )
    return f"{len(seen):,} positions, revisited in another order"


def _random_games(rules: TurnRules, seed: int) -> Iterator[tuple[list[int], int | None, Ply]]:
    rng, plies = Random(seed), 0
    start = np.array(rules.start, np.int64).ravel().tolist()
    if not _legal(rules, start):
        raise Violation("The game is over as it starts.", "Have legal return its count of actions.")
    while plies < PLIES:
        state: list[int] | None = start
        began = plies
        while state is not None:
            legal = _legal(rules, state)
            action = rng.choice(legal) if legal else None
            ply = _examine(rules, state, action)
            yield state, action, ply
            state, plies = ply.next_state, plies + 1
            if plies - began > MAX_PLIES:
                raise Violation(
                    f"A random game did not end within {MAX_PLIES:,} plies.",
                    "Have legal return 0 when the game is over. If play can go round in circles,"
                    " count the plies in the state, and stop at a limit.",
                )


def _examine(rules: TurnRules, state: list[int], action: int | None) -> Ply:
    legal = _legal(rules, state)
    first, second = (_reading(rules, "score", state, seat) for seat in (0, 1))
    if action is None:
        return Ply(legal, (first, second), None, None)
    seat, after = _call(rules, "play", state, action)
    if seat not in (0, 1):
        raise Violation(
            f"play returned {seat} for action {action} in state {state}.",
            "Return the seat that moves next, 0 or 1.",
        )
    return Ply(legal, (first, second), after, seat)


def _legal(rules: TurnRules, state: list[int]) -> list[int]:
    whole, out = _guarded([_UNTOUCHED] * rules.actions)
    count = _reading(rules, "legal", state, out)
    _check_margins(whole, "legal", "out, which has room for rules.actions")
    actions: list[int] = out[:count].tolist()
    if not 0 <= count <= rules.actions or _UNTOUCHED in actions:
        raise Violation(
            f"legal returned {count} in state {state}.",
            "Return the number of actions that it wrote to out.",
        )
    if len(set(actions)) < count or not all(0 <= each < rules.actions for each in actions):
        raise Violation(
            f"legal gave the actions {actions} in state {state}.",
            f"Give each once, and from 0 to {rules.actions - 1}; or raise the rules' actions.",
        )
    return actions


def _reading(rules: TurnRules, name: str, state: list[int], argument: Any) -> int:
    """Call a function that must leave the state alone."""
    answer, after = _call(rules, name, state, argument)
    if after != state:
        raise Violation(
            f"{name} changed the state {state} to {after}.",
            f"Only play may change it: let {name} work on state.copy().",
        )
    return answer


def _call(rules: TurnRules, name: str, state: list[int], argument: Any) -> tuple[int, list[int]]:
    whole, array = _guarded(state)
    answer = getattr(rules.functions, name)(array, argument)
    _check_margins(whole, name, "the state, which is as long as rules.start")
    if not isinstance(answer, int | np.integer | np.bool_):
        raise Violation(f"{name} returned {answer!r} in state {state}.", "Return an integer.")
    return int(answer), array.tolist()


def _guarded(values: list[int]) -> tuple[State, State]:
    """A padded array and the values within it. The padding shows writes past either end."""
    whole = np.full(len(values) + 2 * _MARGIN, _UNTOUCHED, np.int64)
    whole[_MARGIN:-_MARGIN] = values
    return whole, whole[_MARGIN:-_MARGIN]


def _check_margins(whole: State, name: str, array: str) -> None:
    if whole[:_MARGIN].tobytes() != _BLANK or whole[-_MARGIN:].tobytes() != _BLANK:
        raise Violation(
            f"{name} wrote outside {array}.",
            "Take @compiled off for a moment, and Python will show the index.",
        )


_BLANK = np.full(_MARGIN, _UNTOUCHED, np.int64).tobytes()
