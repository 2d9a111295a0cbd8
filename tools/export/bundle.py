"""The user's own files and options, as an entry holds them."""

import os
import posixpath
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePosixPath
from types import ModuleType

import msgspec

from sparring.core import InputError, Player
from sparring.core.files import is_hidden, is_named, shown
from sparring.core.files.local_paths import paths_in, replace_paths
from sparring.core.registry.bot_files import files_of
from sparring.core.registry.names import is_from_file
from sparring.core.registry.packages import package_of
from sparring.core.store.database import DATABASE
from sparring.plugins.entries.unpack import MAX_FILES
from sparring.tools.export.layout import Layout, names_in
from sparring.tools.export.needs import is_ours, module_name

# A virtual environment and a results folder are full of this machine's paths.
_LOCAL_FOLDER_MARKS = "pyvenv.cfg", "conda-meta", DATABASE


class Bundle:
    """What goes into an entry besides sparring itself."""

    def __init__(self, player: Player, includes: Sequence[Path], allowed: Collection[str]) -> None:
        assert player.bot
        for path in includes:
            if not path.exists():
                raise InputError(f"There is no {path} to include.")
        module = sys.modules[player.bot.__module__]
        package = None if is_from_file(module) else _package_of(module)
        is_plugin = bool(module.__package__) and not is_from_file(module)
        self.files = {} if package is None else _with_contents(package, allowed)
        needed = files_of(player)
        self.modules = [name for path in (*needed, *includes) if (name := module_name(path))]
        """The modules of sparring that decide the bot's play."""
        named = [it for it in _paths_in(player.options) if it.exists()]
        mains = [it for it in named if it.suffix == ".py"]
        mains += [] if is_plugin else [Path(str(module.__file__))]
        homes = [it.resolve().parent for it in mains]
        needed = [it for it in needed if not _comes_otherwise(it, package, homes)]
        _refuse_hidden([*needed, *named], includes, homes, allowed)

        paths = {*needed, *named, *includes}
        sources = [it for it in needed if it.suffix == ".py"]
        typed = [str(it) for it in (*includes, *player.options.values())]
        movable = set(named) - {*mains, *includes}
        # The package around a bot's file keeps its name, by which it may be imported.
        around = [
            it.folder for main in mains if (it := package_of(main.resolve())) and it.is_needed
        ]
        homes += [it.parent for it in around]
        self._layout = layout = Layout({*paths, *around}, movable, homes, names_in(sources, typed))
        self.home = layout.home
        for path in sorted(map(layout.spelt, paths)):
            self.files |= {layout.place_of(file): file for file in _files_in(path, allowed)}
        importable = (layout.place_of(it) for it in includes if it.is_dir() or it.suffix == ".py")
        self.imports = sorted({str(place.parent) for place in importable})
        where = module.__name__ if is_plugin else layout.place_of(mains[-1])
        self.bot = f"{where}:{player.bot.__qualname__}"
        self.options = {
            # The entry itself leads an option that is a path into its folder.
            name: str(layout.place_of(it)) if isinstance(it, Path) else self._moved(_plain(it))
            for name, it in player.options.items()
        }

    def _moved(self, value: object) -> object:
        """Plain data, with this machine's paths in it leading into the entry."""
        if isinstance(value, dict):
            return {name: self._moved(it) for name, it in value.items()}
        if isinstance(value, list | tuple):
            return [self._moved(it) for it in value]
        if isinstance(value, str):
            whole = os.path.isabs(value) and os.path.exists(value)  # noqa: PTH110, PTH117
            return self._from_home(value) if whole else replace_paths(value, self._from_home)
        return value

    def _from_home(self, path: str) -> str:
        # Other text may look like a path, as a server's /v1/chat does.
        if not os.path.isdir(Path(*Path(path).parts[:2])):  # noqa: PTH112
            return path
        return posixpath.relpath(self._layout.place_of(Path(path)), self.home)


def _plain(value: object) -> object:
    return msgspec.to_builtins(value, enc_hook=str)


def _paths_in(value: object) -> Iterator[Path]:
    """The paths among some options, and the files that their text names by absolute paths."""
    if isinstance(value, Path):
        yield value
    elif isinstance(value, str):
        texts = filter(os.path.isabs, [value, *paths_in(value)])
        yield from map(Path, filter(os.path.isfile, texts))
    elif isinstance(value, dict | list | tuple | set):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _paths_in(each)


def _comes_otherwise(file: Path, package: Path | None, homes: Collection[Path]) -> bool:
    """Whether a file comes with sparring, with the bot's plugin or with a required library."""
    if is_ours(file) or (package and file.is_relative_to(package)):
        return True
    library = next((it for it in file.parents if it.name.endswith("-packages")), None)
    return bool(library and str(library) in sys.path and file.parent not in homes)


def _refuse_hidden(
    paths: Sequence[Path], includes: Sequence[Path], homes: Sequence[Path], allowed: Collection[str]
) -> None:
    """Refuse hidden files that are not allowed. To leave them out might change the bot's play."""
    starts = [Path.cwd(), *homes]
    # To include a hidden file by name is to ask for it. To include a link to one is not.
    asked = [it for it in includes if it.name.startswith(".") or not it.is_symlink()]
    starts += [it for it in asked if is_hidden(it, Path.cwd())]
    hidden = {it for it in (*paths, *includes) if all(is_hidden(it, start) for start in starts)}
    if names := sorted({shown(it) for it in hidden if not is_named(it, allowed)}):
        raise InputError(
            f"The entry would hold hidden files, where secrets are often kept: {', '.join(names)}."
            f" If one is safe to share, allow it by name, as in --allow {names[0]}"
        )


def _package_of(module: ModuleType) -> Path | None:
    """The folder of the plugin that a bot is part of. All of it goes along."""
    top = (module.__package__ or "sparring").partition(".")[0]
    return None if top == "sparring" else Path(next(iter(sys.modules[top].__path__)))


def _with_contents(package: Path, allowed: Collection[str]) -> dict[PurePosixPath, Path]:
    files = _files_in(package, allowed)
    return {PurePosixPath(*it.relative_to(package.parent).parts): it for it in files}


def _files_in(path: Path, allowed: Collection[str]) -> Iterator[Path]:
    """What is hidden or only suits this machine stays out of a folder, unless it is allowed."""

    def travels(each: Path) -> bool:
        local = each.name == "__pycache__" or each.suffix in {".pyc", ".pyo"}
        local = local or any(os.path.exists(each / mark) for mark in _LOCAL_FOLDER_MARKS)  # noqa: PTH110
        return is_named(each, allowed) or not (local or is_hidden(each, each.parent))

    if path.is_file():
        yield path
    count = 0
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(it for it in folders if travels(Path(folder, it)))
        if (count := count + len(names)) > MAX_FILES:
            raise InputError(f"{path} holds over {MAX_FILES:,} files, too many for an entry.")
        files = (Path(folder, name) for name in sorted(names))
        yield from (file for file in files if file.is_file() and travels(file))
