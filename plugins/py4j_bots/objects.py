"""What all stand-ins for Java objects share, and the engine's two enums."""
# ruff: noqa: N802, N815  (Java names the methods)

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any, ClassVar, NoReturn, Self

from sparring.fightingice import Action, State


class JavaError(Exception):
    """Raised where the engine's own class would throw an exception."""


class NotOffered(Exception):
    """Raised for a call that only the real engine can answer."""


refusals: list[NotOffered] = []
"""Those raised in this game. Many AIs catch every exception, and would play on wrongly."""


def refuse(call: str, advice: str = "Use --engine 4.5, where it reaches the real JVM") -> NoReturn:
    """Raise NotOffered."""
    refusals.append(NotOffered(f"The AI uses {call}, which sparring does not offer. {advice}."))
    raise refusals[-1]


def refusing(call: str) -> Callable[..., NoReturn]:
    """A method that is not offered. As in py4j, it is an error to call it, but not to name it."""
    return lambda *arguments: refuse(call)


def getter(path: str) -> Callable[[Any], Any]:
    """A method that returns an attribute, such as `_fighter.body.left`."""
    read = attrgetter(path)
    return lambda self: read(self)  # an attrgetter itself would not be bound


class JavaObject:
    """A stand-in for a Java object, as py4j shows it.

    It has no `__getattr__`, which would slow every call. The adapter explains an AttributeError.
    """

    public_fields: ClassVar[frozenset[str]] = frozenset()

    def equals(self, other: object) -> bool:
        return self is other

    def hashCode(self) -> int:
        return hash(self) & 0x7FFFFFFF

    def toString(self) -> str:
        return f"{type(self).__name__}@{self.hashCode():x}"

    def __str__(self) -> str:
        return self.toString()

    getClass = refusing("getClass")


class JavaEnum(JavaObject):
    """A constant of an enum. It equals neither its name nor its number."""

    members: ClassVar[list[Any]]

    def __init__(self, name: str, number: int) -> None:
        self._name, self._number = name, number

    def __init_subclass__(cls, names: Iterable[str]) -> None:
        cls.members = [cls(name, number) for number, name in enumerate(names)]
        for member in cls.members:
            setattr(cls, member._name, member)

    def name(self) -> str:
        return self._name

    def ordinal(self) -> int:
        return self._number

    toString = name
    __hash__ = ordinal  # so that sets keep one order from run to run

    def __deepcopy__(self, _: object) -> Self:
        return self

    def compareTo(self, other: Self) -> int:
        return self._number - other._number

    @classmethod
    def values(cls) -> list[Self]:
        return cls.members.copy()

    @classmethod
    def valueOf(cls, name: str) -> Self:
        if not isinstance(member := vars(cls).get(name), cls):
            raise JavaError(f"IllegalArgumentException: {name!r} is no constant of this enum.")
        return member


class JavaAction(JavaEnum, names=Action.__members__):
    """enumerate.Action"""


class JavaState(JavaEnum, names=State.__members__):
    """enumerate.State"""
