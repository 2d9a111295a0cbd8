"""The file in which an entry says what it is."""

from pathlib import Path

import msgspec

from sparring.core import InputError
from sparring.core.files import checked_file
from sparring.core.files.versions import FileFormat

LAUNCHER = "Main.py"
REQUIREMENTS = "requirements.txt"
MANIFEST = "entry.json"
FORMAT = FileFormat("entry manifest")
_MAX_BYTES = 100_000


class Manifest(msgspec.Struct, frozen=True):
    """What `export` knew of an entry."""

    engine: str
    character: str
    """The character that it plays unless it is given another."""
    eligibility: str
    version: int = FORMAT.version
    plays_by: str = "frames"
    """Its bot's senses: "frames", "sound" or "sound and frames"."""

    def write(self, folder: Path) -> None:
        """Store it in an entry's folder."""
        (folder / MANIFEST).write_bytes(msgspec.json.format(msgspec.json.encode(self)))


def read_manifest(folder: Path) -> Manifest | None:
    """An entry's manifest. One that was written by hand or by sparring 0.1.0 has none."""
    if not (folder / MANIFEST).exists():
        return None
    text, source = checked_file(folder / MANIFEST, ".json", _MAX_BYTES).read_bytes(), MANIFEST
    try:
        content = msgspec.json.decode(text, type=dict)
        return msgspec.convert(FORMAT.migrate(content, content.get("version"), source), Manifest)
    except msgspec.DecodeError as error:
        raise InputError(f"The entry's {source} is damaged: {error}.") from None
