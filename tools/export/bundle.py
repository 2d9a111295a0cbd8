"""The user's own files, laid out in an entry as they lie on this machine."""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from sparring.core import InputError, Player
from sparring.core.sources import source_files
from sparring.tools.export.needs import is_ours

FOLDER = PurePosixPath("bot")
MAX_FILES = 100_000


class Bundle:
    """Paths from one file to another, and from the working folder, keep their meaning."""

    def __init__(self, player: Player, script: Path | None, includes: Sequence[Path]) -> None:
        """`script` is the bot's file, if it was named by one."""
        assert player.bot
        module = player.bot.__module__
        data = [*player.files, *(it for it in player.options.values() if isinstance(it, Path))]
        given = [*filter(None, [script]), *includes, *filter(Path.exists, data)]
        for path in includes:
            if not path.exists():
                raise InputError(f"There is no {path} to include.")
        paths = [path.resolve() for path in given]
        if script:
            paths += [it for it in source_files(module) if not is_ours(it)]
        # A bot that is given relative paths may well open others.
        home = [Path.cwd()] if not all(path.is_absolute() for path in given) else []
        self._root = Path(os.path.commonpath([*(it.parent for it in paths), *home] or [Path()]))
        self.home = self.place_of(home[0]) if home else FOLDER
        self.imports = sorted({str(self.place_of(it).parent) for it in includes if _importable(it)})
        self.files = {self.place_of(file): file for path in paths for file in _files_in(path)}
        top = module.partition(".")[0]
        if not script and top != "sparring":  # a plugin: the whole package goes along
            file = Path(str(sys.modules[top].__file__))
            package = file.parent if file.name == "__init__.py" else file
            for each in _files_in(package):
                self.files[PurePosixPath(each.relative_to(package.parent).as_posix())] = each

    def place_of(self, path: Path) -> PurePosixPath:
        """Where a path is in the entry. One outside, such as a log yet to be written, moves in."""
        path = path.resolve()
        inside = (
            path.relative_to(self._root) if path.is_relative_to(self._root) else Path(path.name)
        )
        return FOLDER / inside.as_posix()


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
