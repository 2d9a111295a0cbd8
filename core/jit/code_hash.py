"""A hash of all that numba would build into a function, taken from memory and not from files.

That is its bytecode and, in turn, each function, constant and array that it refers to. So it does
not matter which package, data file or environment variable a value came from.
"""

import dis
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, EnumMeta
from functools import lru_cache, partial
from hashlib import sha256
from pathlib import Path
from sys import stdlib_module_names
from types import CodeType, FunctionType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numba.core import imputils, types
from numba.core.dispatcher import Dispatcher
from numba.core.typing import templates

from sparring.core.files.sources import is_library
from sparring.core.records import Record

Names = tuple[str, ...]

_PLAIN = frozenset({type(None), bool, int, float, complex, str, bytes, range, slice})
_VERSIONED = stdlib_module_names | {"numba", "numpy", "llvmlite"}
"""The cache's key holds the versions of these, so their functions need only be named."""
_SHARED = Dispatcher, np.ndarray, EnumMeta, type(Record)
"""Many functions refer to one of these, so it is described only once."""
_RECURSION = "still being hashed"
_LOAD_GLOBAL = dis.opmap["LOAD_GLOBAL"]
_compiled_as: WeakKeyDictionary[FunctionType, set[str]] = WeakKeyDictionary()


class UncacheableError(Exception):
    """The code depends on something that no other process could recognise."""


def code_hash(function: FunctionType, *settings: object) -> str:
    """The hash of a function that is about to be compiled, and of what else decides the result."""
    hasher = _Hasher()
    try:
        text = hasher.describe((function, settings), ())
    except RecursionError:
        raise UncacheableError from None
    _compiled_as.setdefault(function, set()).add(hasher.own_hash(function))
    return _hash(text)


def is_versioned(function: FunctionType) -> bool:
    """Whether it is Python's, numba's or numpy's own."""
    package = str(function.__globals__.get("__name__")).partition(".")[0]
    if package in stdlib_module_names:  # a user's module may have such a name too
        file = function.__code__.co_filename
        return file.startswith("<") or is_library(Path(file))
    return package in _VERSIONED


class _Hasher:
    """Describes values as text that is the same in every process that holds the same values."""

    def __init__(self) -> None:
        self._hashes: dict[FunctionType, str] = {}
        self._described: dict[int, tuple[object, str]] = {}
        self._open: set[int] = set()
        registered = templates.builtin_registry.functions, templates.builtin_registry.attributes
        self._extensions = _extensions(
            *map(len, registered), len(imputils.builtin_registry.functions)
        )

    def describe(self, value: Any, names: Names) -> str:
        """Of a module or an object, only the attributes in `names` count."""
        if type(value) in _PLAIN:
            return repr(value)
        if id(value) in self._described:
            return self._described[id(value)][1]
        if id(value) in self._open:
            return f"<again {getattr(value, '__name__', '')}>"
        self._open.add(id(value))
        parts = [*self._parts(value, names), *self._extensions.get(id(value), ())]
        text = ",".join([self.describe(part, names) for part in parts])
        self._open.remove(id(value))
        text = f"{type(value).__name__}({text})"
        if isinstance(value, _SHARED):
            text = _hash(text)
            self._described[id(value)] = value, text  # holding the value keeps its id its own
        return text

    def own_hash(self, function: FunctionType) -> str:
        """The hash that the function would have if it were compiled now."""
        if function not in self._hashes:
            self._hashes[function] = _RECURSION
            code, names, global_names = _read(function.__code__)
            scope = function.__globals__
            used = [name for name in global_names if name in scope]
            parts: list[object] = [function.__module__, code, " ".join(used)]
            parts += [function.__defaults__, function.__kwdefaults__]
            parts += [scope[name] for name in used]
            parts += [each for name in names for each in self._extensions.get(name, ())]
            for cell in function.__closure__ or ():
                with suppress(ValueError):  # an empty cell
                    parts.append(cell.cell_contents)
            # What is open belongs to the caller, and must not change this function's hash.
            callers, self._open = self._open, set()
            self._hashes[function] = _hash(self.describe(parts, names))
            self._open = callers
        return self._hashes[function]

    def _parts(self, value: Any, names: Names) -> Iterator[object]:
        match value:
            case Dispatcher():
                yield from (value.py_func, repr((value.targetoptions, value.locals)))
                if not value._can_compile:
                    yield [(each.return_type, each.args) for each in value.nopython_signatures]
            case FunctionType() if self._hashes.get(value) == _RECURSION:
                yield value.__qualname__
            case FunctionType() if not is_versioned(value):
                # A caller is linked to code that was compiled earlier, with the globals of then.
                yield from sorted({self.own_hash(value), *_compiled_as.get(value, ())})
            case Enum():
                yield from (type(value).__name__, value.value)
            case EnumMeta():
                yield _members_of(value)
            case np.ndarray() | np.generic():
                yield from (value.dtype, value.shape, value.strides, _hash(value.tobytes()))
            case np.dtype():
                yield str(value) if value.names else value.str
            case Record():
                yield from (type(value), _hash(bytes(value)))
            case type() if issubclass(value, Record) and value is not Record:
                yield value._numba_type_.name
            case tuple() | list():
                yield from (getattr(value, "_fields", None), *value)
            case dict():
                yield from value.items()
            case set() | frozenset():
                yield from sorted(self.describe(each, names) for each in value)
            case int() | float() | complex() | str() | bytes() | bytearray():
                yield repr(value)
            case partial():
                yield from (value.func, value.args, value.keywords)
            case types.Dispatcher() | types.Module() | types.ClassInstanceType():
                raise UncacheableError
            case types.ClassType():
                yield from (value.struct, value.jit_methods, value.jit_props)
                yield value.jit_static_methods
            case types.Type():
                yield from (value.name, value.key)
            case _:
                yield from _attributes(value, names)


def _attributes(value: object, names: Names) -> Iterator[object]:
    """The named attributes of a module, a class or an object such as an intrinsic."""
    if isinstance(value, ModuleType):
        if value.__name__.partition(".")[0] in _VERSIONED:  # numpy warns about names that it lacks
            names = tuple(filter(vars(value).__contains__, names))
    else:
        names = (*names, "__module__", "__wrapped__", "_fields", "_field_defaults", "class_type")
        names += ("types",) if hasattr(value, "ufunc") else ()
    for name in ("__name__", *names):
        try:
            attribute = getattr(value, name)
        except Exception:
            continue
        yield from (name, attribute)


@lru_cache(maxsize=256)
def _members_of(enum: type[Enum]) -> str:
    return _hash(repr([(name, member.value) for name, member in enum.__members__.items()]))


@lru_cache(maxsize=4096)
def _read(code: CodeType) -> tuple[str, Names, Names]:
    """A hash of some bytecode, all the names that it holds, and those that are globals."""
    steps = zip(code.co_code[::2], code.co_code[1::2], strict=True)  # `dis` is 20 times slower
    has_wide_arguments = len(code.co_names) > 127
    loaded = (code.co_names[argument >> 1] for step, argument in steps if step == _LOAD_GLOBAL)
    names, global_names = set(code.co_names), set(code.co_names if has_wide_arguments else loaded)
    parts: list[object] = [code.co_code, code.co_exceptiontable, code.co_names, code.co_varnames]
    parts += [code.co_freevars, code.co_argcount, code.co_kwonlyargcount, code.co_flags]
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            inner, inner_names, inner_globals = _read(constant)
            parts.append(inner)
            names.update(inner_names)
            global_names.update(inner_globals)
        else:
            parts.append(sorted(map(repr, constant)) if type(constant) is frozenset else constant)
            if isinstance(constant, str) and constant.isidentifier():  # it may be for `getattr`
                names.add(constant)
    return _hash(repr(parts)), tuple(sorted(names)), tuple(sorted(global_names))


@lru_cache(maxsize=1)
def _extensions(*_registry_sizes: int) -> dict[int | str, list[FunctionType]]:
    """What `@overload` and its kin have added to numba, by a function's id or a method's name."""
    typing, lowering = templates.builtin_registry, imputils.builtin_registry
    added = [(id(it.key), it._overload_func) for it in typing.functions if _overloads(it)]
    added += [(it._attr, it._overload_func) for it in typing.attributes if _overloads(it)]
    added += [(id(target), function) for function, target, _ in lowering.functions]
    found: dict[int | str, list[FunctionType]] = {}
    for target, function in added:
        if isinstance(function, FunctionType) and not is_versioned(function):
            found.setdefault(target, []).append(function)
    return found


def _overloads(template: type) -> bool:
    return hasattr(template, "_overload_func")


def _hash(content: str | bytes) -> str:
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    return sha256(data).hexdigest()[:32]
