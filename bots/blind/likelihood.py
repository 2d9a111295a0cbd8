"""How well a mix of sounds explains a frame of audio.

With Gaussian noise, the log-likelihood is a quadratic form in the sources' gains. Its terms are
inner products of spectra, which thousands of hypotheses share, so each is computed only once.
"""

from typing import Annotated, Any

import numpy as np

from sparring.bots.blind.spectra import MOST_FRAMES, SIZE, Floats, Templates
from sparring.core.intrinsics import blank, floats_at, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Float32, Int64, Record, record
from sparring.fightingice.sound import LOOPS, SOURCES, Generator, pan

Spectra = Annotated[list[Annotated[list[Float32], SIZE]], 2]
_SOUNDS, _MOST_ROWS, _LANES = len(LOOPS), 512, 16
_UNKNOWN = np.inf


@record
class Product(Record):
    """A number for each of the two channels."""

    mid: Float32
    side: Float32


@record
class Evidence(Record):
    """A frame of audio, and the inner products that have been needed for it so far."""

    heard: Spectra
    precision: Spectra
    rows: Int64
    """The address of a set's Templates."""
    first_rows: Annotated[list[int], _SOUNDS + 1]
    used_count: int
    used: Annotated[list[int], _MOST_ROWS]
    """The rows of the templates that have a place in the tables below."""
    places: Annotated[list[int], _SOUNDS * MOST_FRAMES]
    with_heard: Annotated[list[Product], _MOST_ROWS]
    with_others: Annotated[list[Product], _MOST_ROWS * (_MOST_ROWS + 1) // 2]
    """The lower triangle of the Gram matrix."""


@record
class _Term(Record):
    place: int
    gains: Product


@record
class _Terms(Record):
    terms: Annotated[list[_Term], 2 * SOURCES]


@record
class _Sums(Record):
    mid: Annotated[list[Float32], _LANES]
    side: Annotated[list[Float32], _LANES]


def use_templates(evidence: Evidence, templates: Templates) -> None:
    """Point at a set's templates, which must outlive the evidence."""
    evidence.rows = templates.rows.ctypes.data
    evidence.first_rows[:] = templates.first_rows.tolist()


@compiled
def log_likelihood(evidence: Evidence, generator: Generator) -> float:
    """That of a generator's mix, less that of silence. Zero `used_count` for each new frame."""
    terms, count, total = uninitialised(_Terms).terms, 0, 0.0
    for seat in range(2):
        for role in range(SOURCES):
            source = generator.fighters[seat].sources[role]
            row = _row_of(evidence, source.sound, source.age)
            place = _place_of(evidence, row) if row >= 0 else -1
            if place < 0:
                continue
            left, right = pan(source.x, source.y)
            mid, side = left + right, left - right
            total += mid * evidence.with_heard[place].mid + side * evidence.with_heard[place].side
            terms[count].place, terms[count].gains.mid, terms[count].gains.side = place, mid, side
            count += 1
            for index in range(count):
                gains, product = terms[index].gains, _gram(evidence, place, terms[index].place)
                overlap = mid * gains.mid * product.mid + side * gains.side * product.side
                total -= overlap / 2 if index == count - 1 else overlap
    return total


@compiled
def write_expected(evidence: Evidence, generator: Generator, out: Floats) -> None:
    """Write the spectra of a generator's mix."""
    for index in range(SIZE):
        out[0, index] = out[1, index] = 0
    for seat in range(2):
        for role in range(SOURCES):
            source = generator.fighters[seat].sources[role]
            row = _row_of(evidence, source.sound, source.age)
            if row >= 0:
                (left, right), template = pan(source.x, source.y), _template(evidence, row)
                for index in range(SIZE):
                    out[0, index] += np.float32(left + right) * template[index]
                    out[1, index] += np.float32(left - right) * template[index]


@inlined
def _row_of(evidence: Evidence, sound: int, age: int) -> int:
    """The row of a sound's frame, or -1 if there is none, as for silence."""
    row = evidence.first_rows[sound] + age
    return row if age >= 0 and row < evidence.first_rows[sound + 1] else -1


@inlined
def _template(evidence: Evidence, row: int) -> Floats:
    return floats_at(evidence.rows + 4 * SIZE * row, SIZE)  # type: ignore[no-any-return]


@inlined
def _place_of(evidence: Evidence, row: int) -> int:
    """A row's place in the tables, which it is given if need be, or -1 if they are full."""
    place = evidence.places[row]
    if place < evidence.used_count and evidence.used[place] == row:
        return place
    place = evidence.used_count
    if place == _MOST_ROWS:
        return -1
    evidence.places[row], evidence.used[place], evidence.used_count = place, row, place + 1
    _multiply(evidence, row, evidence.heard[0], evidence.heard[1], evidence.with_heard[place])
    for other in range(place + 1):
        evidence.with_others[place * (place + 1) // 2 + other].mid = _UNKNOWN
    return place


@inlined
def _gram(evidence: Evidence, place: int, other: int) -> Product:
    high, low = max(place, other), min(place, other)
    product = evidence.with_others[high * (high + 1) // 2 + low]
    if product.mid == _UNKNOWN:
        template = _template(evidence, evidence.used[low])
        _multiply(evidence, evidence.used[high], template, template, product)
    return product


@compiled
def _multiply(evidence: Evidence, row: int, mid: Any, side: Any, out: Product) -> None:
    """Inner products with a template, weighted by the precision. Separate sums let it vectorise."""
    template, sums = _template(evidence, row), blank(_Sums)
    for block in range(SIZE // _LANES):
        for lane in range(_LANES):
            index = np.uint64(block * _LANES + lane)
            sums.mid[lane] += template[index] * mid[index] * evidence.precision[0, index]  # type: ignore[call-overload]
            sums.side[lane] += template[index] * side[index] * evidence.precision[1, index]  # type: ignore[call-overload]
    out.mid = out.side = 0
    for lane in range(_LANES):
        out.mid += sums.mid[lane]
        out.side += sums.side[lane]
