"""The files that decide a bot's play, and how an event records their versions."""

import ast
import hashlib
import inspect
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from sparring.core.contracts.player import Player
from sparring.core.errors import SetupError
from sparring.core.files import absolute, shown
from sparring.core.files.sources import digest, is_library, source_files
from sparring.core.registry.names import file_in

MAX_HASHED_BYTES = 512 << 20
WRITTEN, LEARNT = "written", "learnt"
"""In place of a version: the bot itself writes this file, or reads it and then changes it."""
_LAYERS = ("core", "fightingice", "plugins", "bots", "tools")
_SYSTEM_FOLDERS = ("/proc/", "/sys/", "/etc/", "/run/", "/usr/lib/", "/usr/share/", "/System/")


class FileChanged(SetupError):
    """A bot's file has changed in a way that the event cannot go on with."""

    @property
    def culprit(self) -> str:
        """The bot's label, as in InputError."""
        return str(self.args[0])

    def __str__(self) -> str:
        label, file = self.args
        return (
            f"{shown(file)}, a file of {label}, changed during the run. Restore it and resume, or"
            " start a new event."
        )


def files_of(player: Player) -> list[Path]:
    """The files that are known to decide a player's play before it has played."""
    classes = inspect.getmro(player.bot) if player.bot else ()
    modules = {kind.__module__ for kind in classes} - sys.stdlib_module_names
    sources = [file for module in sorted(modules) for file in source_files(module)]
    paths = [value for value in player.options.values() if isinstance(value, Path)]
    named = player.bot.files(**player.options) if player.bot else ()
    return [*sources, *player.files, *named, *filter(Path.is_file, paths)]


def code_of(files: list[Path]) -> str:
    """Hashes of a bot's source, and of its other files, which a learner may write to."""
    sources = [file for file in files if file.suffix == ".py"]
    others = sorted(map(version_of, set(files) - set(sources)))
    return f"{digest(sources)}-{hashlib.sha256(''.join(others).encode()).hexdigest()[:16]}"


def version_of(file: Path) -> str:
    """A hash of a file; or its size and time, if it is too large to read. Empty if it is gone."""
    try:
        status = file.stat()
        if status.st_size > MAX_HASHED_BYTES:
            return f"{status.st_size}@{status.st_mtime_ns}"
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()[:16]
    except OSError:
        return ""


def is_users(file: Path) -> bool:
    """Whether an absolute path is none of sparring's, a library's, a cache's or the system's."""
    return not (
        str(file).startswith(_SYSTEM_FOLDERS)
        or str(file) == os.devnull
        or "__pycache__" in file.parts
        or is_library(file)
        or is_sparrings(file)
    )


def is_sparrings(file: Path) -> bool:
    """Whether a file is in one of sparring's own packages."""
    return str(file).startswith(_own_folders())


def home_of(bot: str) -> Path:
    """The folder from which a bot's files are recorded, so that a project can move."""
    file = file_in(bot)
    return file.resolve().parent if file else Path.cwd()


def recorded_path(file: Path, home: Path, working_folder: Path) -> str:
    """From `home`, for a file of the project. Any other keeps its absolute path."""
    with suppress(ValueError):  # on another drive
        if file.is_relative_to(home) or file.is_relative_to(working_folder):
            return Path(os.path.relpath(file, home)).as_posix()
    return file.as_posix()


def strings_in(source: Path) -> set[str]:
    """The strings in a module, outside the block that runs only when it is the main script."""
    found = set()
    with suppress(SyntaxError, ValueError):  # a neighbour that is never really imported
        for statement in ast.parse(source.read_bytes()).body:
            if not (isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test)):
                nodes = (it for it in ast.walk(statement) if isinstance(it, ast.Constant))
                found |= {node.value for node in nodes if isinstance(node.value, str)}
    return {text for text in found if text.strip("./\\") and text.isprintable()}


def existing(paths: Iterable[Path]) -> Iterator[Path]:
    """Those that are files. Unlike Path's methods, this takes any text for a path."""
    return (absolute(path) for path in paths if os.path.isfile(path))  # noqa: PTH113


@cache
def _own_folders() -> tuple[str, ...]:
    specs = filter(None, (find_spec(f"sparring.{layer}") for layer in _LAYERS))
    markers = [Path(str(spec.origin)) for spec in specs]
    return tuple({f"{it.parent}{os.sep}" for each in markers for it in (each, each.resolve())})
