"""Small operations that numba lacks. Most work only inside compiled functions."""

import ctypes
import sys
import time
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import carray, types
from numba.core import cgutils
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic, lower_builtin, register_jitable, type_callable

leading_zeros, trailing_zeros = numbers.leading_zeros, numbers.trailing_zeros
"""How many zero bits an integer has above its highest set bit, or below its lowest."""

_INT64 = ir.IntType(64)
if sys.platform == "win32":
    _NS_FROM_1601_TO_1970 = 11_644_473_600 * 10**9
    _kernel32 = ctypes.PyDLL("kernel32")  # a PyDLL keeps the GIL, so reading the clock never waits


def _builtin(typer: Callable[..., Any]) -> Any:
    return intrinsic(typer)


def _on_stack(builder: Any, record: Any) -> Any:
    with builder.goto_entry_block():  # numba's `alloca_once` would zero it on every call
        space = builder.alloca(ir.ArrayType(_INT64, -(-record.size // 8)))
    return builder.bitcast(space, ir.ArrayType(ir.IntType(8), record.size).as_pointer())


def _copy_bytes(builder: Any, target: Any, source: Any, size: Any) -> None:
    cgutils.raw_memmove(builder, target, source, size, 1)


@_builtin
def blank(_: Any, kind: Any) -> Any:
    """`blank(Kind)`: a record of zeros on the stack, valid until the calling function returns."""
    record = kind.instance_type

    def generate(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        space = _on_stack(builder, record)
        cgutils.memset(builder, space, _INT64(record.size), 0)
        return space

    return record(kind), generate


@_builtin
def uninitialised(_: Any, kind: Any) -> Any:
    """`uninitialised(Kind)`: `blank`, without the zeros, for a record about to be overwritten."""
    record = kind.instance_type
    return record(kind), lambda _context, builder, *_: _on_stack(builder, record)


@_builtin
def record_at(_: Any, kind: Any, address: Any) -> Any:
    """`record_at(Kind, address)`: the record that lies at an address."""
    record = kind.instance_type

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[1], context.get_value_type(record))

    return record(kind, types.int64), generate


@_builtin
def _float_pointer(_: Any, place: Any) -> Any:
    pointer = types.CPointer(types.float32)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        convert = builder.inttoptr if isinstance(place, types.Integer) else builder.bitcast
        return convert(arguments[0], context.get_value_type(pointer))

    return pointer(place), generate


@register_jitable(inline="always")  # type: ignore[untyped-decorator]
def floats_at(place: Any, count: int) -> Any:
    """A float32 array that views the memory at an address, or in a record, without copying it."""
    return carray(_float_pointer(place), count)


@_builtin
def clone(_: Any, record: Any) -> Any:
    """`clone(record)`: a copy on the stack, valid until the calling function returns."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        space = _on_stack(builder, record)
        _copy_bytes(builder, space, arguments[0], _INT64(record.size))
        return space

    return record(record), generate


@_builtin
def assign(_: Any, target: Any, source: Any) -> Any:
    """`assign(target, source)`: overwrite a record with another of its kind."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        _copy_bytes(builder, arguments[0], arguments[1], _INT64(target.size))
        return context.get_dummy_value()

    return (types.none(target, source), generate) if target == source else None


@_builtin
def assign_start(_: Any, target: Any, source: Any, size: Any) -> Any:
    """`assign_start(target, source, size)`: `assign`, for the first `size` bytes only."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        _copy_bytes(builder, *arguments)
        return context.get_dummy_value()

    return (types.none(target, source, types.int64), generate) if target == source else None


@_builtin
def count_bits(_: Any, bits: Any) -> Any:
    """`count_bits(integer)`: how many bits are set."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return context.cast(builder, builder.ctpop(arguments[0]), bits, types.int64)

    return types.int64(bits), generate


def clock_ns() -> int:
    """Nanoseconds since 1970, in compiled code and in Python: the clock of `time.time_ns()`.

    It resolves a microsecond on every system. On Windows before Python 3.13, `time.time_ns()` moves
    only with the system's timer, every 15.6 ms, which is most of a frame.
    """
    if sys.platform == "win32":
        ticks = ctypes.c_int64()  # of 100 ns, since 1601
        _kernel32.GetSystemTimePreciseAsFileTime(ctypes.byref(ticks))
        return ticks.value * 100 - _NS_FROM_1601_TO_1970
    return time.time_ns()  # noqa: TID251


def _compiled_clock(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
    # C11's clock is the one that every system has. On Windows it is the precise one too.
    name = "_timespec64_get" if sys.platform == "win32" else "timespec_get"
    int32 = ir.IntType(32)
    parts = cgutils.alloca_once(builder, ir.LiteralStructType([_INT64, int32]))
    kind = ir.FunctionType(int32, [parts.type, int32])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [parts, int32(1)])
    seconds, rest = cgutils.unpack_tuple(builder, builder.load(parts), 2)
    return builder.add(builder.mul(seconds, _INT64(10**9)), builder.zext(rest, _INT64))


type_callable(clock_ns)(lambda _context: lambda: types.int64)
lower_builtin(clock_ns)(_compiled_clock)


@_builtin
def store_at(_: Any, address: Any, value: Any) -> Any:
    """`store_at(address, value)`: write an int64 that another process is watching."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        place = builder.inttoptr(arguments[0], _INT64.as_pointer())
        builder.store_atomic(arguments[1], place, "monotonic", 8)
        return context.get_dummy_value()

    return types.none(types.int64, types.int64), generate


@_builtin
def load_at(_: Any, address: Any) -> Any:
    """`load_at(address)`: read an int64 that another process is writing."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        place = builder.inttoptr(arguments[0], _INT64.as_pointer())
        return builder.load_atomic(place, "acquire", 8)

    return types.int64(types.int64), generate


@_builtin
def yield_core(_: Any) -> Any:
    """`yield_core()`: let another process that is waiting for this core run."""

    def generate(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        name = "SwitchToThread" if sys.platform == "win32" else "sched_yield"
        kind = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [])
        return context.get_dummy_value()

    return types.none(), generate


@_builtin
def call_at(_: Any, address: Any, arguments: Any) -> Any:
    """`call_at(address, (a, b))`: call the function at `jit.address_of`. It returns an int64.

    The arguments must have the types that it was compiled for; a record may be given as its
    address. Unlike passing a function, this lets the caller be cached.
    """
    kinds = [types.unliteral(kind) for kind in arguments]

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        convention = context.call_conv
        pointer = convention.get_function_type(types.int64, kinds).as_pointer()
        function = builder.inttoptr(values[0], pointer)
        given = cgutils.unpack_tuple(builder, values[1])
        status, answer = convention.call_function(builder, function, types.int64, kinds, given)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return answer

    return types.int64(types.int64, arguments), generate
