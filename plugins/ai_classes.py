"""Tells which AI classes a Python file holds, and in which style, without running it."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

_BOT_BASES = {"Bot", "BlindBot", "CompiledBot", "PolicyBot"}


class Style(StrEnum):
    """The interface that a class is written for."""

    SPARRING = "sparring"
    PY4J = "py4j"
    PYFTG = "pyftg"


@dataclass(frozen=True)
class AiClass:
    """A class that can play."""

    file: Path
    name: str
    style: Style
    ancestors: frozenset[str] = frozenset()
    """The names of the classes that it derives from, which tell an AI from its base class."""

    @property
    def bot_name(self) -> str:
        """Its name on the command line, such as `py4j:Kick.py:Kick`."""
        scheme = "" if self.style is Style.SPARRING else f"{self.style}:"
        return f"{scheme}{self.file}:{self.name}"

    @property
    def is_export(self) -> bool:
        """Whether `sparring export` wrote it. Such a class plays only on its own engine."""
        return not self.ancestors.isdisjoint({"Py4jEntry", "PyftgEntry"})


def ai_classes(file: Path) -> list[AiClass]:
    """The AI classes that a file defines. Their bases may be in files that it imports.

    Raises SyntaxError if the file is not Python, and OSError if it cannot be read.
    """
    return list(filter(None, (ai_class(file, name) for name in _classes(_parse(file)))))


def ai_class(file: Path, name: str) -> AiClass | None:
    """What a file defines or imports under a name, if that is an AI class."""
    traits = set(_base_traits(file, name, ()))
    # `from module import *` may have bound the class's own name too.
    ancestors = {it.rpartition(".")[2] for it in traits if it.startswith(".")} - {name}
    style = _style(traits)
    return AiClass(file, name, style, frozenset(ancestors)) if style else None


def without_tabs(source: bytes) -> bytes:
    """A source with its indentation as Python 2 read it. Python 3 refuses mixed kinds."""
    return re.sub(rb"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(), source)


def _style(traits: set[str]) -> Style | None:
    bases = [it[1:].split(".") for it in traits if it.startswith(".")]
    ours = [it for it in bases if it[0] == "sparring"]
    if any(it[-1] == "Py4jEntry" for it in ours):
        return Style.PY4J
    if any(it[-1] == "PyftgEntry" for it in ours):
        return Style.PYFTG
    if any(it[-1] in _BOT_BASES or it[1:2] == ["bots"] for it in ours):
        return Style.SPARRING
    if {"getInformation", "processing"} <= traits:
        return Style.PY4J
    if any(it[-1] == "AIInterface" for it in bases) and traits & {"processing", "input"}:
        return Style.PYFTG
    return (
        Style.PYFTG if "processing" in traits and traits & {"get_information", "is_blind"} else None
    )


def _traits(file: Path, node: ast.ClassDef, visiting: tuple[object, ...]) -> Iterator[str]:
    """The names of a class's methods, inherited ones too, and of its bases after a dot."""
    for it in node.body:
        if isinstance(it, ast.FunctionDef) and "abstractmethod" not in _decorators(it):
            yield it.name
    for base in node.bases:
        yield from _base_traits(file, ast.unparse(base), visiting)


def _base_traits(file: Path, name: str, visiting: tuple[object, ...]) -> Iterator[str]:
    if (file, name) in visiting:
        return
    visiting = (*visiting, (file, name))
    try:
        tree = _parse(file)
    except (SyntaxError, OSError):
        return
    first, dot, rest = name.partition(".")
    origins = [f"{it}{dot}{rest}" for it in _origins(tree, first)]
    if node := _classes(tree).get(name):
        yield f".{name}"
        yield from _traits(file, node, visiting)
    for origin in origins:
        yield f".{origin.lstrip('.')}"
        module, _, inner = origin.rpartition(".")
        # The official client is often copied beside an AI. Its empty methods make no AI.
        if inner != "AIInterface" and (source := _source_of(module, file)):
            yield from _base_traits(source, inner, visiting)


def _origins(tree: ast.Module, name: str) -> Iterator[str]:
    """The dotted names that imports may have bound to a name. Relative ones begin with dots."""
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                for it in aliases:
                    if name == (it.asname or it.name.partition(".")[0]):
                        yield it.name if it.asname else name
            case ast.ImportFrom(module=module, names=aliases, level=level):
                parent = "." * level + (f"{module}." if module else "")
                for it in aliases:
                    if it.name == "*" or name == (it.asname or it.name):
                        yield parent + (name if it.name == "*" else it.name)


def _source_of(module: str, importer: Path) -> Path | None:
    """The file of a module, if it lies beside the importer or beside a folder above it."""
    parts = module.lstrip(".").split(".")
    level, folders = len(module) - len(module.lstrip(".")), importer.absolute().parents
    if parts[0] == "sparring":
        return None
    places = [Path(it, *parts) for it in (folders[level - 1 : level] if level else folders)]
    files = (file for it in places for file in (Path(f"{it}.py"), it / "__init__.py"))
    return next(filter(Path.is_file, files), None)


def _classes(tree: ast.AST) -> dict[str, ast.ClassDef]:
    """The classes at the top of a module, under `if` and `try` too."""
    found = {}
    for node in ast.iter_child_nodes(tree):
        if isinstance(node, ast.ClassDef):
            found[node.name] = node
        elif isinstance(node, ast.If | ast.Try | ast.ExceptHandler | ast.With):
            found |= _classes(node)
    return found


def _decorators(function: ast.FunctionDef) -> set[str]:
    return {ast.unparse(it).rpartition(".")[2] for it in function.decorator_list}


def _parse(file: Path) -> ast.Module:
    return _tree_of(file.read_bytes(), file)


@lru_cache(maxsize=32)
def _tree_of(source: bytes, file: Path) -> ast.Module:
    return ast.parse(without_tabs(source), file)
