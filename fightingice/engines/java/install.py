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
from sparring.fightingice.versions import CHARACTERS, ENGINE_JAR, ENTRIES, folder_for

OFFICIAL = "https://github.com/TeamFightingICE/FightingICE"
DOWNLOADS = {
    "4.5": ["archive/refs/tags/v4.5.zip"],
    "7.0": [
        "releases/download/v7.0/DareFightingICE-7.0.zip",
        "releases/download/v6.3/resources-6.3.zip",
    ],
    "7.1": [
        "releases/download/v7.1/DareFightingICE-7.1.zip",
        "releases/download/v7.1/resource-7.1.zip",
    ],
}
ARCHIVE_HASHES = {
    "DareFightingICE-7.0.zip": "d14ce73530b190686abe787416f178fe03400b8c48b328497a57a4978a8e2e9a",
    "resources-6.3.zip": "cc04f64518a8c7f7f09508def8a5673930b8d0effa877f643bcd583fd4e57f06",
    "DareFightingICE-7.1.zip": "510752a69a097b767677d3911b1407d6a08a721dad4faf2cb5b7a19b988f1c62",
    "resource-7.1.zip": "386fd713f901db00583054528ccfbce315953c157dc16231c4367416d86dce53",
}
# GitHub makes a tag's archive anew at each request, so only its contents have a lasting hash.
JAR_HASHES = {"4.5": "ce26472f7718cc996d85c8ddf70d0c3fa8a8ccad86bf070278e871ef0663b2dd"}
MAX_BYTES = 4_000_000_000
DOWNLOAD_SILENCE_SECONDS = 60
_DEEPEST = 3
# No jar names its version. Each of these classes is in that one, and in none listed after it.
_TELLTALES = {
    "7.1": "styletrackers/RushdownTracker.class",
    "7.0": "service/SocketPlayer.class",
    "4.5": "python/PyManager.class",
}


def install(
    version: str, sources: Sequence[Path] = (), origin: str = OFFICIAL, progress: Any = False
) -> Path:
    """Install from folders and zips, or else download. A failure leaves what was there.

    `progress` is a progress bar as pooch takes it.
    """
    if version not in DOWNLOADS:
        raise unknown("engine", version, DOWNLOADS)
    target = folder_for(version)
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".draft-", dir=target.parent) as temporary:
        scratch = Path(temporary)
        sources = sources or [
            _download(f"{origin.rstrip('/')}/{path}", scratch, progress)
            for path in DOWNLOADS[version]
        ]
        folders = [_opened(source, scratch / str(at)) for at, source in enumerate(sources)]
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


def _opened(source: Path, scratch: Path) -> Path:
    """A folder with the contents of `source`."""
    if source.is_dir():
        return source
    if not source.exists():
        raise InputError(f"There is no folder or zip {source}.")
    _check_hash(source, ARCHIVE_HASHES.get(source.name))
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
        archive = DOWNLOADS[version][-1].rpartition("/")[2]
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
    """Users put entries, their data and characters into an engine's folder."""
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
    if not zipfile.is_zipfile(jar):
        raise InputError(f"{ENGINE_JAR} in {origin} is damaged: it is no jar.")
    with zipfile.ZipFile(jar) as archive:
        classes = set(archive.namelist())
    found = next((each for each, telltale in _TELLTALES.items() if telltale in classes), None)
    if found != version:
        what = f"engine {found}" if found else "another engine"
        raise InputError(f"{origin} holds {what}, not {version}.")
    _check_hash(jar, JAR_HASHES.get(version))


def _check_hash(file: Path, expected: str | None) -> None:
    if expected:
        with file.open("rb") as stream:
            actual = hashlib.file_digest(stream, "sha256").hexdigest()
        if actual != expected:
            raise InputError(
                f"{file.name} is not the official file: its SHA-256 is {actual}, not {expected}."
            )
