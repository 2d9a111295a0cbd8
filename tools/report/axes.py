"""Where values lie on the axes of the charts in charts.html.jinja."""

from collections.abc import Callable, Iterable, Sequence
from math import ceil, floor, log, log10
from typing import Any, NamedTuple

_MOST_TICKS = 6


class Axis(NamedTuple):
    """Places run from 0 to 1."""

    place: Callable[[Any], float]
    ticks: list[tuple[float, str]]


def linear_axis(values: Iterable[float]) -> Axis:
    """An axis that just holds these values, with ticks at round numbers."""
    ordered = sorted(values)
    low, high = ordered[0], ordered[-1]
    if low == high:
        low, high = low - 1, high + 1
    power = 10.0 ** floor(log10((high - low) / _MOST_TICKS))
    step = next(
        it * power for it in (1, 2, 5, 10, 20) if (high - low) / (it * power) <= _MOST_TICKS
    )
    ticks = (step * at for at in range(ceil(low / step), floor(high / step) + 1))
    return _with_ticks(lambda value: (value - low) / (high - low), ticks)


def log_axis(low: float, high: float) -> Axis:
    """An axis with equal ratios equally far apart."""
    ticks = low, float(f"{(low * high) ** 0.5:.3g}"), high
    return _with_ticks(lambda value: log(value / low) / log(high / low), ticks)


def choice_axis(choices: Sequence[Any]) -> Axis:
    """An axis with a place for each choice."""

    def place(choice: Any) -> float:
        return (choices.index(choice) + 0.5) / len(choices)

    return Axis(place, [(place(choice), str(choice)) for choice in choices])


def _with_ticks(place: Callable[[Any], float], ticks: Iterable[float]) -> Axis:
    return Axis(place, [(place(tick), f"{tick:zg}") for tick in ticks])
