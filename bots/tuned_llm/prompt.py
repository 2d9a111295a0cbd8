"""The prompt: a fixed prefix, one word for each fact, such as `me.hp=380`, and then the role.

Every word and every answer is added to the model's vocabulary as one token. A change here outdates
all trained models, so raise the version in `card.py` with it.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.bots.tuned_llm.description import FORECAST_FRAMES, NONE, Facts
from sparring.fightingice import DELAY, Action
from sparring.fightingice.features import ACTIONS

PREFIX = "Pick the best fighting move."
ANSWERS = (" WAIT", *(f" {action.name}" for action in ACTIONS[1:]))
"""The answer that stands for each choice."""

Words = NDArray[np.int64]
"""Words by their place in the vocabulary. Each row is one prompt."""


class Field(NamedTuple):
    """One word of the prompt. It states the nearest of its values."""

    name: str
    values: Sequence[int]
    labels: Sequence[str] = ()
    """What the values are called, if they are not amounts."""
    source: str = ""
    """Its path in Facts, if that is not its name."""

    def words(self) -> list[str]:
        """The word for each value."""
        labels = self.labels or ["none" if each == NONE else str(each) for each in self.values]
        return [f" {self.name}={label}" for label in labels]


def _named(name: str, labels: Sequence[str]) -> Field:
    return Field(name, range(len(labels)), labels)


def _signed(*amounts: int) -> list[int]:
    return sorted({*amounts, *(-each for each in amounts)})


def _shot_fields(who: str) -> Iterator[Field]:
    damages = NONE, 5, 10, 15, 20, 30, 40, 60, 120
    distances = NONE, *range(-60, 300, 15), *range(300, 800, 50)
    heights = NONE, *range(0, 420, 20)
    yield Field(f"{who}.shot2.damage", damages, source=f"{who}.shots.1.damage")
    yield Field(f"{who}.shot2.distance", distances, source=f"{who}.shots.1.distance")
    yield Field(f"{who}.shot.damage", damages, source=f"{who}.shots.0.damage")
    yield Field(f"{who}.shot.height", heights, source=f"{who}.shots.0.height")
    yield Field(f"{who}.shot.distance", distances, source=f"{who}.shots.0.distance")


def _fighter_fields(who: str) -> Iterator[Field]:
    # Energy is rounded to the nearest value, so 99 and 149 keep it below what a super costs.
    energies = 0, 10, 25, 45, 65, 80, 90, 99, 100, 115, 135, 149, 150, 175, 200, 250, 300
    yield Field(f"{who}.hp", [*range(10, 130, 10), *range(140, 401, 20)])
    yield Field(f"{who}.energy", energies)
    yield Field(f"{who}.wall", _signed(*range(20, 140, 15), *range(150, 481, 30)))
    yield _named(f"{who}.action", list(Action.__members__))
    yield Field(f"{who}.remaining", [*range(40), *range(40, 64, 2), 70, 80, 90])
    yield Field(f"{who}.height", [0, 1, *range(10, 300, 10), *range(300, 501, 25)])
    yield Field(f"{who}.vx", _signed(*range(16), 18, 20, 25, 30))
    yield Field(f"{who}.vy", range(-26, 27))
    yield Field(f"{who}.hit_in", [NONE, *range(FORECAST_FRAMES)])


_DISTANCES = *range(-120, 0, 12), *range(0, 320, 5), *range(320, 500, 12), *range(500, 921, 30)
_RISES = _signed(*range(0, 240, 15), *range(240, 401, 40))
FIELDS = (
    Field("seconds", [0, 1, 2, 3, 5, 7, 10, 20, 30, 40, 50, 57, 59]),
    *_shot_fields("me"),
    *_shot_fields("foe"),
    Field("distance", _DISTANCES),
    Field("rise", _RISES),
    Field("soon.distance", _DISTANCES[::2], source="soon_distance"),
    Field("soon.rise", _RISES, source="soon_rise"),
    *_fighter_fields("foe"),
    Field("foe.free_in", [NONE, *range(FORECAST_FRAMES)]),
    _named("facing", ["away", "me"]),
    Field("unseen", range(DELAY + 1)),
    *_fighter_fields("me"),
    Field("interrupted", [NONE, *range(20)]),
    _named("combo", [f"{hits}{mark}" for hits in range(5) for mark in ("", ",landed")]),
    _named("phase", ["free", "recovering", "cancelling"]),
)
_FIELD_WORDS = [word for field in FIELDS for word in field.words()]
_FACT_COUNT = Facts.dtype.itemsize // 4


def vocabulary(roles: Sequence[str]) -> list[str]:
    """Every word that a prompt of these roles can hold."""
    return [*(f" {role}:" for role in roles), *_FIELD_WORDS]


def places_of(roles: Sequence[str]) -> list[int]:
    """The place after the prefix of each word of the vocabulary."""
    places = [place for place, field in enumerate(FIELDS) for _ in field.values]
    return [len(FIELDS)] * len(roles) + places


def words_of(facts: NDArray[np.void], roles: NDArray[np.integer], role_count: int) -> Words:
    """Return the prompts of an array of Facts, each with its role by number."""
    columns, table = _lookup()
    amounts = np.ascontiguousarray(facts).view(np.int32).reshape(-1, _FACT_COUNT)[:, columns]
    words = table[np.arange(len(FIELDS)), amounts.clip(NONE, -NONE) - NONE]
    return np.column_stack([role_count + words, roles])


def text_of(words: Words, vocabulary: Sequence[str]) -> str:
    """Return one whole prompt as text."""
    return PREFIX + "".join(vocabulary[word] for word in words)


@cache
def _lookup() -> tuple[list[int], Words]:
    """Each field's column in a row of Facts, and its word for every amount from NONE to -NONE."""
    numbered = np.arange(_FACT_COUNT, dtype=np.int32).view(Facts.dtype)[0]
    amounts, columns, rows, first = np.arange(NONE, 1 - NONE), [], [], 0
    for field in FIELDS:
        column: Any = numbered
        for part in (field.source or field.name).split("."):
            column = column[int(part) if part.isdigit() else part]
        columns.append(int(column))
        distances = np.abs(amounts[:, None] - np.array(field.values))
        distances[1:, np.array(field.values) == NONE] = -2 * NONE  # only NONE itself is `none`
        rows.append(first + distances.argmin(1))
        first += len(field.values)
    return columns, np.array(rows)
