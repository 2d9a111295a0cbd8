"""TOML files that people write or edit. An error names the file, the key and the fix."""

import json
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from sparring.core.errors import InputError, unknown
from sparring.core.files import checked_file, replacing
from sparring.core.files.versions import FileFormat

T = TypeVar("T")
MAX_BYTES = 1_000_000

# For each type that a field may have: what tomllib gives for it, and what people call that.
_TYPES: dict[type[inspect.Type], tuple[type, str]] = {
    inspect.IntType: (int, "a whole number"),
    inspect.FloatType: (float, "a number"),
    inspect.BoolType: (bool, "true or false"),
    inspect.ListType: (list, "a list in [ ]"),
    **dict.fromkeys([inspect.StrType, inspect.CustomType], (str, "text in quotes")),  # or a Path
    **dict.fromkeys([inspect.DictType, inspect.StructType], (dict, "a table")),
}
_NAMES: dict[type | None, str] = dict(_TYPES.values())


def read_toml(path: Path, file_format: FileFormat, schema: type[T]) -> T:
    """Read a file as a msgspec Struct. Its `Path` fields are relative to the file's folder.

    Keys that the Struct lacks are errors. A file without the key `version` has version 1.
    """
    try:
        table = tomllib.loads(
            checked_file(path, ".toml", MAX_BYTES).read_text(encoding="utf-8-sig")
        )
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'{path} is not valid TOML: {error}. Text needs straight quotes, as in "mcts", a path'
            " with \\ needs 'single quotes', and true and false are in lower case."
        ) from None
    if not table:
        raise InputError(f"{path} is empty.")
    table = file_format.migrate(table, table.pop("version", 1), path)
    try:
        _check(table, inspect.type_info(schema), "")
        return msgspec.convert(
            table, schema, dec_hook=lambda _, text: path.parent / Path(text).expanduser()
        )
    except (InputError, msgspec.ValidationError) as error:  # from a Struct's __post_init__ too
        raise InputError(f"{path}: {error}") from None


def write_toml(path: Path, file_format: FileFormat, content: msgspec.Struct) -> None:
    """Write a Struct for `read_toml`. It may hold Structs and lists of them, one level deep."""
    top, tables = {"version": file_format.version}, []
    for key, value in msgspec.to_builtins(content).items():
        if isinstance(value, dict):
            tables.append(f"[{key}]\n{_lines_of(value)}")
        elif isinstance(value, list | tuple) and value and isinstance(value[0], dict):
            tables += [f"[[{key}]]\n{_lines_of(each)}" for each in value]
        else:
            top[key] = value
    with replacing(path) as draft:
        draft.write_text("\n".join([_lines_of(top), *tables]), encoding="utf-8")


def _lines_of(table: dict[str, Any]) -> str:
    """TOML spells numbers, flags, text and lists of them as JSON does."""
    return "".join(f"{key} = {json.dumps(it, ensure_ascii=False)}\n" for key, it in table.items())


def _check(value: Any, wanted: inspect.Type, key: str) -> None:
    """Check a value and all that it holds. msgspec's own errors use neither TOML's terms nor hints.

    Whatever this does not know how to check is left to msgspec.
    """
    options = wanted.types if isinstance(wanted, inspect.UnionType) else [wanted]
    accepted = {_TYPES.get(type(it), [None])[0]: it for it in options if it != inspect.NoneType()}
    found = float if type(value) is int and float in accepted else type(value)
    match accepted.get(found):
        case None if None not in accepted:
            expected = " or ".join(_NAMES[it] for it in accepted)
            raise InputError(f"{key} must be {expected}, not {_NAMES.get(found, 'a date')}.")
        case inspect.IntType(ge=int(least)) if value < least:
            raise InputError(f"{key} must be at least {least:,}, not {value}.")
        case inspect.StrType(min_length=1) | inspect.ListType(min_length=1) if not value:
            raise InputError(f"{key} must not be empty.")
        case inspect.ListType(max_length=int(most)) if len(value) > most:
            raise InputError(f"{key} must have at most {most:,} items, not {len(value):,}.")
        case inspect.ListType(item_type=item_type):
            for index, item in enumerate(value):
                _check(item, item_type, f"{key}[{index}]")
        case inspect.DictType(value_type=item_type):
            for name, item in value.items():
                _check(item, item_type, f"{key}.{name}")
        case inspect.StructType(fields=fields):
            types = {field.encode_name: field.type for field in fields}
            for name, item in value.items():
                if name not in types:
                    raise unknown(f"key in {key}:" if key else "key", name, types)
                _check(item, types[name], f"{key}.{name}".lstrip("."))
            for field in fields:
                if field.required and field.encode_name not in value:
                    raise InputError(f"add the key '{field.encode_name}'{key and ' to '}{key}.")
