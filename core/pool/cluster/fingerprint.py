"""Whether two machines have the same code installed. Results from different code must not mix."""

import hashlib
import sys
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path

from sparring.core.errors import InputError

_CODE_AND_WEIGHTS = {".py", ".json", ".npz", ".java"}


def installed_files(package: str) -> list[Path]:
    """The files that decide what an installed package, or a lone module, does."""
    spec = find_spec(package)
    if spec is None:
        return []
    places = map(Path, spec.submodule_search_locations or [str(spec.origin)])
    found = (file for place in places for file in (place, *place.rglob("*")))
    return [file for file in found if file.suffix in _CODE_AND_WEIGHTS and file.is_file()]


def packages_of(modules: Iterable[str]) -> set[str]:
    """The installed packages that hold these modules. sparring's parts count one by one."""
    paths = (module.split(".") for module in modules)
    return {".".join(path[: 2 if path[0] == "sparring" else 1]) for path in paths}


def own_packages() -> set[str]:
    """The parts of sparring in use here, but for the command line, which plays no game."""
    in_use = (name for name in list(sys.modules) if name.startswith("sparring."))
    return packages_of(in_use) - {"sparring.tools"}


def fingerprints(packages: Iterable[str]) -> dict[str, str]:
    """A hash of each package as it is on disk now, whichever line ends its checkout has."""
    prints = {}
    for package in packages:
        contents = (file.read_bytes().replace(b"\r\n", b"\n") for file in installed_files(package))
        hashes = sorted(hashlib.sha256(content).digest() for content in contents)
        prints[package] = hashlib.sha256(b"".join(hashes)).hexdigest() if hashes else ""
    return prints


def check_fingerprints(ours: Mapping[str, str], theirs: Mapping[str, str], worker: str) -> None:
    """Raise InputError if a worker's packages are not the runner's."""
    for package, fingerprint in ours.items():
        if theirs[package] != fingerprint:
            fault = "has a different copy of" if theirs[package] else "lacks"
            raise InputError(
                f"Worker {worker} {fault} the package {package}."
                " Install this machine's version there, and restart the worker."
            )
