"""What the adapters for the two official interfaces, py4j and pyftg, share."""

import ast
import inspect
import json
import logging
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from sparring.core import Bot, InputError, Player
from sparring.core.files.sources import source_files
from sparring.core.registry.names import load_file, split_file
from sparring.core.registry.options import convert_options
from sparring.plugins.ai_classes import AiClass, Style, ai_class, ai_classes

log = logging.getLogger(__name__)

_THREADS = {"Thread", "ThreadPoolExecutor"}
_TIME_MODE_HP = 400


def file_named(name: str, game: str, style: Style) -> tuple[Path, str] | None:
    """The file and class in a name of this style; None for other names.

    An AI that is named in the wrong style is refused with its right name, before it is imported.
    """
    has_scheme = name.startswith(f"{style}:")
    file = split_file(name.removeprefix(f"{style}:"))
    found = file and _class_in(*file)
    if found and (has_scheme != (found.style is style) or found.is_export):
        raise InputError(_right_name(found, style))
    if not has_scheme:
        return None
    if game != "fightingice":
        raise InputError(f"{name} does not play {game}: use --game fightingice.")
    if file is None:
        raise InputError(f"{name} names no Python file. Write it as in {style}:KickAI.py:KickAI.")
    return file


def player_of(adapter: type[Bot], kind: type, path: Path, name: str) -> Player:
    """An adapter, with the user's class as its options."""
    options = {"ai_file": path.resolve(), "ai_class": name}
    return Player(adapter, options, files=tuple(sources_of(kind, path)))


def arguments_of(make: Callable[..., Any], options: dict[str, Any], name: str) -> dict[str, Any]:
    """The arguments of the user's constructor. Numbers become text again, as it may want text."""
    given = {
        key: json.dumps(value) if isinstance(value, int | float) else value
        for key, value in options.items()
        if key not in {"ai_file", "ai_class", "senseless"}
    }
    return convert_options(make, given, name)


def files_among(arguments: dict[str, Any]) -> list[Path]:
    """The arguments that are files, such as weights."""
    return [it for it in arguments.values() if isinstance(it, Path) and it.is_file()]


def method_of(ai: object, name: str) -> Callable[..., Any]:
    """A method that an AI need not have, as it may be older than the method."""
    return getattr(ai, name, lambda *arguments: None)


def count_arguments(method: Callable[..., Any], usual: int) -> int:
    """How many arguments to give a method: the usual number if it takes that many."""
    signature = inspect.signature(method)
    for count in usual, usual + 1, usual - 1:
        with suppress(TypeError):
            signature.bind(*range(count))
            return count
    return usual


def ai_names(own: str, seat: int) -> list[str]:
    """The players' names in seat order. An AI is not told who its opponent is."""
    return ["Opponent", own] if seat else [own, "Opponent"]


def hp_limits(hp: Iterable[int]) -> list[int]:
    """The limits that the engines report, which they do in time mode too."""
    return [each or _TIME_MODE_HP for each in hp]


def sources_of(kind: type, path: Path) -> list[Path]:
    """The files of the class and its bases, with those that they import, less pyftg's own."""
    modules = [load_file(path).__name__, *(base.__module__ for base in inspect.getmro(kind))]
    libraries = {"pyftg", *sys.stdlib_module_names}
    own = (module for module in modules if module.partition(".")[0] not in libraries)
    return list(dict.fromkeys(file for module in own for file in source_files(module)))


@cache
def names_read(kind: type, path: Path) -> dict[str, str]:
    """Each variable, attribute and string in an AI's sources, with words for its first place."""
    return dict(reversed([it for file in sources_of(kind, path) for it in _names_in(file)]))


def warn_of_threads(kind: type, path: Path, game: Any) -> None:
    """Warn of an AI whose source mentions threads, if the game is in lockstep."""
    if not game.realtime and not _THREADS.isdisjoint(names_read(kind, path)):
        log.warning(
            "%s uses threads. The game waits only for processing(), and runs far faster than"
            " the clock: if it thinks in the background, add --realtime.",
            kind.__name__,
        )


def _names_in(file: Path) -> Iterator[tuple[str, str]]:
    with suppress(SyntaxError):  # a neighbour that is never really imported
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case (
                    ast.Name(id=name, ctx=ast.Load())
                    | ast.Attribute(attr=name, ctx=ast.Load())
                    | ast.Constant(str(name))
                ):
                    yield name, f"{file.name}, line {node.lineno}"


def _class_in(path: Path, name: str) -> AiClass | None:
    """The class of this name, or with no name the file's last one."""
    # `os.path`, since Path's methods raise for text that cannot be a path.
    if not os.path.isfile(path):  # noqa: PTH113
        return None
    with suppress(SyntaxError, ValueError, OSError):  # importing it will say so
        return ai_class(path, name) if name else next(reversed(ai_classes(path)), None)
    return None


def _right_name(found: AiClass, given: Style) -> str:
    where = f"{found.file}:{found.name}"
    if found.is_export:
        return f"{where} is part of an exported entry: name it entry:{found.file.parent}"
    if found.style is Style.SPARRING:
        return f"{where} is a sparring bot: name it without '{given}:'."
    return f"{where} is written for {found.style}: name it {found.bot_name}."
