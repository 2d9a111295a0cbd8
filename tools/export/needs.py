"""What some source files, and some modules given by name, need: our files, and libraries."""

import sys
from collections.abc import Iterator
from importlib import import_module
from importlib.metadata import packages_distributions, version
from pathlib import Path, PurePosixPath

from sparring.core.files.sources import imports_in

Source = tuple[Path, str]
"""A file, and the package that it is in."""

_LAYERS = ("core", "fightingice", "plugins", "bots", "tools")


def own_files(sources: list[Source], modules: list[str]) -> dict[PurePosixPath, Path]:
    """sparring's modules that they may import, with their packages' data, by place in an entry."""
    files = {}
    for name in _imports(sources, modules):
        if found := _own_module(name):
            file, package = found
            place = PurePosixPath(*package.split("."))
            files[place / file.name] = file
            if file.name == "__init__.py":
                files |= {place / it.relative_to(file.parent): it for it in _data(file.parent)}
    return files


def libraries(sources: list[Source], modules: list[str], bundled: set[str]) -> dict[str, str]:
    """The libraries that they import, with the versions that the bot was tested with."""
    tops = {name.partition(".")[0] for name in _imports(sources, modules)}
    owners = packages_distributions()
    wanted = tops - bundled - sys.stdlib_module_names - {"sparring"}
    return {owner: version(owner) for top in wanted for owner in owners.get(top, ())}


def _imports(sources: list[Source], modules: list[str]) -> set[str]:
    """Followed through sparring's own modules. Imports inside functions count too."""
    names: set[str] = set()
    files, pending = list(sources), list(modules)
    while files or pending:
        if files:
            file, package = files.pop()
            pending += imports_in(file.read_bytes(), package, late_too=True)
        elif (name := pending.pop()) and name not in names:
            names.add(name)
            files += filter(None, [_own_module(name)])
            pending.append(name.rpartition(".")[0])
    return names


def _own_module(name: str) -> Source | None:
    """The file of one of sparring's modules, which is not imported; None for any other name."""
    top, layer, *rest = [*name.split("."), ""]
    if top != "sparring" or layer not in _LAYERS:
        return None
    place = _folder_of(layer).joinpath(*rest)
    if (place / "__init__.py").is_file():
        return place / "__init__.py", name
    file = place.with_suffix(".py")
    return (file, name.rpartition(".")[0]) if file.is_file() else None


def module_name(file: Path) -> str | None:
    """The name of the module in one of sparring's files; None for any other file."""
    for layer in _LAYERS:
        if file.suffix == ".py" and file.is_relative_to(_folder_of(layer)):
            parts = file.relative_to(_folder_of(layer)).with_suffix("").parts
            return ".".join(["sparring", layer, *parts]).removesuffix(".__init__")
    return None


def is_ours(file: Path) -> bool:
    """Whether a file is one of sparring's: a module, or data such as a built-in bot's weights."""
    return any(file.is_relative_to(_folder_of(layer)) for layer in _LAYERS)


def _folder_of(layer: str) -> Path:
    return Path(str(import_module(f"sparring.{layer}").__file__)).parent


def _data(folder: Path) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name == "__pycache__":
            continue
        if path.is_dir() and not (path / "__init__.py").exists():
            yield from _data(path)
        elif path.is_file() and path.suffix not in {".py", ".pyc", ".typed", ".java"}:
            yield path
