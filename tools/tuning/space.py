"""The options to vary, from text such as `reach=100..300`, `c=0.01..10:log` or `guard=low,high`."""

import json
from collections.abc import Mapping, Sequence
from math import floor, isfinite, log10
from typing import Any

import msgspec

from sparring.core import InputError, Player
from sparring.core.registry.names import split_options
from sparring.core.registry.options import convert_options, parameters_of

Value = bool | int | float | str | None
_FORMS = "NAME=LOW..HIGH, NAME=LOW..HIGH:log or NAME=ONE,ANOTHER"
_MAX_END = 1e15


class Range(msgspec.Struct, frozen=True, tag=True):
    """The numbers from `low` to `high`. They are whole if the two ends are."""

    low: int | float
    high: int | float
    log: bool = False

    def __contains__(self, value: Value) -> bool:
        return isinstance(value, int | type(self.low)) and self.low <= value <= self.high

    def rounded(self, value: Any) -> Value:
        """A value with about four digits that matter, so that it is easy to type."""
        width = self.high - self.low
        digits = 3 - floor(log10(min(width, value) if self.log else width))
        rounded: Value = min(max(round(value, max(digits, 0)), self.low), self.high)
        return rounded


class Choices(msgspec.Struct, frozen=True, tag=True):
    """A list of values."""

    values: list[Value]

    def __contains__(self, value: Value) -> bool:
        return value in self.values


Space = dict[str, Range | Choices]


def read_space(player: Player, bot: str, texts: Sequence[str]) -> tuple[Space, dict[str, Value]]:
    """The space that `texts` describe, and the values that the bot has before tuning."""
    base = split_options(bot)[0]
    if player.bot is None:
        raise InputError(f"{base} is hosted by the engine and has no options to tune.")
    kind, space, start = player.bot, Space(), dict[str, Value]()
    defaults = {
        name: it.default for name, it in parameters_of(kind).items() if it.default is not it.empty
    }

    def converted(name: str, text: str) -> Value:
        value = convert_options(kind, {**player.options, name: text}, base)[name]
        return value if type(value) in {bool, int, float, type(None)} else text

    for text in texts:
        name, _, values = (part.strip() for part in text.partition("="))
        if name in space:
            raise InputError(f"--vary names {name} twice.")
        usual = player.options.get(name, defaults.get(name))
        start[name] = usual if type(usual) in {bool, int, float, type(None)} else str(usual)
        if "," in values:
            choices = dict.fromkeys(converted(name, it.strip()) for it in values.split(","))
            space[name] = Choices(list(choices))
        elif ".." in values and "..." not in values:
            ends = [
                converted(name, it.strip()) for it in values.removesuffix(":log").split("..", 1)
            ]
            space[name] = _range(text, ends, isinstance(usual, float))
        else:
            raise InputError(f"--vary takes {_FORMS}, not '{text}'.")
    return space, start


def _range(text: str, ends: list[Any], is_float: bool) -> Range:
    if not all(type(it) in {int, float} and abs(it) <= _MAX_END and isfinite(it) for it in ends):
        raise InputError(f"In --vary {text}, both ends must be numbers within ±{_MAX_END:g}.")
    low, high = map(float, ends) if is_float or float in map(type, ends) else ends
    if low >= high:
        raise InputError(f"In --vary {text}, the first end must be below the second.")
    if text.endswith(":log") and low <= 0:
        raise InputError(f"In --vary {text}, a log scale needs both ends above 0.")
    return Range(low, high, text.endswith(":log"))


def text_of(value: Value) -> str:
    """A value as it is written in a bot's name."""
    return value if isinstance(value, str) else json.dumps(value)


def name_with(bot: str, options: Mapping[str, Value]) -> str:
    """A bot's name, with these options in place of any that it has for them."""
    base, given = split_options(bot)
    listed = ",".join(f"{name}={text_of(it)}" for name, it in {**given, **options}.items())
    return f"{base}:{listed}" if listed else base
