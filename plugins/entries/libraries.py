"""A submission's own libraries: an environment for each requirements.txt, kept in the cache.

Its process is our own Python with that environment first on the path. So it has sparring's
libraries too, in the versions that it asks for.
"""

import codecs
import hashlib
import logging
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path

from filelock import FileLock
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from sparring.core import InputError
from sparring.core.files import cache_folder, forget_unused
from sparring.core.files.sources import digest
from sparring.plugins.entries.environment import VirtualEnvironment
from sparring.plugins.entries.run_uv import UvError, run_uv
from sparring.plugins.entries.submission import Submission

SUPPLIED = ("sparring", "pyftg", "py4j", "numba", "llvmlite")
"""Never installed. We stand in for the engine's clients, and our compiled code needs our numba."""
_READY = "libraries.txt"
"""Written last. It holds the place of the libraries within the environment."""
_REPLACED = "replaced.txt"
"""The versions that stand in for pinned ones that are too old for our Python or numba."""
_SLOW_TO_BUILD = "numpy,scipy,pandas,scikit-learn,matplotlib,h5py,grpcio,pillow,opencv-python"
"""For a version that is older than our Python, the build runs for many minutes and then fails."""
_OLD_PIN = re.compile(r"([\w.-]+)==([\d.]+)\S* (?:has no (?:usable )?wheels|and numpy>=)")
_RESOLVE_SECONDS = 300
_LOCAL_SOURCES = {".py", ".toml", ".whl"}
log = logging.getLogger(__name__)


def install(submission: Submission) -> Path | None:
    """The folder of its libraries, or None if ours meet its requirements."""
    if (requirements := submission.requirements) is None:
        return None
    folder = _folder_for(requirements, submission)
    if not _libraries_in(folder) and _are_met(requirements):
        return None
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not _libraries_in(folder):
            log.info("Installing the requirements of %s. They are kept for later.", submission.path)
            forget_unused(folder.parent)
            try:
                _make(folder, requirements)
            except UvError as error:
                shutil.rmtree(folder, ignore_errors=True)
                cause = submission.shown(f"{requirements} does not install:\n{error}")
                raise InputError(cause) from None
        os.utime(folder)
    if replaced := ", ".join((folder / _REPLACED).read_text().split()):
        log.warning(
            "%s pins versions too old for this Python, and gets %s.", submission.path, replaced
        )
    return _libraries_in(folder)


def are_in_use(submission: Submission) -> bool:
    """Whether this process would import the libraries that a submission requires."""
    if (requirements := submission.requirements) is None:
        return True
    libraries = _libraries_in(_folder_for(requirements, submission))
    return str(libraries) in sys.path or _are_met(requirements)


def _make(folder: Path, requirements: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)  # what an interrupted run left
    environment = VirtualEnvironment(folder, sys.executable)
    (supplied := folder / "supplied.txt").write_text("\n".join(SUPPLIED))
    (bounds := folder / "bounds.txt").write_text(_numbas_numpy())
    within = "--quiet", f"--constraints={bounds.as_uri()}"
    flags = [*within, "--no-editable", f"--excludes={supplied.as_uri()}"]
    flags += f"--only-binary={_SLOW_TO_BUILD}", f"--overrides={(folder / _REPLACED).as_uri()}"
    replaced: dict[str, str] = {}
    while True:
        (folder / _REPLACED).write_text("\n".join(replaced.values()))
        try:
            environment.install(requirements, *flags)
            break
        except UvError as error:
            pin = _OLD_PIN.search(" ".join(str(error).split()))
            if not pin or pin[1] in replaced:
                raise
            if not (later := _next_built(pin[1], pin[2], folder, *within)):
                raise
            replaced[pin[1]] = later
    (folder / _READY).write_text(str(environment.packages.resolve().relative_to(folder)))


def _next_built(name: str, pinned: str, folder: Path, *flags: str) -> str | None:
    """A pin of the next version of a library that has a wheel for our Python, if one has."""
    (wanted := folder / "wanted.txt").write_text(f"{name}>{pinned}")
    flags += "--resolution=lowest", "--no-deps", "--no-build", "--no-header", "--no-annotate"
    with suppress(UvError):
        command = "pip", "compile", f"--python={sys.executable}", *flags, wanted.name
        return run_uv(*command, folder=folder, seconds=_RESOLVE_SECONDS).strip()
    return None


def _libraries_in(folder: Path) -> Path | None:
    with suppress(FileNotFoundError):
        if place := (folder / _READY).read_text():
            return folder / place
    return None


def _folder_for(requirements: Path, submission: Submission) -> Path:
    """Equal requirements share an environment, unless they may lead to the submission's files."""
    files = [requirements]
    if any(it is None or it.url for it in _parsed(requirements)):
        text = _text_of(requirements)
        files += (it for it in submission.files if it.suffix in _LOCAL_SOURCES or it.name in text)
    parts = digest(files), sys.version, _numbas_numpy()
    name = hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
    return cache_folder().resolve() / "environments" / name


def _parsed(requirements: Path) -> Iterator[Requirement | None]:
    """Each line's requirement, or None for a line that only uv understands."""
    for line in _text_of(requirements).splitlines():
        if text := re.sub(r"(^|\s)#.*", "", line).strip():
            try:
                yield None if text.endswith((".whl", ".gz", ".zip")) else Requirement(text)
            except InvalidRequirement:
                yield None


def _text_of(requirements: Path) -> str:
    """PowerShell saves the output of `pip freeze` as UTF-16."""
    content = requirements.read_bytes()
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if is_wide else "utf-8-sig", "replace")


def _are_met(requirements: Path) -> bool:
    return all(it and _is_met(it) for it in _parsed(requirements))


def _is_met(requirement: Requirement) -> bool:
    name, marker = canonicalize_name(requirement.name), requirement.marker
    if name in SUPPLIED or (marker and not marker.evaluate()):
        return True
    with suppress(PackageNotFoundError):
        is_plain = not (requirement.url or requirement.extras)
        return is_plain and requirement.specifier.contains(version(name), prereleases=True)
    return False


def _numbas_numpy() -> str:
    """The versions of numpy that our numba works with."""
    return str(next(it for it in map(Requirement, requires("numba") or ()) if it.name == "numpy"))
