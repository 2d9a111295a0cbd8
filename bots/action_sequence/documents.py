"""Archives and checkpoints on disk: versioned JSON that people can read and edit."""

import json
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from sparring.core.errors import InputError, unknown
from sparring.core.files import replacing

T = TypeVar("T", bound=msgspec.Struct)

VERSION = 1
MAX_BYTES = 50_000_000


def write_document(path: Path, kind: str, content: msgspec.Struct) -> None:
    """A line for each field, and for each item of a list."""
    fields = {"format": kind, "version": VERSION, **msgspec.to_builtins(content)}
    lines = (f'  "{name}": {_spelt(value)}' for name, value in fields.items())
    with replacing(path) as draft:
        draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8", newline="\n")


def read_document(path: Path, kind: str, layout: type[T]) -> T:
    """Raises InputError for anything but a sound file of this kind."""
    if not path.is_file():
        raise unknown("file", str(path), map(str, path.parent.glob("*.json")))
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes, too large for an {kind}.")
    try:
        fields = json.loads(path.read_bytes())
        if not isinstance(fields, dict) or fields.pop("format", None) != kind:
            raise InputError(f'it lacks "format": "{kind}".')
        version = fields.pop("version", None)
        if version != VERSION:
            newer = isinstance(version, int) and version > VERSION
            advice = "upgrade sparring to read it" if newer else f"it should be {VERSION}"
            raise InputError(f"its version is {version!r}: {advice}.")
        return msgspec.convert(fields, layout)
    except (InputError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path} cannot be read as an {kind}: {error}") from None


def _spelt(value: Any) -> str:
    if isinstance(value, list | tuple) and value:
        return "[\n" + ",\n".join(f"    {json.dumps(each)}" for each in value) + "\n  ]"
    return json.dumps(value)
