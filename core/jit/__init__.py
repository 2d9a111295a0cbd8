"""numba, with a disk cache that cannot go stale.

numba keys a cached function on its own file alone, so it would keep the old code of anything that
it calls in another, and the old value of any global. `code_hash` covers all of those.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, wraps
from pathlib import Path
from types import FunctionType
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.registry import cpu_target
from numba.core.types import Integer, unliteral
from numba.extending import overload, register_jitable
from numpy import ndarray

from sparring.core.files import cache_folder, forget_unused
from sparring.core.jit.code_hash import UncacheableError, code_hash, is_versioned
from sparring.core.jit.disk_cache import CodeCache

F = TypeVar("F", bound=Callable[..., Any])
log = logging.getLogger(__name__)


def compiled(function: F) -> F:
    """Compile a function with numba and cache it on disk. Division by zero is not checked for."""
    return cast(F, _jit(function))


def inlined(function: F) -> F:
    """Like `compiled`, for a small function that should be built into its callers."""
    return cast(F, _jit(function, forceinline=True))


def threaded(function: F) -> F:
    """Like `compiled`, for long work that lets other Python threads run meanwhile."""
    return cast(F, _jit(function, nogil=True))


def portable(function: F) -> F:
    """Compiled when compiled code calls it, and plain Python otherwise."""
    return cast(F, register_jitable(error_model="numpy", forceinline=True)(function))


def compile_as(function: F, replacement: F) -> None:
    """Have compiled code call `replacement` wherever it names `function`."""
    choose = wraps(replacement)(lambda *kinds, **named: replacement)
    overload(function, jit_options={"forceinline": True})(choose)


def _entry_point(function: F, *kinds: type) -> F:
    """A compiled function for arguments of these classes (records, int, float or bool).

    It checks no types, which makes a call with records ten times quicker.
    """
    return cast(F, cast(Any, function).compile(_numba_types(*kinds)))


entry_point = _entry_point if TYPE_CHECKING else cache(_entry_point)  # `cache` hides the types


def entry_point_for(function: F, *arguments: object) -> F:
    """`entry_point`, for arguments of the same types as these, which may include arrays."""
    return cast(F, cast(Any, function).compile(tuple(map(numba.typeof, arguments))))


def integer_entry_point(function: Any, kinds: tuple[type, ...]) -> Any:
    """`entry_point`, for a function whose result is to be an int64 whatever it computes."""
    return function.compile(numba.int64(*_numba_types(*kinds)))


@cache
def address_of(function: Any, *kinds: type) -> int:
    """Compile a function that returns an integer for these classes, and return its address."""
    integer_entry_point(function, kinds)
    result = function.overloads[_numba_types(*kinds)]
    if result.signature.return_type != numba.int64:
        raise TypeError(f"{function.__name__} must return an integer")
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def _numba_types(*kinds: type) -> tuple[Any, ...]:
    """numba's types for records, int, float and bool. `ndarray` stands for a row of int64."""
    return tuple(
        numba.int64[::1]
        if kind is ndarray
        else getattr(kind, "_numba_type_", None) or numba.typeof(kind())
        for kind in kinds
    )


def deferred(function: F, *kinds: type) -> Callable[[], F]:
    """What returns that `entry_point`, once first asked. It is quicker than looking it up again."""
    return cache(partial(entry_point, function, *kinds))


def load_compiler() -> None:
    """Do now what numba would otherwise do when the first function is called."""
    cpu_target.target_context.refresh()


def _code_folder() -> Path:
    return cache_folder().absolute() / "numba"


def _jit(function: Any, **options: bool) -> Any:
    # Unless it is set, numba takes this from whichever caller happens to be compiled first.
    options.setdefault("forceinline", False)
    dispatcher = numba.njit(function, error_model="numpy", no_cfunc_wrapper=True, **options)
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda kinds, named: resolve([*map(_widened, kinds)], named)
    dispatcher._cache = CodeCache(_code_folder(), function, dispatcher.targetoptions, _widened)
    return dispatcher


def _widened(kind: Any) -> Any:
    """The int64 for any integer type, so that numba compiles once for all constants and widths."""
    kind = unliteral(kind)
    return numba.int64 if isinstance(kind, Integer) and kind.bitwidth < 64 else kind


class _Compilations(event.Listener):  # type: ignore[misc]
    """Tells the user that compiling has begun, and removes old files from the cache."""

    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced:
            self.announced = True
            log.info("Compiling. This happens once, and takes up to a minute.")
            forget_unused(_code_folder())  # each edit of a function leaves a file behind
        # A cached function may call a plain `numba.njit` one, which freezes its globals now.
        function = getattr(started.data["dispatcher"], "py_func", None)
        if isinstance(function, FunctionType) and not is_versioned(function):
            with suppress(UncacheableError):
                code_hash(function)

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Compilations())
