"""Which source files decide what a module does, so that a change to any of them is noticed."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.util import resolve_name
from pathlib import Path

_STANDARD_LIBRARY = Path(ast.__file__).parent


def source_files(module: str) -> list[Path]:
    """The file of an imported module, and the files that it imports, directly or not.

    Those are sparring's, its own package's and, for a lone file, the user's other modules.
    Other libraries do not count.
    """
    root = _loaded_file(module)
    if root is None:
        return []
    own_package = (sys.modules[module].__package__ or "").partition(".")[0]
    packages = {"sparring", own_package}
    found = {module: root}
    pending = [module]
    while pending:
        importer = pending.pop()
        file = found[importer]
        package = importer if file.name == "__init__.py" else importer.rpartition(".")[0]
        # What a package imports late may or may not be loaded yet, so it cannot count.
        late_too = importer.partition(".")[0] not in packages
        names = imports_in(file.read_bytes(), package, late_too)
        parents = [importer.rpartition(".")[0]] if late_too and "." in importer else []
        for name in [*names, *parents]:
            if name not in found:
                in_package = name.partition(".")[0] in packages
                if not in_package and own_package:
                    continue
                if imported := _loaded_file(name) if in_package else _neighbour(root, name):
                    found[name] = imported
                    pending.append(name)
    return list(found.values())


def digest(files: Iterable[Path]) -> str:
    """A short hash of what the files hold, wherever they lie."""
    hashes = sorted(hashlib.sha256(file.read_bytes()).digest() for file in set(files))
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:16]


def _loaded_file(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file) if file and file.endswith(".py") and Path(file).is_file() else None


def _neighbour(root: Path, module: str) -> Path | None:
    """A module in the folder of `root`, or in another of the user's that Python searches."""
    if module.partition(".")[0] in sys.stdlib_module_names:
        return None
    for folder in (root.parent, *map(Path, sys.path)):
        if not (folder.name.endswith("-packages") or folder.is_relative_to(_STANDARD_LIBRARY)):
            place = folder.absolute().joinpath(*module.split("."))
            for file in filter(Path.is_file, (place / "__init__.py", Path(f"{place}.py"))):
                return file
    return None


@lru_cache(maxsize=512)
def imports_in(source: bytes, package: str, late_too: bool) -> list[str]:
    """The names that a module's source may import: at its top, or `late_too` inside functions."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # a neighbour that is never really imported
        return []
    return list(_names_imported(ast.walk(tree) if late_too else tree.body, package))


def _names_imported(nodes: Iterable[ast.AST], package: str) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level) if package or not level:
                parent = resolve_name("." * level + (module or ""), package)
                yield parent
                yield from (f"{parent}.{alias.name}" for alias in names)
            case ast.Try(body=body):
                yield from _names_imported(body, package)
