"""Which source files decide what a module does, so that a change to any of them is noticed."""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path


def source_files(module: str) -> list[Path]:
    """The file of an imported module, and the files that it imports, directly or not.

    Those are sparring's, its own package's and its neighbours; other libraries do not count.
    """
    root = _file_of(module)
    if root is None:
        return []
    packages = {"sparring", module.partition(".")[0]}
    found = {module: root}
    pending = [module]
    while pending:
        for name in _imports_of(pending.pop()):
            file = None if name in found else _file_of(name)
            if file and (name.partition(".")[0] in packages or _is_beside(root, name, file)):
                found[name] = file
                pending.append(name)
    return list(found.values())


def digest(files: Iterable[Path]) -> str:
    """A short hash of what the files hold, wherever they lie."""
    hashes = sorted(hashlib.sha256(file.read_bytes()).digest() for file in set(files))
    return hashlib.sha256(b"".join(hashes)).hexdigest()[:16]


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return Path(file) if file and file.endswith(".py") and Path(file).is_file() else None


def _is_beside(root: Path, module: str, file: Path) -> bool:
    """Whether `module` was found in the folder of `root`, which is no folder of libraries."""
    depth = module.count(".") + (file.name == "__init__.py")
    return file.parents[depth:][:1] == (root.parent,) and root.parent.name != "site-packages"


@cache
def _imports_of(module: str) -> list[str]:
    loaded = sys.modules[module]
    tree = ast.parse(Path(str(loaded.__file__)).read_bytes())
    return list(_names_imported(tree.body, loaded.__package__))


def _names_imported(statements: list[ast.stmt], package: str | None) -> Iterator[str]:
    for statement in statements:
        match statement:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level) if package or not level:
                parent = resolve_name("." * level + (module or ""), package)
                yield parent
                yield from (f"{parent}.{alias.name}" for alias in names)
            case ast.Try(body=body):
                yield from _names_imported(body, package)
