"""Bot names: `mcts`, `mcts:iterations=23,depth=3`, `path/to/file.py:Coin`."""

import hashlib
import importlib.util
import inspect
import os
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import chdir, redirect_stdout, suppress
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import Any

from sparring.core.contracts.bot import Bot
from sparring.core.errors import InputError, unknown
from sparring.core.files.sources import is_library
from sparring.core.registry.packages import Package, is_taken, package_of

_OPTIONS = re.compile(r"[:,](\w+)=")
_FILE = re.compile(r"(?P<path>.+\.py)(?::(?P<name>\w*))?", re.IGNORECASE)


def split_options(name: str) -> tuple[str, dict[str, str]]:
    """The bot that a name refers to, and its options as text."""
    base, *rest = _OPTIONS.split(name)
    return base, dict(zip(rest[::2], rest[1::2], strict=True))


def split_file(name: str) -> tuple[Path, str] | None:
    """The file and the class name (maybe empty) in `file.py:Class`; None for other names."""
    match = _FILE.fullmatch(name)
    return (Path(match["path"]).expanduser(), match["name"] or "") if match else None


def file_in(name: str) -> Path | None:
    """The Python file in `file.py:Class` or `scheme:file.py:Class`, if there is such a file."""
    base = split_options(name)[0]
    found = (split_file(text) for text in (base, base.partition(":")[2]))
    # `os.path`, since Path's methods raise for text that cannot be a path.
    return next((it[0] for it in found if it and os.path.isfile(it[0])), None)  # noqa: PTH113


def files_in(name: str) -> list[Path]:
    """The Python files in a bot's name and its options."""
    return list(filter(None, map(file_in, [name, *split_options(name)[1].values()])))


def load_bot_class(path: Path, name: str) -> type[Bot]:
    """The bot called `name` in a Python file."""
    return checked_bot(find_class(path, name, _is_bot), f"{path}:{name}")


def find_class(
    path: Path, name: str, fits: Callable[[Any], bool], scheme: str = "", example: str = "MyBot"
) -> Any:
    """What a file calls `name`, unchecked. The errors suggest the classes there that fit."""
    module = load_file(path)
    fitting = [key for key, value in vars(module).items() if fits(value)]
    if not name:
        prefix = f"{scheme}:" if scheme else ""
        example = fitting[-1] if fitting else example
        raise InputError(f"Name the bot's class too, as in {prefix}{path}:{example}.")
    if not hasattr(module, name):
        raise unknown(f"{scheme or 'bot'} class in {path}", name, fitting)
    return getattr(module, name)


def checked_bot(candidate: Any, origin: str) -> type[Bot]:
    """Return `candidate` if it is a bot class that can play, and otherwise raise InputError."""
    if not (isinstance(candidate, type) and issubclass(candidate, Bot)):
        raise InputError(f"{origin} is no bot: make it a subclass of sparring.core.Bot.")
    if inspect.isabstract(candidate):
        missing = ", ".join(sorted(candidate.__abstractmethods__))
        raise InputError(f"{origin} cannot play: define {missing}.")
    return candidate


def load_file(path: Path, loader: type[SourceFileLoader] = SourceFileLoader) -> ModuleType:
    """Import a Python file, once. It can import from its own folder and from the working one.

    A file that refers to the package around it is imported as part of that package.
    """
    if not path.is_file():
        raise unknown("file", str(path), map(str, path.parent.glob("*.py")))
    path = path.resolve()
    if path in _loaded and sys.modules.get(_loaded[path].__name__) is _loaded[path]:
        return _loaded[path]
    package = package_of(path)
    for folder in _folders_of(path, package):
        _prefer_neighbours(folder)
    try:
        # Our figures own stdout, and our paths start from the folder that we are in.
        with redirect_stdout(sys.stderr), chdir(Path.cwd()):
            if package and package.is_needed:
                _loaded[path] = _import_inside(package.folder, path)
            else:
                _loaded[path] = _import(path, loader)
    except (Exception, SystemExit) as error:
        start = package.folder if package else path
        raise InputError(f"{path} cannot be imported:\n{_traceback_from(start, error)}") from None
    return _loaded[path]


def is_from_file(module: ModuleType) -> bool:
    """Whether a module was named by its file, and not by a plugin."""
    return module in _loaded.values()


def can_share_modules(path: Path) -> bool:
    """Whether a file can be imported here without its modules mixing with another folder's."""
    folders = _folders_of(path.resolve(), package_of(path.resolve()))
    if _bot_folders:
        return set(_bot_folders) == set(folders)
    loaded = (sys.modules.get(name) for folder in folders for name in _modules_in(folder))
    files = [Path(file) for it in loaded if (file := getattr(it, "__file__", None))]
    return all(is_library(file) or file.resolve().is_relative_to(folders[0]) for file in files)


def _folders_of(path: Path, package: Package | None) -> list[Path]:
    """The folders from which a file imports, the outer one first."""
    return [package.folder.parent, path.parent] if package else [path.parent]


def _import(path: Path, loader: type[SourceFileLoader] = SourceFileLoader) -> ModuleType:
    """Import a file or a package's folder under a name that is its alone.

    Two folders may each hold a bot.py, and a random.py must not replace the standard one.
    """
    name = f"{path.stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}".replace(".", "_")
    if name in sys.modules:
        return sys.modules[name]
    source = path / "__init__.py" if path.is_dir() else path
    spec = ModuleSpec(name, loader(name, str(source)), origin=str(source))
    spec.has_location = source.is_file()
    spec.submodule_search_locations = [str(path)] if path.is_dir() else None
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        if spec.has_location and spec.loader:
            spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _import_inside(package: Path, path: Path) -> ModuleType:
    """Import a file as part of a package, which keeps its name unless a library has that."""
    inner = [it for it in path.relative_to(package).with_suffix("").parts if it != "__init__"]
    importlib.invalidate_caches()
    top = None if is_taken(package) else importlib.import_module(package.name)
    if top is None or package not in (Path(it).resolve() for it in getattr(top, "__path__", ())):
        top = _import(package)
    return importlib.import_module(".".join([top.__name__, *inner]))


def _modules_in(folder: Path) -> set[str]:
    with suppress(OSError):
        found = {it.stem for it in folder.iterdir() if it.suffix == ".py" or it.is_dir()}
        return found - {"__pycache__", "__main__", "sparring"}
    return set()


_bot_folders: list[Path] = []
_loaded: dict[Path, ModuleType] = {}


def _prefer_neighbours(folder: Path) -> None:
    """Let the next import find this folder's `helpers.py`, not that of another of the user's."""
    names = _modules_in(folder)
    others = [it for it in _bot_folders if it != folder]
    for name, module in list(sys.modules.items()) if others else ():
        top, file = name.partition(".")[0], Path(getattr(module, "__file__", None) or "")
        if top in names and any(
            file == it / f"{top}.py" or it / top in file.parents for it in others
        ):
            del sys.modules[name]
    _bot_folders[:] = [folder, *others]
    # Libraries stay in front, so that a neighbour called random.py breaks nothing.
    places = list(dict.fromkeys([*sys.path, str(folder), str(Path.cwd())]))
    sys.path[:] = sorted(places, key=lambda place: _would_hide(Path(place), folder, names))


def _would_hide(place: Path, folder: Path, names: set[str]) -> bool:
    """Whether a place on the path holds a module of the user's with the name of one in `folder`."""
    if place.resolve() == folder or is_library(place / "__init__.py"):
        return False
    return any(
        not is_library(place / f"{name}.py") and not is_library(place / name / "__init__.py")
        for name in _modules_in(place) & names
    )


def _traceback_from(path: Path, error: BaseException) -> str:
    """The traceback from the user's file or package on, without the import machinery above it."""
    frames = error.__traceback__
    while frames and not Path(frames.tb_frame.f_code.co_filename).is_relative_to(path):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def _is_bot(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Bot) and not inspect.isabstract(value)
