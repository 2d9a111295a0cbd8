"""Finds characters by name."""

from pathlib import Path

from sparring.core.errors import InputError, unknown
from sparring.fightingice.table_files import MOTION_FILE, Tables, has_tables, read_tables

OWN_CHARACTERS = Path(__file__).with_name("characters")
DEFAULT_CHARACTER = "KESTREL"


def character_folders(data: Path | None = None) -> dict[str, Path]:
    """Each character's folder, by name in capitals. Those in `data` shadow the others."""
    return {**_folders_in(OWN_CHARACTERS), **(_folders_in(data) if data else {})}


def find_tables(name: str | None = None, data: Path | None = None) -> Tables:
    """A character's tables. Without a name: ZEN or the first in `data`, or else our default."""
    if name is None:
        names = list(_folders_in(data)) if data else [DEFAULT_CHARACTER]
        name = "ZEN" if "ZEN" in names else names[0]
    folders = character_folders(data)
    if name.upper() not in folders:
        error = unknown("character", name, folders)
        raise error if data else InputError(f"{error} Others need --data DIR.")
    return read_tables(folders[name.upper()])


def _folders_in(data: Path) -> dict[str, Path]:
    if not data.is_dir():
        raise InputError(f"There is no folder {data}.")
    found = {folder.name.upper(): folder for folder in sorted(data.iterdir()) if has_tables(folder)}
    if not found:
        raise InputError(
            f"{data} holds no character: it needs a folder for each, with its {MOTION_FILE}."
        )
    return found
