"""Archives and checkpoints on disk: versioned JSON that people can read and edit."""

import json
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from sparring.core import InputError, checked_file, replacing
from sparring.core.store import FileFormat

T = TypeVar("T", bound=msgspec.Struct)

MAX_BYTES = 50_000_000


def write_document(path: Path, file_format: FileFormat, content: msgspec.Struct) -> None:
    """Write JSON with a line for each field, and for each item of a list."""
    fields = {"format": file_format.name, "version": file_format.version}
    fields |= msgspec.to_builtins(content)
    lines = (f'  "{name}": {_as_json(value)}' for name, value in fields.items())
    with replacing(path) as draft:
        draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8", newline="\n")


def read_document(path: Path, file_format: FileFormat, schema: type[T]) -> T:
    """Read a file as a Struct. Raises InputError if it is damaged or of another format."""
    kind = file_format.name
    checked_file(path, ".json", MAX_BYTES)
    try:
        fields = json.loads(path.read_bytes())
        if not isinstance(fields, dict) or fields.pop("format", None) != kind:
            raise InputError(f'it lacks "format": "{kind}".')
        fields = file_format.migrate(fields, fields.pop("version", None), "it")
        return msgspec.convert(fields, schema)
    except (InputError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path} cannot be read as an {kind}: {error}") from None


def _as_json(value: Any) -> str:
    if isinstance(value, list | tuple) and value:
        return "[\n" + ",\n".join(f"    {json.dumps(each)}" for each in value) + "\n  ]"
    return json.dumps(value)
