"""Files and paths: writing a file whole, reading it only once, and telling what a path is."""

import mmap
import os
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

import platformdirs

from sparring.core.errors import InputError, unknown

P = ParamSpec("P")
T = TypeVar("T")

KEPT_DAYS = 30
RUNNERS_NUMPY = "SPARRING_RUNNERS_NUMPY"
"""In a process with libraries of its own, this variable holds the runner's version of numpy."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to. It replaces `path` only if the block ends without an error."""
    draft = path.with_name(f".{path.stem}.{os.getpid()}.draft{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def checked_file(path: Path, suffix: str, max_bytes: int) -> Path:
    """Refuse a file that is too large, or a missing one, suggesting others with this suffix."""
    if not path.is_file():
        raise unknown("file", str(path), map(str, path.parent.glob(f"*{suffix}")))
    if path.stat().st_size > max_bytes:
        raise InputError(f"{path} is too large: it is over the limit of {max_bytes:,} bytes.")
    return path


def read_once(read: Callable[Concatenate[Path, P], T]) -> Callable[Concatenate[Path, P], T]:
    """Each game makes a new bot. With this, its file is read again only if it has changed."""
    cached: Callable[..., T] = lru_cache(maxsize=64)(
        lambda _stamp, *given, **named: read(*given, **named)
    )

    @wraps(read)
    def reader(path: Path, /, *given: P.args, **named: P.kwargs) -> T:
        try:
            status = path.stat()
        except OSError:
            return read(path, *given, **named)  # which says what is wrong
        return cached((status.st_ino, status.st_mtime_ns, status.st_size), path, *given, **named)

    return reader


def absolute(path: Path) -> Path:
    """Without `..`, but with its links, since a bot will ask for it by that name."""
    return Path(os.path.normpath(path.absolute()))


def shown(path: Path) -> str:
    """A path as the user would type it in the working folder."""
    path, here = absolute(path), Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def is_named(path: Path, names: Iterable[str]) -> bool:
    """Whether one of `names`, as given to `--allow`, is a file's name or a path to it."""
    return any(name == path.name or absolute(Path(name)) == absolute(path) for name in names)


def is_hidden(path: Path, seen_from: Path) -> bool:
    """Whether the way from a folder to a path, or to what it links to, has a name with a dot first.

    The folders that both are in do not count, so a project may itself lie in a hidden folder.
    """
    ways = (absolute(path), absolute(seen_from)), (path.resolve(), seen_from.resolve())
    return any(
        step.name.startswith(".") and not start.is_relative_to(step)
        for end, start in ways
        for step in (end, *end.parents)
    )


def cache_folder() -> Path:
    """Where compiled code and environments are kept: SPARRING_CACHE, or the user's cache folder."""
    return Path(os.environ.get("SPARRING_CACHE") or platformdirs.user_cache_dir("sparring"))


def forget_unused(folder: Path) -> None:
    """Delete what has gone unused in a folder of the cache. Using a path there must touch it."""
    for path in folder.glob("*"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > KEPT_DAYS * 24 * 3600:
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def shared_cells(file: Path) -> memoryview:
    """A file as int64s that every process which maps it sees."""
    with file.open("r+b") as stream:
        return memoryview(mmap.mmap(stream.fileno(), 0)).cast("q")
