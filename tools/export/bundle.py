"""The user's own files, laid out in an entry as they lie on this machine."""

import os
import posixpath
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from types import ModuleType

import msgspec

from sparring.core import InputError, Player
from sparring.core.event import files_of
from sparring.tools.export.needs import module_name

FOLDER = PurePosixPath("bot")
MAX_FILES = 100_000


class Bundle:
    """Paths from one file to another, and from the working folder, keep their meaning."""

    def __init__(self, player: Player, includes: Sequence[Path]) -> None:
        assert player.bot
        for path in includes:
            if not path.exists():
                raise InputError(f"There is no {path} to include.")
        module = sys.modules[player.bot.__module__]
        package = _package_of(module)
        self.files = {} if package is None else _with_contents(package)
        named = [it for it in player.options.values() if isinstance(it, Path) and it.exists()]
        given = [*files_of(player), *named, *includes]
        self.modules = [name for path in given if (name := module_name(path))]
        """Those of sparring's that decide the bot's play."""
        theirs = [it for it in given if not module_name(it) and it not in self.files.values()]
        paths = {it.resolve() for it in theirs}
        # The bot may open files by paths relative to the working folder.
        here = Path.cwd()
        at_home = any(it.is_relative_to(here) for it in [*paths, *map(Path.absolute, theirs)])
        folders = [it.parent for it in paths] + ([here] if at_home or not paths else [])
        self._root = Path(os.path.commonpath(folders))
        self.home = self.place_of(here) if at_home else FOLDER
        self.imports = sorted({str(self.place_of(it).parent) for it in includes if _importable(it)})
        self.files |= {self.place_of(file): file for path in paths for file in _files_in(path)}
        where = module.__name__ if module.__package__ else self.place_of(Path(str(module.__file__)))
        self.bot = f"{where}:{player.bot.__qualname__}"
        self.options = msgspec.to_builtins(
            {name: self._moved(value) for name, value in player.options.items()}, enc_hook=str
        )

    def place_of(self, path: Path) -> PurePosixPath:
        """Where a path is in the entry. One outside, such as a log yet to be written, moves in."""
        path = path.resolve()
        inside = (
            path.relative_to(self._root) if path.is_relative_to(self._root) else Path(path.name)
        )
        return FOLDER / inside.as_posix()

    def _moved(self, value: object) -> object:
        """An option, with its paths leading into the entry."""
        if isinstance(value, Path):
            return str(self.place_of(value))
        for place, file in self.files.items():
            if isinstance(value, str):
                value = value.replace(str(file), posixpath.relpath(place, self.home))
        return value


def _package_of(module: ModuleType) -> Path | None:
    """The folder of the plugin that a bot is part of. All of it goes along."""
    top = (module.__package__ or "sparring").partition(".")[0]
    return None if top == "sparring" else Path(next(iter(sys.modules[top].__path__)))


def _with_contents(package: Path) -> dict[PurePosixPath, Path]:
    return {PurePosixPath(*it.relative_to(package.parent).parts): it for it in _files_in(package)}


def _importable(path: Path) -> bool:
    return path.is_dir() or path.suffix == ".py"


def _files_in(path: Path) -> Iterator[Path]:
    """Hidden files stay out unless they are named: they are where secrets are kept."""
    if path.is_file():
        yield path
    count = 0
    for folder, folders, names in os.walk(path):
        folders[:] = [it for it in folders if it[0] != "." and it != "__pycache__"]
        if (count := count + len(names)) > MAX_FILES:
            raise InputError(f"{path} holds over {MAX_FILES:,} files, too many for an entry.")
        yield from (Path(folder, name) for name in names if name[0] != ".")
