"""Java entries: `java:MctsAi`, or `java:path/to/Entry.jar`."""

import zipfile
import zlib
from pathlib import Path

from sparring.core.errors import InputError, unknown
from sparring.fightingice.versions import ENTRIES, engine_folder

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
    if _class_file(jar.stem) not in files_in_jar(jar, str(jar)):
        raise InputError(f"{jar} has no class {jar.stem}: name the file after its AI's class.")
    return jar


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
