"""Records: fixed-size objects that Python and compiled code share, under the same field names."""

import ctypes
from enum import Enum
from operator import attrgetter
from typing import Annotated, Any, ClassVar, Self, TypeVar, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba.extending import typeof_impl

Int64 = Annotated[int, ctypes.c_int64]
UInt64 = Annotated[int, ctypes.c_uint64]
Byte = Annotated[int, ctypes.c_uint8]
Float32 = Annotated[float, ctypes.c_float]

_SCALARS: dict[Any, Any] = {int: ctypes.c_int32, bool: ctypes.c_bool, float: ctypes.c_double}


class Record(ctypes.Structure):
    """Subclass this under `@record`. Fields start at zero; keyword arguments set them.

    A field is an int (32 bits), bool, float, IntEnum, one of the aliases above, another record, or
    `Annotated[list[T], length]`. Compiled code takes records by reference and checks no index.
    """

    dtype: ClassVar[np.dtype[np.void]]
    """The numpy type for arrays of these records."""
    _numba_type_: ClassVar[Any]

    @property
    def data(self) -> Self:
        """Where numba looks for a record's bytes."""
        return self

    def copy(self) -> Self:
        """An independent copy."""
        twin = type(self).from_buffer_copy(self)
        vars(twin).update(vars(self))
        return twin

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and bytes(self) == bytes(other)

    def __repr__(self) -> str:
        values = ((name, getattr(self, name)) for name in self.dtype.names or ())
        shown = (f"{name}={value!r}" for name, value in values if not hasattr(value, "_length_"))
        return f"{type(self).__name__}({', '.join(shown)})"


R = TypeVar("R", bound=Record)


def record(kind: type[R]) -> type[R]:
    """Lay a Record out from its annotations."""
    hints = get_type_hints(kind, include_extras=True)
    fields = {name: hints[name] for name in kind.__annotations__}
    stored = {name: f"_{name}" if _is_enum(hint) else name for name, hint in fields.items()}
    kind._fields_ = [(stored[name], _c_type(hint)) for name, hint in fields.items()]
    for name, hint in fields.items():
        if _is_enum(hint):
            setattr(kind, name, _enum_property(stored[name], hint))
    layout: Any = {
        "names": list(fields),
        "formats": [_dtype(_c_type(hint)) for hint in fields.values()],
        "offsets": [getattr(kind, stored[name]).offset for name in fields],
        "itemsize": ctypes.sizeof(kind),
    }
    kind.dtype = np.dtype(layout, align=True)
    kind._numba_type_ = numba.from_dtype(kind.dtype)
    return kind


def _is_enum(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, Enum)


def _c_type(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        inner, detail = get_args(hint)
        return _c_type(get_args(inner)[0]) * detail if get_origin(inner) is list else detail
    # Unsigned, so that numba need not allow for a negative index.
    return ctypes.c_uint32 if _is_enum(hint) else _SCALARS.get(hint, hint)


def _dtype(c_type: Any) -> np.dtype[Any]:
    shape = []
    while issubclass(c_type, ctypes.Array):
        shape.append(c_type._length_)
        c_type = c_type._type_
    element = c_type.dtype if issubclass(c_type, Record) else np.dtype(c_type)
    return np.dtype((element, tuple(shape)))


def _enum_property(stored: str, enum: type[Enum]) -> property:
    members = {member.value: member for member in enum}
    number = attrgetter(stored)

    def read(self: Record) -> object:
        try:
            return members[number(self)]
        except KeyError:  # whoever stored an impossible value must be able to see it
            return number(self)

    return property(read, lambda self, it: setattr(self, stored, it))


typeof_impl.register(Record, lambda value, _: value._numba_type_)
# The class itself stands for its layout, as in `blank(Fight)`.
typeof_impl.register(
    type(Record),
    lambda kind, _: numba.types.TypeRef(kind._numba_type_) if issubclass(kind, Record) else None,
)
