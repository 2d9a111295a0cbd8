"""Finds the package that a bot's file lies in, from its folders and its imports."""

import ast
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from sparring.core.files.sources import is_library


class Package(NamedTuple):
    """The outermost package around a file."""

    folder: Path
    is_needed: bool
    """Whether the file refers to it. If not, its `__init__.py` need not run, and may well fail."""


def package_of(file: Path) -> Package | None:
    """The package of a resolved path. One without `__init__.py` shows only in its imports."""
    folders = file.parents[:-1]
    marked = next((at for at, it in enumerate(folders) if not (it / "__init__.py").is_file()), 0)
    levels, names = [0], set()
    with suppress(SyntaxError, ValueError, OSError):  # importing it will say so
        for node in ast.walk(ast.parse(file.read_bytes())):
            match node:
                case ast.ImportFrom(level=0, module=str(name)):
                    names.add(name.partition(".")[0])
                case ast.ImportFrom(level=level):
                    levels.append(level)
                case ast.Import(names=aliases):
                    names |= {it.name.partition(".")[0] for it in aliases}
                case ast.Name(id="__package__"):
                    levels.append(min(marked, 1))
    for level, folder in enumerate(folders, 1):
        if folder.name in names and not is_taken(folder) and not _has_module(file.parent, folder):
            levels.append(level)
            names.remove(folder.name)
    depth = min(max(marked, *levels), len(folders))
    return Package(folders[depth - 1], any(levels)) if depth else None


def is_taken(package: Path) -> bool:
    """Whether a package's name would import something else: a library, or sparring itself."""
    name = package.name
    if "." in name or name == "sparring" or name in sys.stdlib_module_names:
        return True
    with suppress(ImportError, ValueError):
        if (spec := find_spec(name)) and spec.origin:
            origin = Path(spec.origin)
            return is_library(origin) and origin.parent.resolve() != package
    return False


def _has_module(folder: Path, namesake: Path) -> bool:
    return (folder / f"{namesake.name}.py").is_file() or (folder / namesake.name).is_dir()
