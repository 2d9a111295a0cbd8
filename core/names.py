"""Bot names: `mcts`, `mcts:iterations=23,depth=3`, `path/to/file.py:Coin`."""

import hashlib
import importlib.util
import inspect
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import chdir, redirect_stdout
from functools import partial
from itertools import permutations
from pathlib import Path
from types import ModuleType
from typing import Any

from sparring.core.bot import Bot
from sparring.core.errors import InputError, unknown
from sparring.core.sources import imports_in, source_files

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
    """`candidate`, if it is a bot class that can play."""
    if not (isinstance(candidate, type) and issubclass(candidate, Bot)):
        raise InputError(f"{origin} is no bot: make it a subclass of sparring.core.Bot.")
    if inspect.isabstract(candidate):
        missing = ", ".join(sorted(candidate.__abstractmethods__))
        raise InputError(f"{origin} cannot play: define {missing}.")
    return candidate


def load_file(path: Path) -> ModuleType:
    """Import a Python file, once. It can import from its own folder and from the working one."""
    if not path.is_file():
        raise unknown("file", str(path), map(str, path.parent.glob("*.py")))
    path = path.resolve()
    # Two folders may each hold a bot.py, and a random.py must not replace the standard one.
    name = f"{path.stem}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}".replace(".", "_")
    if name in sys.modules:
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise InputError(f"{path} is not a Python file.")
    _prefer_neighbours(path.parent)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        # Our figures own stdout, and our paths start from the folder that we are in.
        with redirect_stdout(sys.stderr), chdir(Path.cwd()):
            spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        del sys.modules[name]
        raise InputError(f"{path} cannot be imported:\n{_traceback_from(path, error)}") from None
    return module


def refuse_clashing_neighbours(bots: list[str]) -> None:
    """An import inside a function runs when any bot's folder may be the one that is searched."""
    named = (split_file(split_options(bot)[0]) for bot in bots)
    files = {it[0].resolve() for it in named if it and it[0].is_file()}  # not `scheme:file.py`
    late: dict[Path, set[str]] = {file.parent: set() for file in files}
    for file in files:
        for source in source_files(load_file(file).__name__):
            if source.is_relative_to(file.parent):
                text = source.read_bytes()
                names = {*imports_in(text, "", True)} - {*imports_in(text, "", False)}
                tops = {name.partition(".")[0] for name in names} - sys.stdlib_module_names
                late[file.parent] |= {top for top in tops if _holds(file.parent, top)}
    for folder, other in permutations(late, 2):
        for name in filter(partial(_holds, other), late[folder]):
            raise InputError(
                f"A bot in {folder} imports '{name}' inside a function, and might get the one in"
                f" {other}. Move that import to the top of its file."
            )


def _holds(folder: Path, module: str) -> bool:
    return (folder / f"{module}.py").exists() or (folder / module).is_dir()


_bot_folders: list[Path] = []


def _prefer_neighbours(folder: Path) -> None:
    """Two entrants may each have a `helpers.py`: let the next import find this folder's."""
    for other in _bot_folders:
        if other == folder:
            continue
        for name in list(sys.modules):
            top = name.partition(".")[0]
            file = Path(getattr(sys.modules[name], "__file__", None) or "")
            theirs = file == other / f"{top}.py" or file.is_relative_to(other / top)
            if theirs and _holds(folder, top):
                del sys.modules[name]
    if folder in _bot_folders:
        _bot_folders.remove(folder)
    _bot_folders.insert(0, folder)
    # After the libraries, so that a neighbour called random.py breaks nothing.
    folders = list(dict.fromkeys(map(str, [folder, Path.cwd(), *_bot_folders])))
    added = set(folders) - (set(sys.path) - set(map(str, _bot_folders)))
    sys.path[:] = [it for it in sys.path if it not in added] + [it for it in folders if it in added]


def _traceback_from(path: Path, error: BaseException) -> str:
    """The traceback from the user's file on, without the import machinery above it."""
    frames = error.__traceback__
    while frames and frames.tb_frame.f_code.co_filename != str(path):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()


def _is_bot(value: object) -> bool:
    return isinstance(value, type) and issubclass(value, Bot) and not inspect.isabstract(value)
