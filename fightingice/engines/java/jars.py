"""Java entries: `java:MctsAi`, or `java:path/to/Entry.jar`."""

import zipfile
import zlib
from pathlib import Path

from sparring.core.errors import InputError, unknown
from sparring.fightingice.versions import ENTRIES, engine_folder

ENTRY_DATA = Path("data", "aiData")
_CLASS_FILE_BASE = 44
"""A class file states its Java version plus this."""


def find_jar(name: str, version: str) -> Path:
    """An entry's jar. The engines load the class that is named as the file is."""
    given = Path(name).expanduser()
    if given.suffix.lower() == ".jar" or len(given.parts) > 1:
        folder, choices = given.parent, {str(jar): jar for jar in given.parent.glob("*.jar")}
        name = str(given)
    else:
        folder = engine_folder(version) / ENTRIES
        choices = {jar.stem: jar for jar in folder.glob("*.jar")}
    if name not in choices:  # by spelling, since some file systems ignore case and Java does not
        raise unknown(f"Java entry in {folder}", name, choices)
    jar = choices[name].absolute()
    check_jar(jar, str(jar))
    return jar


def check_jar(jar: Path, shown_as: str) -> None:
    """Raise an InputError unless a jar holds the class that the engines would load."""
    if _class_file(jar.stem) not in files_in_jar(jar, shown_as):
        raise InputError(f"{shown_as} has no class {jar.stem}: name the file after its AI's class.")


def data_folders(jar: Path) -> list[tuple[Path, Path]]:
    """Where an entry's data may lie, each with its place in the engine's folder."""
    shared = (jar.parent.parent / ENTRY_DATA.name, jar.with_name(ENTRY_DATA.name))
    # Submissions often hold only the entry's own part of that folder, which has the entry's name.
    own = jar.with_suffix(""), ENTRY_DATA / jar.stem
    return [own, *((it, ENTRY_DATA) for it in (*shared, jar.parent / ENTRY_DATA))]


def files_in_jar(jar: Path, shown_as: str) -> list[str]:
    """The names of the files in a jar. A damaged jar raises an InputError."""
    if not zipfile.is_zipfile(jar):
        raise InputError(f"{shown_as} is damaged: it is no jar.")
    with zipfile.ZipFile(jar) as archive:
        return archive.namelist()


def java_needed_by(jar: Path, name: str) -> int:
    """The Java version that a class in a jar was built for."""
    try:
        with zipfile.ZipFile(jar) as archive:
            return int.from_bytes(archive.read(_class_file(name))[6:8]) - _CLASS_FILE_BASE
    except (zipfile.BadZipFile, zlib.error, KeyError):
        raise InputError(f"{jar} is damaged: its class {name} cannot be read.") from None


def _class_file(name: str) -> str:
    return f"{name.replace('.', '/')}.class"
