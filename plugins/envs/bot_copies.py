"""Copies of bots in mid-game, for environments that are copied or pickled."""

import ctypes
import io
import pickle
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.core import InputError, Seat
from sparring.core.pool.remote_seat import RemoteSeat
from sparring.core.records import Record
from sparring.core.registry.names import files_in, load_file


class _BotFile(NamedTuple):
    """Unpickling this imports a bot's file, so that its classes can be found."""

    path: Path

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        return load_file, (self.path,)


class PackedSeats(NamedTuple):
    """Started seats, as data that `deepcopy` and any pickler can take."""

    files: list[Any]
    code: list[Any]
    """The classes and functions that `bots` refers to. The caller's pickler decides how they go."""
    bots: bytes


def pack_seats(seats: Sequence[Seat], shared: Sequence[object] = ()) -> PackedSeats:
    """Pack the seats and their bots, but not the `shared` objects, which the copy has already."""
    stream = io.BytesIO()
    packer = _Packer(stream, shared)
    for seat in seats:
        if isinstance(seat, RemoteSeat):
            raise _uncopyable(seat, "it plays in a process of its own")
        try:
            packer.dump((seat.index, seat.label, seat.player, seat.seed, seat.bot))
        except Exception as error:
            raise _uncopyable(seat, error) from error
    packer.dump([(it, _address_of(it)) for it in packer.buffers])
    files = {file.absolute() for label in {it.label for it in seats} for file in files_in(label)}
    return PackedSeats([*map(_BotFile, files)], packer.kept[len(shared) :], stream.getvalue())


def unpack_seats(packed: PackedSeats, shared: Sequence[object] = ()) -> list[Seat]:
    """The seats, with bots that go on as the packed ones would."""
    unpacker, seats = _Unpacker(io.BytesIO(packed.bots)), []
    unpacker.kept = [*shared, *packed.code]
    while isinstance(loaded := unpacker.load(), tuple):
        seats.append(Seat(*loaded[:-1]))
        seats[-1].bot = loaded[-1]
    _move_addresses(loaded)
    return seats


def _uncopyable(seat: Seat, cause: object) -> InputError:
    return InputError(
        f"The opponent {seat.label} cannot be copied in mid-game: {cause}."
        " Copy the environment before its first reset, or use another opponent."
    )


class _Packer(pickle.Pickler):
    """Leaves code out, and notes the arrays and records that compiled code could point to."""

    def __init__(self, stream: io.BytesIO, shared: Sequence[object]) -> None:
        super().__init__(stream)
        self.kept, self.buffers = list(shared), list[Any]()
        self._places = {id(it): place for place, it in enumerate(shared)}

    def persistent_id(self, value: object) -> int | None:
        is_compiled = callable(value) and hasattr(value, "py_func")
        if (is_compiled or isinstance(value, type | FunctionType)) and id(
            value
        ) not in self._places:
            self._places[id(value)] = len(self.kept)
            self.kept.append(value)
        return self._places.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Record) or (type(value) is np.ndarray and value.flags.c_contiguous):
            self.buffers.append(value)
        if isinstance(value, ctypes.Array):  # such as a table of motions, whose class has no name
            return _array_of, (value._type_, len(value), bytes(value))
        return NotImplemented


class _Unpacker(pickle.Unpickler):
    kept: list[object]

    def persistent_load(self, place: int) -> object:
        return self.kept[place]


def _array_of(kind: Any, length: int, content: bytes) -> Any:
    return (kind * length).from_buffer_copy(content)


def _address_of(buffer: Any) -> int:
    return ctypes.addressof(buffer) if isinstance(buffer, Record) else int(buffer.ctypes.data)


def _move_addresses(buffers: list[tuple[Any, int]]) -> None:
    """Make the addresses in records lead to the copies of what they led to, such as weights."""
    starts, ends, shifts = [0], [0], [0]
    sized = [
        (old, ctypes.sizeof(it) if isinstance(it, Record) else it.nbytes, it) for it, old in buffers
    ]
    for old, size, buffer in sorted(sized, key=lambda each: (each[0], -each[1])):
        if old + size > ends[-1]:  # or else it lay inside another
            starts.append(old)
            ends.append(old + size)
            shifts.append(_address_of(buffer) - old)
    for record, _ in buffers:
        if isinstance(record, Record):
            for field in _int64_fields(np.frombuffer(record, record.dtype)):  # type: ignore[call-overload]
                for place in map(tuple, np.argwhere(field > 0)):
                    if field[place] < ends[at := bisect_right(starts, field[place]) - 1]:
                        field[place] += shifts[at]


def _int64_fields(records: NDArray[Any]) -> Iterator[NDArray[np.int64]]:
    for name in records.dtype.names or ():
        yield from _int64_fields(records[name])
    if records.dtype == np.int64:
        yield records
