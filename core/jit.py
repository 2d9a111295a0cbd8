"""numba, with a disk cache that cannot go stale.

numba keys a cached function on its own file alone, so it would keep the old code of anything that
it calls in another. Here each module gets a cache folder named by a hash of all that it imports.
"""

import logging
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numba
import platformdirs
from numba.core import event
from numba.core.types import Integer, unliteral

from sparring.core.sources import digest, source_files

F = TypeVar("F", bound=Callable[..., Any])
KEPT_DAYS = 30
log = logging.getLogger(__name__)


def compiled(function: F) -> F:
    """`numba.njit`, cached on disk. Division by zero is not checked for."""
    return cast(F, _jit(function))


def inlined(function: F) -> F:
    """`compiled`, for a small function that is built into its callers."""
    return cast(F, _jit(function, forceinline=True))


def threaded(function: F) -> F:
    """`compiled`, for long work that lets other Python threads run meanwhile."""
    return cast(F, _jit(function, nogil=True))


def _entry_point(function: F, *kinds: type) -> F:
    """A compiled function for arguments of these classes (records, int, float or bool).

    It checks no types, which makes a call with records ten times quicker.
    """
    types = tuple(getattr(kind, "_numba_type_", None) or numba.typeof(kind()) for kind in kinds)
    return cast(F, cast(Any, function).compile(types))


entry_point = _entry_point if TYPE_CHECKING else cache(_entry_point)  # `cache` hides the types


def cache_folder() -> Path:
    """Where compiled code is kept: SPARRING_CACHE, or the user's cache folder."""
    return Path(os.environ.get("SPARRING_CACHE") or platformdirs.user_cache_dir("sparring"))


def _jit(function: Callable[..., Any], **options: bool) -> Any:
    folder = _folder_for(function.__module__)
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    try:
        dispatcher = numba.njit(
            function, cache=bool(folder), error_model="numpy", no_cfunc_wrapper=True, **options
        )
    finally:
        numba.config.CACHE_DIR = usual
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda kinds, named: resolve([*map(_widened, kinds)], named)
    if folder:
        dispatcher._cache.save_overload = partial(_save, folder, dispatcher._cache.save_overload)
    return dispatcher


def _save(folder: Path, save: Callable[..., None], *overload: Any) -> None:
    """Two processes that saved at once could file one signature's code under another."""
    from filelock import FileLock  # slow to import, and a warm start never needs it

    with suppress(OSError), FileLock(folder / "lock"):  # a full disk only costs the next start time
        save(*overload)


def _widened(kind: Any) -> Any:
    """Or numba would compile a function again for each constant and width of integer passed."""
    kind = unliteral(kind)
    return numba.int64 if isinstance(kind, Integer) and kind.bitwidth < 64 else kind


@cache
def _folder_for(module: str) -> Path | None:
    """None if there is nowhere safe to cache: numba's own fallback would go stale."""
    files = source_files(module)
    # Cached code imports its module by name, and a user's file may be imported under several.
    folder = cache_folder() / "numba" / f"{module}-{digest(files)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        os.utime(folder)
    except OSError:
        return None
    return folder if files and os.access(folder, os.W_OK) else None


def _forget_unused_code() -> None:
    """Every edit of a compiled source leaves a folder behind."""
    with suppress(OSError):
        for folder in (cache_folder() / "numba").iterdir():
            if time.time() - folder.stat().st_mtime > KEPT_DAYS * 24 * 3600:
                shutil.rmtree(folder)


class _FirstCompilation(event.Listener):  # type: ignore[misc]
    """Says why nothing seems to happen, and tidies up meanwhile."""

    announced = False

    def on_start(self, _: object) -> None:
        if not self.announced:
            self.announced = True
            log.info("Compiling. This happens once, and takes up to a minute.")
            _forget_unused_code()

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _FirstCompilation())
