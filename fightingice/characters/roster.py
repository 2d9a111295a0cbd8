"""Finds characters by name."""

from pathlib import Path

from sparring.core.errors import InputError, unknown
from sparring.fightingice.characters.table_files import MOTION_FILE, Tables, has_tables, read_tables
from sparring.fightingice.versions import CHARACTERS, VERSIONS, folder_for, is_installed

OWN_CHARACTERS = Path(__file__).parent
DEFAULT_CHARACTER = "KESTREL"


def character_folders(data: Path | None = None, version: str = "4.5") -> dict[str, Path]:
    """Each character's folder, by name in capitals.

    Those in `data` shadow ours, then come engine `version`'s, then the other installed engines'.
    """
    versions = [*reversed(VERSIONS), version]
    engines = [folder_for(each) / CHARACTERS for each in versions if is_installed(each)]
    places = [*engines, OWN_CHARACTERS, *([data] if data else [])]
    return {name: folder for place in places for name, folder in folders_in(place).items()}


def find_tables(name: str | None = None, data: Path | None = None, version: str = "4.5") -> Tables:
    """A character's tables. Without a name: ZEN or the first in `data`, or else our default."""
    if name is None:
        names = list(folders_in(data)) if data else [DEFAULT_CHARACTER]
        name = "ZEN" if "ZEN" in names else names[0]
    folders = character_folders(data, version)
    if name.upper() not in folders:
        error = unknown("character", name, folders)
        hint = "Others need --data DIR, or the official ones: sparring engine install 4.5"
        raise error if data else InputError(f"{error} {hint}")
    return read_tables(folders[name.upper()])


def folders_in(data: Path) -> dict[str, Path]:
    """The characters in one folder, by name in capitals."""
    if not data.is_dir():
        raise InputError(f"There is no folder {data}.")
    found = {folder.name.upper(): folder for folder in sorted(data.iterdir()) if has_tables(folder)}
    if not found:
        raise InputError(
            f"{data} holds no character: it needs a folder for each, with its {MOTION_FILE}."
        )
    return found
