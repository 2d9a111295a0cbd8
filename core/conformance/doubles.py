"""Test doubles: bots and seats that check how a game treats them."""

import reprlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from sparring.core.conformance.findings import Violation
from sparring.core.contracts.bot import Bot
from sparring.core.contracts.seat import Seat

KEPT_VIEWS = 200
_DEPTH = 6


class RandomBot(Bot):
    """Plays any legal action."""

    def act(self, view: Any) -> Any:
        """Choose uniformly among the legal actions."""
        return self.rng.choice(view.legal_actions)


class FaultyBot(Bot):
    """Answers its first view with `answer`, or raises that."""

    def __init__(self, answer: object) -> None:
        self.answer = answer

    def act(self, view: Any) -> Any:
        """Give the illegal answer, or raise the exception."""
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


class CheckingSeat(Seat):
    """A seat that raises Violation when it is called out of turn, or with a useless view."""

    starts = 0

    def start(self, rules: Any) -> None:
        """Count the start, which must come once in a game."""
        self.starts += 1
        super().start(rules)

    def act(self, view: Any) -> Any:
        """Check that the seat has started and that the view offers actions, and then play."""
        if self.starts != 1:
            raise Violation(
                f"Seat {self.index} was asked to act after {self.starts} calls of start.",
                "Call start(rules) once on each seat, before any act.",
            )
        actions = getattr(view, "legal_actions", None)
        if actions is None or not hasattr(actions, "__getitem__") or not len(actions):
            raise Violation(
                f"A view has legal_actions {reprlib.repr(actions)}.",
                "Give each view a sequence legal_actions that is never empty. Skip a seat that"
                " cannot move, or offer it an action that passes.",
            )
        return super().act(view)


class RecordingSeat(Seat):
    """A seat that keeps its first views, each with what it held when given."""

    def start(self, rules: Any) -> None:
        """The rules are shared, and may fill their caches as the game goes on."""
        self.rules = rules
        self.kept: list[tuple[Any, Any]] = []
        super().start(rules)

    def act(self, view: Any) -> Any:
        """Note the view, then play."""
        if len(self.kept) < KEPT_VIEWS:
            self.kept.append((view, self.contents(view)))
        return super().act(view)

    def contents(self, value: Any, depth: int = _DEPTH) -> Any:
        """A copy of the data in any object, to compare with one made later."""
        if value is None or isinstance(value, int | float | str | bytes | range):
            return repr(value)
        if not depth or value is self.rules or callable(value):
            return None
        with suppress(TypeError, ValueError):
            return memoryview(value).tobytes()
        if isinstance(value, Mapping):
            parts: Any = value.items()
        elif isinstance(value, Collection):
            parts = value
        else:
            parts = (getattr(value, name, None) for name in _fields_of(value))
        return [self.contents(part, depth - 1) for part in parts]


def _fields_of(value: object) -> list[str]:
    kind = type(value)
    slots = [name for base in kind.__mro__ for name in getattr(base, "__slots__", ())]
    names = [*getattr(value, "__dict__", ()), *slots]
    return [name for name in names if not isinstance(getattr(kind, name, None), cached_property)]
