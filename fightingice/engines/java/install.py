"""Installs an official engine, from its release or from files that the user has."""

import hashlib
import logging
import os
import shutil
import zipfile
import zlib
from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock

from sparring.core.errors import InputError, require, unknown
from sparring.fightingice.characters.table_files import has_tables, read_tables
from sparring.fightingice.characters.terms import warn_if_mismatched
from sparring.fightingice.engines.java.jars import files_in_jar
from sparring.fightingice.versions import (
    CHARACTERS,
    ENGINE_JAR,
    ENTRIES,
    MARKERS,
    OFFICIAL,
    VERSIONS,
    folder_for,
)

MAX_BYTES = 4_000_000_000
DOWNLOAD_SILENCE_SECONDS = 60
_DEEPEST = 3

log = logging.getLogger(__name__)


def install(
    version: str, sources: Sequence[Path] = (), origin: str = OFFICIAL, progress: Any = False
) -> Path:
    """Install from folders and zips, or else download. A failure leaves what was there.

    `progress` is a progress bar as pooch takes it.
    """
    if version not in VERSIONS:
        raise unknown("engine", version, VERSIONS)
    target = folder_for(version)
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".draft-", dir=target.parent) as temporary:
        scratch = Path(temporary)
        sources = sources or [
            download(f"{origin.rstrip('/')}/{path}", scratch, progress)
            for path in VERSIONS[version].downloads
        ]
        for archive in filter(Path.is_file, sources):
            _check_hash(archive, version)
        folders = [unpacked(it, scratch / str(at)) for at, it in enumerate(sources)]
        _assemble(version, folders, scratch / "new", " and ".join(map(str, sources)))
        with FileLock(target.parent / ".lock"):
            if target.exists():
                _keep_additions(target, scratch / "new")
                target.rename(scratch / "old")
            (scratch / "new").rename(target)
    return target


def download(url: str, folder: Path, progress: Any) -> Path:
    """Download a file into a folder."""
    require("java", "pooch")
    import pooch

    file = folder / url.rpartition("/")[2]
    try:
        pooch.HTTPDownloader(progress, 1 << 18, timeout=DOWNLOAD_SILENCE_SECONDS)(url, file, None)
    except OSError as error:
        raise InputError(
            f"Cannot download {url}: {error}\nIf you have the files, give them with --from."
        ) from None
    return file


def unpacked(source: Path, scratch: Path) -> Path:
    """A folder with the contents of `source`."""
    if source.is_dir():
        return source
    if not source.exists():
        raise InputError(f"There is no folder or zip {source}.")
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{source} unpacks to over {MAX_BYTES:,} bytes: it is no engine.")
            archive.extractall(scratch)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{source} cannot be unpacked: {error}.") from None
    return scratch


def _assemble(version: str, folders: list[Path], draft: Path, origin: str) -> None:
    jar = _find_engine(version, folders, origin)
    # Last first: the resource archive follows the release, and overrides it.
    characters = shallowest(folders[::-1], CHARACTERS.as_posix())
    bad = _bad_characters(characters, version) if characters else []
    if not (
        characters and any(it.name not in bad and has_tables(it) for it in characters.iterdir())
    ):
        archive = VERSIONS[version].downloads[-1].rpartition("/")[2]
        raise InputError(f"There is no usable {CHARACTERS} in {origin}: add {archive} to --from.")

    def left_out(folder: str, _: list[str]) -> list[str]:
        return bad if Path(folder) == characters else []

    for source, name in (jar.with_name("lib"), "lib"), (characters.parent, "data"):
        shutil.copytree(source, draft / name, ignore=left_out, copy_function=shutil.copyfile)
    for folder, _, _ in os.walk(draft):
        Path(folder).chmod(0o755)  # a read-only source must not give a read-only copy
    shutil.copyfile(jar, draft / ENGINE_JAR)
    (draft / ENTRIES).mkdir(exist_ok=True)


def _find_engine(version: str, folders: list[Path], origin: str) -> Path:
    """The engine's jar. Anything else in its place is named in an InputError."""
    if jar := shallowest(folders, ENGINE_JAR):
        files = files_in_jar(jar, f"{ENGINE_JAR} in {origin}")
        _check_version([file.removesuffix(".class") for file in files], version, f"{origin} holds")
        _check_hash(jar, version)
        if jar.with_name("lib").is_dir():
            return jar
    elif main := shallowest(folders, "src/Main.java"):
        classes = [it for it in MARKERS.values() if (main.parent / f"{it}.java").is_file()]
        _check_version(classes, version, f"{origin} holds the source of")
    raise InputError(
        f"There is no {ENGINE_JAR} with a lib folder beside it in {origin}."
        " Give the official release: sparring does not compile the engine's source."
        f" To play on the simulator alone, give a {CHARACTERS.as_posix()} folder as --data."
    )


def _bad_characters(characters: Path, version: str) -> list[str]:
    """The folders whose tables cannot be read, with a warning for each."""
    bad = []
    for folder in sorted(characters.iterdir()):
        try:
            if has_tables(folder):
                warn_if_mismatched(read_tables(folder), VERSIONS[version].rule_set)
        except (InputError, OSError) as error:
            log.warning("The character %s is left out. %s", folder.name, error)
            bad.append(folder.name)
    return bad


def _keep_additions(old: Path, new: Path) -> None:
    """Copy over the entries, data and characters that the user put into the old installation."""
    for file in old.glob("data/**/*"):
        kept = new / file.relative_to(old)
        if file.is_file() and not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, kept)


def shallowest(folders: list[Path], name: str) -> Path | None:
    """The least deep path of this name in some folders."""
    patterns = ["*/" * depth + name for depth in range(_DEEPEST + 1)]
    found = (path for folder in folders for each in patterns for path in sorted(folder.glob(each)))
    return next(found, None)


def _check_version(classes: Collection[str], version: str, subject: str) -> None:
    found = next((name for name, marker in MARKERS.items() if marker in classes), None)
    if found != version:
        what = f"engine {found}" if found else "another engine"
        runs = "" if found in VERSIONS else f" sparring runs only {', '.join(VERSIONS)}."
        raise InputError(f"{subject} {what}, not {version}.{runs}")


def _check_hash(file: Path, version: str) -> None:
    if expected := VERSIONS[version].hashes.get(file.name):
        with file.open("rb") as stream:
            actual = hashlib.file_digest(stream, "sha256").hexdigest()
        if actual != expected:
            raise InputError(
                f"{file.name} is not the official file: its SHA-256 is {actual}, not {expected}."
            )
