"""Writing files so that a failure never leaves half of one, and reading them only once."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache, wraps
from pathlib import Path
from typing import TypeVar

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


def read_once(read: Callable[[Path], T]) -> Callable[[Path], T]:
    """Each game makes a new bot. With this, its file is read again only if it has changed."""
    cached = lru_cache(maxsize=32)(lambda path, *_stamp: read(path))

    @wraps(read)
    def reader(path: Path) -> T:
        try:
            status = path.stat()
        except OSError:
            return read(path)  # which says what is wrong
        return cached(path, status.st_ino, status.st_mtime_ns, status.st_size)

    return reader
