"""Finds this machine's absolute paths written into the user's own files."""

import os
import re
from collections.abc import Collection
from mmap import ACCESS_READ, mmap
from pathlib import Path

from sparring.core import InputError
from sparring.core.files import is_named, shown
from sparring.core.files.local_paths import paths_in

_WRITTEN_BY_HAND = {".py", ".toml", ".yaml", ".yml", ".ini", ".cfg"}
_ON_ANY_MACHINE = ("/bin/", "/dev/", "/etc/", "/proc/", "/sys/", "/usr/")


def refuse_local_paths(files: Collection[Path], allowed: Collection[str]) -> None:
    """Refuse files that name this machine's folders: they would fail on the organisers'."""
    folders = {Path.cwd(), Path.home(), *(file.parent for file in files)}
    folders = {it for it in folders if len(it.parts) > 2 or (it.name and it == Path.home())}
    tops = [it for it in folders if folders.isdisjoint(it.parents)]
    spellings = {it for top in tops for it in (str(top), top.as_posix(), repr(str(top))[1:-1])}
    # The check of what comes before follows the literal, since that makes the search fast.
    texts = (re.escape(os.fsencode(it)) for it in spellings)
    patterns = [re.compile(rb"%s(?<![\w.]%s)(?![\w.-])" % (it, it)) for it in texts]
    suspects = (file for file in sorted(files) if not is_named(file, allowed))
    if names := [shown(it) for it in suspects if _holds(it, patterns) or _leads_outside(it)]:
        raise InputError(
            f"These files spell out a folder of this machine: {', '.join(names)}. Use relative"
            f" paths in them, or allow each by name, as in --allow {names[0]}"
        )


def _holds(file: Path, patterns: list[re.Pattern[bytes]]) -> bool:
    if not file.stat().st_size:  # it cannot be mapped
        return False
    with file.open("rb") as stream, mmap(stream.fileno(), 0, access=ACCESS_READ) as content:
        return any(pattern.search(content) for pattern in patterns)


def _leads_outside(file: Path) -> bool:
    """Whether source or settings name anything else that exists here, such as a model."""
    if file.suffix not in _WRITTEN_BY_HAND:
        return False
    paths = paths_in(file.read_text(encoding="utf-8", errors="replace"))
    # On Windows, to look for a path with two slashes first would contact a server.
    remote = "//", "\\\\"
    local = (it for it in paths if not it.startswith(_ON_ANY_MACHINE + remote))
    return any(map(os.path.exists, local))
