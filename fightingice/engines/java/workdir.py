"""The folder that an engine runs in. Each has its own, so the installation is never written to."""

import os
import shutil
import tempfile
from pathlib import Path

import psutil

from sparring.fightingice.characters.table_files import MOTION_FILE, Tables, write_tables
from sparring.fightingice.engines.java.jars import ENTRY_DATA, data_folders
from sparring.fightingice.versions import CHARACTERS, ENTRIES, engine_folder

_PREFIX = "sparring-engine-"
_IMAGE_COLUMN = 33


class Workdir:
    """A temporary folder that is laid out as the engine's own, with just what a game needs."""

    def __init__(self, version: str) -> None:
        self._engine = engine_folder(version)
        for old in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):  # left by a killed process
            owner = old.name.removeprefix(_PREFIX).partition("-")[0]
            if owner.isdecimal() and not psutil.pid_exists(int(owner)):
                shutil.rmtree(old, ignore_errors=True)
        self.folder = Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-"))
        (self.folder / ENTRIES).mkdir(parents=True)

    def add_character(self, tables: Tables) -> None:
        """Write a character's tables. The engine plays whatever tables it finds under a name."""
        write_tables(self.folder / CHARACTERS / tables.name, tables)

    def add_entries(self, jars: list[Path]) -> None:
        """Copy in Java entries with fresh data, so that no game learns from another."""
        shutil.rmtree(self.folder / ENTRY_DATA, ignore_errors=True)
        (self.folder / ENTRY_DATA).mkdir()
        for jar in jars:
            shutil.copyfile(jar, self.folder / ENTRIES / jar.name)
            for source, place in data_folders(jar):
                self._copy(source, place)

    def add_pictures(self, characters: set[str]) -> None:
        """Copy in what a window needs. A character that the engine lacks gets ZEN's sprites."""
        for name in "graphics", "sounds":
            self._copy(self._engine / "data" / name, Path("data", name))
        for name in characters:
            model = self._engine / CHARACTERS / name
            model = model if (model / "graphics").is_dir() else model.with_name("ZEN")
            for row in (model / MOTION_FILE).read_text().splitlines()[1:]:
                cells = row.split(",")
                pictures = model / "graphics" / cells[_IMAGE_COLUMN]
                self._copy(pictures, CHARACTERS / name / "graphics" / cells[0])

    def close(self) -> None:
        """Remove the folder."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def _copy(self, source: Path, place: Path) -> None:
        for file in filter(Path.is_file, source.rglob("*")):
            copy = self.folder / place / file.relative_to(source)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
