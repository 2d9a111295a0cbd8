"""Finds a user's pyftg class, and reads its source for things that it will not be given."""

import ast
import dis
import inspect
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from pyftg import AIInterface

from sparring.core import Bot, InputError
from sparring.core.files.sources import source_files
from sparring.core.registry.names import find_class, load_file

_SENSES = {
    "display_bytes": "the screen",
    "raw_data_bytes": "sound",
    "fft_data": "sound",
    "spectrogram_data_bytes": "sound",
}
_THREADS = {"Thread", "ThreadPoolExecutor"}


def load_ai(path: Path, name: str) -> type:
    """The class called `name` in a file. Like pyftg, this takes any that has the methods."""
    kind = find_class(path, name, _is_ai, scheme="pyftg", example="MyAI")
    if isinstance(kind, type) and issubclass(kind, Bot):
        raise InputError(f"{path}:{name} is a sparring bot: name it without 'pyftg:'.")
    if not (isinstance(kind, type) and hasattr(kind, "processing")):
        raise InputError(f"{path}:{name} is no pyftg bot: make it a subclass of pyftg.AIInterface.")
    if missing := ", ".join(_missing_methods(kind)):
        raise InputError(f"{path}:{name} cannot play: define {missing}, as pyftg 2.3 requires.")
    return kind


def sources_of(kind: type, path: Path) -> list[Path]:
    """The files of the class and its bases, with those that they import, less pyftg's own."""
    modules = [load_file(path).__name__, *(base.__module__ for base in inspect.getmro(kind))]
    libraries = {"pyftg", *sys.stdlib_module_names}
    own = (module for module in modules if module.partition(".")[0] not in libraries)
    return list(dict.fromkeys(file for module in own for file in source_files(module)))


@cache
def check_senses(kind: type, path: Path) -> None:
    """Refuse a class that reads sound or the screen. Many store both, and read neither.

    `is_blind` cannot tell: the official KickAI claims to be blind, and listens to nothing.
    """
    for name, place in _names_read(sources_of(kind, path)):
        if name in _SENSES:
            raise InputError(
                f"{kind.__name__} reads {_SENSES[name]} ({name} in {place}), but sparring supplies"
                " neither sound nor the screen. To let it play in silence and with no screen, add"
                " :senseless=true to its name."
            )


def starts_threads(kind: type, path: Path) -> bool:
    """Whether the source of a class mentions threads."""
    return any(name in _THREADS for name, _ in _names_read(sources_of(kind, path)))


def reads_undelayed(kind: type) -> bool:
    """Whether `get_non_delay_frame_data` touches its argument."""
    code = getattr(getattr(kind, "get_non_delay_frame_data", None), "__code__", None)
    if code is None or code.co_argcount < 2:
        return False
    frame = code.co_varnames[1]
    return any(step.argval == frame for step in dis.get_instructions(code))


def _names_read(files: Iterable[Path]) -> Iterator[tuple[str, str]]:
    """Each variable, attribute and string, with words for where it is."""
    for file in files:
        with suppress(SyntaxError):  # a neighbour that is never really imported
            for node in ast.walk(ast.parse(file.read_bytes())):
                match node:
                    case (
                        ast.Name(id=name, ctx=ast.Load())
                        | ast.Attribute(attr=name, ctx=ast.Load())
                        | ast.Constant(str(name))
                    ):
                        yield name, f"{file.name}, line {node.lineno}"


def _missing_methods(kind: type) -> list[str]:
    absent = {name for name in AIInterface.__abstractmethods__ if not hasattr(kind, name)}
    return sorted(absent | set(getattr(kind, "__abstractmethods__", ())))


def _is_ai(value: object) -> bool:
    return isinstance(value, type) and not _missing_methods(value)
