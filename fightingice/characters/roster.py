"""Finds characters by name."""

from pathlib import Path

from sparring.core.errors import InputError, unknown
from sparring.fightingice.characters.table_files import MOTION_FILE, Tables, has_tables, read_tables
from sparring.fightingice.versions import CHARACTERS, OFFICIAL_TABLES, VERSIONS, folder_for

OWN_CHARACTERS = Path(__file__).parent
DEFAULT_CHARACTER = "KESTREL"
_OFFICIAL_NAMES = {name for names in OFFICIAL_TABLES.values() for name in names}


def character_folders(data: Path | None = None, version: str = "4.5") -> dict[str, Path]:
    """Each character's folder, by name in capitals.

    Those in `data` shadow ours, then come engine `version`'s, then the other installed engines'.
    An engine with other rules supplies only the characters that the user has added to it.
    """
    if version not in VERSIONS:
        raise unknown("engine version", version, VERSIONS)
    folders = {}
    for each in *reversed(VERSIONS), version:
        same_rules = VERSIONS[each].rule_set == VERSIONS[version].rule_set
        for name, folder in _characters_in(folder_for(each) / CHARACTERS).items():
            if same_rules or name not in _OFFICIAL_NAMES:
                folders[name] = folder
    return folders | folders_in(OWN_CHARACTERS) | (folders_in(data) if data else {})


def find_tables(name: str | None = None, data: Path | None = None, version: str = "4.5") -> Tables:
    """A character's tables. Without a name: ZEN or the first in `data`, or else our default.

    An official character that is not in `data` comes from an engine with the rules of `version`.
    """
    if name is None:
        names = list(folders_in(data)) if data else [DEFAULT_CHARACTER]
        name = "ZEN" if "ZEN" in names else names[0]
    folders = character_folders(data, version)
    if name.upper() in folders:
        return read_tables(folders[name.upper()])
    if name.upper() in _OFFICIAL_NAMES:
        raise InputError(_how_to_get(name.upper(), data, version))
    error = unknown("character", name, folders)
    hint = f"Others need --data DIR, or the official ones: sparring engine install {version}"
    raise error if data else InputError(f"{error} {hint}")


def folders_in(data: Path) -> dict[str, Path]:
    """The characters in one folder, by name in capitals."""
    if not data.is_dir():
        raise InputError(f"There is no folder {data}.")
    found = _characters_in(data)
    if not found:
        raise InputError(
            f"{data} holds no character: it needs a folder for each, with its {MOTION_FILE}."
        )
    return found


def _characters_in(place: Path) -> dict[str, Path]:
    return {it.name.upper(): it for it in sorted(place.glob("*")) if has_tables(it)}


def _how_to_get(name: str, data: Path | None, version: str) -> str:
    """Why an official character is not there, and what mends that."""
    rule_sets = [rule_set for rule_set, names in OFFICIAL_TABLES.items() if name in names]
    if VERSIONS[version].rule_set not in rule_sets:
        return f"Engine {version} has no {name}: play it with --rules {rule_sets[0]}."
    again = " --again" if folder_for(version).exists() else ""
    absent = f"not in {data}, and not installed" if data else "not installed"
    others = [it for it in rule_sets if name in character_folders(version=it)]
    return (
        f"The tables of {name} for engine {version} are {absent}."
        f" Run sparring engine install {version}{again}, or give that engine's"
        f" {CHARACTERS.as_posix()} folder as --data."
    ) + "".join(f" The installed {name} is for --rules {it}." for it in others)
