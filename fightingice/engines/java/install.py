"""Installs an official engine, from its release or from files that the user has."""

import hashlib
import os
import shutil
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock

from sparring.core.errors import InputError, require, unknown
from sparring.fightingice.characters.table_files import has_tables, read_tables
from sparring.fightingice.engines.java.jars import files_in_jar
from sparring.fightingice.versions import (
    CHARACTERS,
    ENGINE_JAR,
    ENTRIES,
    OFFICIAL,
    VERSIONS,
    folder_for,
)

MAX_BYTES = 4_000_000_000
DOWNLOAD_SILENCE_SECONDS = 60
_DEEPEST = 3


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
            _download(f"{origin.rstrip('/')}/{path}", scratch, progress)
            for path in VERSIONS[version].downloads
        ]
        folders = [_unpacked(version, it, scratch / str(at)) for at, it in enumerate(sources)]
        _assemble(version, folders, scratch / "new", " and ".join(map(str, sources)))
        with FileLock(target.parent / ".lock"):
            if target.exists():
                _keep_additions(target, scratch / "new")
                target.rename(scratch / "old")
            (scratch / "new").rename(target)
    return target


def _download(url: str, folder: Path, progress: Any) -> Path:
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


def _unpacked(version: str, source: Path, scratch: Path) -> Path:
    """A folder with the contents of `source`."""
    if source.is_dir():
        return source
    if not source.exists():
        raise InputError(f"There is no folder or zip {source}.")
    _check_hash(source, version)
    try:
        with zipfile.ZipFile(source) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(f"{source} unpacks to over {MAX_BYTES:,} bytes: it is no engine.")
            archive.extractall(scratch)
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{source} cannot be unpacked: {error}.") from None
    return scratch


def _assemble(version: str, folders: list[Path], draft: Path, origin: str) -> None:
    jar = _shallowest(folders, ENGINE_JAR)
    if jar is None or not jar.with_name("lib").is_dir():
        raise InputError(
            f"There is no {ENGINE_JAR} with a lib folder beside it in {origin}."
            " Give the official release: sparring does not compile the engine's source."
        )
    _check_version(jar, version, origin)
    # Last first: the resource archive follows the release, and overrides it.
    characters = _shallowest(folders[::-1], CHARACTERS.as_posix())
    found = list(filter(has_tables, characters.iterdir())) if characters else []
    if not (characters and found):
        archive = VERSIONS[version].downloads[-1].rpartition("/")[2]
        raise InputError(f"There is no {CHARACTERS} in {origin}: add {archive} to --from.")
    for character in found:
        read_tables(character)
    for source, name in (jar.with_name("lib"), "lib"), (characters.parent, "data"):
        shutil.copytree(source, draft / name, copy_function=shutil.copyfile)
    for folder, _, _ in os.walk(draft):
        Path(folder).chmod(0o755)  # a read-only source must not give a read-only copy
    shutil.copyfile(jar, draft / ENGINE_JAR)
    (draft / ENTRIES).mkdir(exist_ok=True)


def _keep_additions(old: Path, new: Path) -> None:
    """Copy over the entries, data and characters that the user put into the old installation."""
    for file in old.glob("data/**/*"):
        kept = new / file.relative_to(old)
        if file.is_file() and not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, kept)


def _shallowest(folders: list[Path], name: str) -> Path | None:
    patterns = ["*/" * depth + name for depth in range(_DEEPEST + 1)]
    found = (path for folder in folders for each in patterns for path in sorted(folder.glob(each)))
    return next(found, None)


def _check_version(jar: Path, version: str, origin: str) -> None:
    files = files_in_jar(jar, f"{ENGINE_JAR} in {origin}")
    found = next((name for name in reversed(VERSIONS) if VERSIONS[name].marker in files), None)
    if found != version:
        what = f"engine {found}" if found else "another engine"
        raise InputError(f"{origin} holds {what}, not {version}.")
    _check_hash(jar, version)


def _check_hash(file: Path, version: str) -> None:
    if expected := VERSIONS[version].hashes.get(file.name):
        with file.open("rb") as stream:
            actual = hashlib.file_digest(stream, "sha256").hexdigest()
        if actual != expected:
            raise InputError(
                f"{file.name} is not the official file: its SHA-256 is {actual}, not {expected}."
            )
