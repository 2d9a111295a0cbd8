"""Which source files decide what a module does, so that a change to any of them is noticed."""

import ast
import csv
import hashlib
import os
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

_LIBRARY_FOLDER = re.compile(r"(site|dist)-packages|.+\.(dist-info|egg)")
_DEFINITION = re.compile(rb"^(def |class |@)", re.MULTILINE)


def is_library(path: Path) -> bool:
    """Whether a file belongs to the standard library or to an installed distribution.

    The source of an editable install does not: it is someone's work in progress.
    """
    folder, name = os.path.split(path.resolve() if path.is_symlink() else path.absolute())
    installed = _installed_in(folder)
    return installed is None or name in installed


def source_files(module: str) -> list[Path]:
    """The file of an imported module, and the files that it imports, directly or not.

    Those are the user's, sparring's and its own package's. Other libraries do not count.
    """
    root = _source_of(sys.modules.get(module))
    if root is None:
        return []
    own_package = (sys.modules[module].__package__ or "").partition(".")[0]
    beside = [] if own_package or is_library(root) else [root.parent]
    found, seen, pending = {root: None}, {module}, [(module, root)]
    while pending:
        importer, file = pending.pop()
        is_ours = importer.startswith("sparring.")
        for name in _own_imports(importer, file) if is_ours else _others_imports(importer, file):
            if name not in seen:
                seen.add(name)
                counts = name.partition(".")[0] in {"sparring", own_package}
                imported = _own_file(name) if is_ours else _file_named(name, beside)
                if imported and imported not in found and (counts or not is_library(imported)):
                    found[imported] = None
                    pending.append((name, imported))
    return list(found)


@cache
def _own_imports(module: str, file: Path) -> list[str]:
    """What a module of sparring imports from sparring. Every bot's process would ask again."""
    names = imports_in(file.read_bytes(), _package_of(module, file), False)
    return [name for name in names if name.startswith("sparring.")]


@cache
def _own_file(module: str) -> Path | None:
    return _file_named(module, [])


def _others_imports(module: str, file: Path) -> Iterator[str]:
    # What installed code imports late is optional, and may be far more than it uses.
    is_users = not is_library(file)
    names = imports_in(file.read_bytes(), _package_of(module, file), is_users)
    for name in filter(None, [*names, module.rpartition(".")[0]] if is_users else names):
        yield name
        while is_users and "." in name and not name.startswith("sparring."):
            yield (name := name.rpartition(".")[0])  # importing a module runs its packages too


def _package_of(module: str, file: Path) -> str:
    return module if file.name == "__init__.py" else module.rpartition(".")[0]


def digest(files: Iterable[Path]) -> str:
    """A short hash of what the files hold, wherever they lie."""
    hashes = sorted(hashlib.sha256(file.read_bytes()).digest() for file in set(files))
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:16]


@lru_cache(maxsize=512)
def imports_in(source: bytes, package: str, late_too: bool) -> list[str]:
    """The names that a module's source may import: as it loads, or `late_too` inside functions."""
    # Parsing is slow, so the definitions after the last import are left out where that parses.
    rest = _DEFINITION.search(source, source.rfind(b"import") + 1)
    for text in (source[: rest.start()], source) if rest else (source,):
        with suppress(SyntaxError, ValueError):
            nodes = _runnable(ast.parse(text), late_too)
            return [name for node in nodes for name in _names_imported(node, package)]
    return []  # a neighbour that is never really imported


def _runnable(tree: ast.AST, late_too: bool) -> Iterator[ast.AST]:
    pending = [tree]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda() if not late_too:
                pass
            case ast.If(test=ast.Name(id="TYPE_CHECKING"), orelse=otherwise):
                pending += reversed(otherwise)
            case _:
                yield node
                pending += reversed([*ast.iter_child_nodes(node)])


def _names_imported(node: ast.AST, package: str) -> Iterator[str]:
    with suppress(ImportError):  # a relative import that leaves its package
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                parent = resolve_name("." * level + (module or ""), package)
                yield parent
                yield from (f"{parent}.{alias.name}" for alias in names)
            case ast.Call(
                func=ast.Name(id="import_module" | "__import__")
                | ast.Attribute(attr="import_module"),
                args=[ast.Constant(str(name)), *_],
            ):
                yield resolve_name(name, package)


def _source_of(module: object) -> Path | None:
    file = getattr(module, "__file__", None)
    is_source = isinstance(file, str) and file.endswith(".py") and Path(file).is_file()
    return Path(str(file)) if is_source else None


def _file_named(module: str, beside: list[Path]) -> Path | None:
    """The source that importing this name would run, found without importing anything."""
    top, *inner = module.split(".")
    if top in sys.stdlib_module_names:
        return None
    # Another bot's module of the same name may be the one that is loaded, so a neighbour is first.
    places = [Path(folder, top, *inner) for folder in beside]
    with suppress(ImportError, ValueError):
        if spec := find_spec(top):
            folders = spec.submodule_search_locations or ()
            places += [Path(folder, *inner) for folder in folders]
            if spec.origin and not inner:
                places.append(Path(spec.origin.removesuffix(".py")))
    files = (file for it in places for file in (it / "__init__.py", Path(f"{it}.py")))
    file = next(filter(Path.is_file, files), None)
    return file.absolute() if file else _source_of(sys.modules.get(module))


@cache
def _installed_in(folder: str) -> frozenset[str] | None:
    """The names of the installed files in a folder. None stands for all of them."""
    real = Path(folder).resolve()
    standard = (Path(sysconfig.get_path("stdlib")), Path(sys.base_exec_prefix, "DLLs"))
    if any(map(_LIBRARY_FOLDER.fullmatch, real.parts)):
        return None
    if any(real.is_relative_to(it.resolve()) for it in standard):
        return None
    # Other folders above are not listed, since an exported entry may not look outside its own.
    roots = {Path(it).resolve() for it in sys.path} & {real, *real.parents}
    recorded = (_recorded_under(root).get(real, ()) for root in roots)
    return frozenset(name for names in recorded for name in names)


@cache
def _recorded_under(root: Path) -> dict[Path, list[str]]:
    """The files that an installer put in a folder, as `pip install --target` does, by folder."""
    names: dict[str, list[str]] = {}
    for record in root.glob("*.dist-info/RECORD"):
        with suppress(OSError, ValueError, csv.Error):
            for row in filter(None, csv.reader(record.read_text("utf-8").splitlines())):
                folder, name = os.path.split(row[0])
                names.setdefault(folder, []).append(name)
    return {root / folder: files for folder, files in names.items()}
