"""Unzips an entry, which may be anyone's."""

import lzma
import shutil
import stat
import zipfile
import zlib
from pathlib import Path, PureWindowsPath

from sparring.core import InputError
from sparring.core.files import checked_file

MAX_FILES = 100_000
MAX_BYTES = 64_000_000_000
"""What the rules of 2026 allow."""
MAX_GROWTH = 100
"""How many times its own size a zip may unpack to. Source and weights stay far below this."""
_ANY_GROWTH_BYTES = 100_000_000
_DAMAGED = zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError
_UNREADABLE = *_DAMAGED, RuntimeError, OSError


def unpack(file: Path, target: Path) -> None:
    """Unzip into a new folder. A zip that is too large, or would leave it, is refused first."""
    checked_file(file, ".zip", MAX_BYTES)
    try:
        with zipfile.ZipFile(file) as archive:
            _check_size(file, archive.infolist(), shutil.disk_usage(target.parent).free)
            _check_names(file, archive.infolist())
            for member in archive.infolist():  # Windows PowerShell writes its own separator
                member.filename = member.filename.replace("\\", "/")
            target.mkdir()
            archive.extractall(target, archive.infolist())
    except _UNREADABLE as error:
        raise InputError(f"{file} cannot be unpacked: {error}.") from None


def _check_size(file: Path, members: list[zipfile.ZipInfo], free: int) -> None:
    size = sum(member.file_size for member in members)
    limit = min(MAX_BYTES, max(_ANY_GROWTH_BYTES, MAX_GROWTH * file.stat().st_size))
    if len(members) > MAX_FILES:
        raise InputError(f"{file} holds over {MAX_FILES:,} files, too many for an entry.")
    if size > limit:
        raise InputError(f"{file} unpacks to {size:,} bytes, over its limit of {limit:,}.")
    if size > free:
        raise InputError(f"{file} unpacks to {size:,} bytes: set TMPDIR to a disk that has room.")


def _check_names(file: Path, members: list[zipfile.ZipInfo]) -> None:
    for member in members:
        path = PureWindowsPath(member.filename)  # it splits at both kinds of slash
        if path.anchor or ".." in path.parts:
            raise InputError(f"{file} has a path outside its folder: {member.filename!r}.")
        if stat.S_ISLNK(member.external_attr >> 16):
            raise InputError(f"{file} has a link, which may lead anywhere: {member.filename!r}.")
