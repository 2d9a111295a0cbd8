"""The version of each file that a bot began an event with. All its processes share them."""

import hashlib
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from sparring.core.contracts.schedule import Entrant
from sparring.core.files import absolute
from sparring.core.pool.process.lifetime import scratch_folder
from sparring.core.registry.bot_files import (
    LEARNT,
    MAX_HASHED_BYTES,
    WRITTEN,
    FileChanged,
    home_of,
    version_of,
)

_COPY_ATTEMPTS = 5


class Pins:
    """A folder that holds, for each bot and file, a version and usually a copy."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def version(self, label: str, file: Path) -> str | None:
        """The pinned version, WRITTEN or LEARNT; or None for a file not seen before."""
        with suppress(FileNotFoundError):
            return self._place(label, file, "version").read_text()
        return None

    def copy(self, label: str, file: Path) -> Path | None:
        """The copy of a pinned file. One that is very large has none."""
        place = self._place(label, file, "copy")
        return place if place.exists() else None

    def pin(self, label: str, file: Path) -> str:
        """Keep a file as it is now, unless it is pinned already, and return its version."""
        with FileLock(self.folder / "lock"):
            if (version := self.version(label, file)) is None:
                version = self._copied(label, file)
                self.set_version(label, file, version)
        return version

    def set_version(self, label: str, file: Path, version: str) -> None:
        """Record a version, all at once."""
        draft = self.folder / uuid4().hex
        draft.write_text(version)
        draft.replace(self._place(label, file, "version"))

    def note_game(self, label: str) -> None:
        """Record the time, if a bot has just ended its first game."""
        with suppress(FileExistsError):
            self._place(label, Path(), "game").touch(exist_ok=False)

    def first_game_ns(self, label: str) -> int:
        """The time at which a bot ended its first game, or 0 if it has not."""
        with suppress(FileNotFoundError):
            return self._place(label, Path(), "game").stat().st_mtime_ns
        return 0

    def _copied(self, label: str, file: Path) -> str:
        copy = self._place(label, file, "copy")
        for _ in range(_COPY_ATTEMPTS):  # a trainer may be writing it
            before = file.stat()
            if before.st_size > MAX_HASHED_BYTES:
                return version_of(file)
            shutil.copyfile(file, copy)
            if file.stat().st_mtime_ns == before.st_mtime_ns:
                return version_of(copy)
        raise FileChanged(label, file)

    def _place(self, label: str, file: Path, kind: str) -> Path:
        name = hashlib.sha256(repr((label, str(file))).encode()).hexdigest()[:32]
        return self.folder / f"{name}.{kind}"


@contextmanager
def pinning(entrants: Iterable[Entrant], pins: Pins | None = None) -> Iterator[Pins]:
    """Pin the files that bots are known to read: in `pins`, or else for as long as the block."""
    own = Pins(scratch_folder() / uuid4().hex)
    own.folder.mkdir()
    try:
        for entrant in entrants:
            _pin_known_files(entrant, pins or own)
        yield pins or own
    finally:
        shutil.rmtree(own.folder, ignore_errors=True)


def _pin_known_files(entrant: Entrant, pins: Pins) -> None:
    home = home_of(entrant.bot)
    for path, version in entrant.files.items():
        file = absolute(home / path)
        if version in {WRITTEN, LEARNT}:
            pins.set_version(entrant.label, file, version)
            continue
        try:
            pinned = pins.pin(entrant.label, file)
        except FileNotFoundError:
            pinned = ""
        if pinned not in {version, WRITTEN, LEARNT}:
            raise FileChanged(entrant.label, file)
