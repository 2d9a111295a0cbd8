"""Writing files so that a failure never leaves half of one, and reading them only once."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to. It replaces `path` only if the block ends without an error."""
    draft = path.with_name(f".{path.stem}.{os.getpid()}.draft{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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
