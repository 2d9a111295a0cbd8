"""Reads TOML files that people write. An error names the file, the key and the fix."""

import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from sparring.core.errors import InputError, unknown

T = TypeVar("T")
MAX_BYTES = 1_000_000

_TYPE_WORDS = {
    "int": "a whole number",
    "float": "a number",
    "str": "text in quotes",
    "bool": "true or false",
    "array": "a list in [ ]",
    "object": "a table",
}


def read_toml(path: Path, kind: type[T], *, version: int = 1, max_bytes: int = MAX_BYTES) -> T:
    """A file as a msgspec Struct, whose `Path` fields are taken from the file's folder.

    Keys that the Struct lacks are errors. Any file may give `version`, up to the one passed here.
    """
    table = _parse(path, max_bytes)
    if not table:
        raise InputError(f"{path} is empty.")
    try:
        given = table.pop("version", version)
        if type(given) is not int or given < 1:
            raise InputError(f"version must be a whole number, as in: version = {version}")
        if given > version:
            raise InputError(f"it has format {given}: upgrade sparring to read it.")
        _check_keys(table, inspect.type_info(kind), "")
        return msgspec.convert(table, kind, dec_hook=lambda _, text: _path_from(path.parent, text))
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {_in_plain_words(str(error))}") from None
    except InputError as error:  # from a Struct's __post_init__ too
        raise InputError(f"{path}: {error}") from None


def _parse(path: Path, max_bytes: int) -> dict[str, Any]:
    if not path.is_file():
        raise unknown("file", str(path), map(str, path.parent.glob("*.toml")))
    if path.stat().st_size > max_bytes:
        raise InputError(f"{path} is over the limit of {max_bytes:,} bytes.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.{_syntax_hint(str(error))}") from None


def _syntax_hint(message: str) -> str:
    if "Invalid value" in message:
        return ' Text needs straight quotes, as in "mcts", and true and false are in lower case.'
    if "Unescaped '\\'" in message or "Invalid hex value" in message:
        return " Write a path with / or in 'single quotes'."
    return ""


def _path_from(folder: Path, text: object) -> Path:
    if not isinstance(text, str):
        raise TypeError("Expected `str`, for a path")
    return folder / Path(text).expanduser()


def _check_keys(value: object, wanted: inspect.Type, where: str) -> None:
    """msgspec would name an unknown key, but not the known ones, which the hint needs."""
    for option in _options_of(wanted):
        if isinstance(option, inspect.StructType) and isinstance(value, dict):
            fields = {field.encode_name: field.type for field in option.fields}
            for key, inner in value.items():
                if key not in fields:
                    raise unknown(f"key in {where}:" if where else "key", key, fields)
                _check_keys(inner, fields[key], f"{where}.{key}".lstrip("."))
        elif isinstance(option, inspect.DictType) and isinstance(value, dict):
            for key, inner in value.items():
                _check_keys(inner, option.value_type, f"{where}.{key}")
        elif isinstance(option, inspect.CollectionType) and isinstance(value, list):
            for place, inner in enumerate(value):
                _check_keys(inner, option.item_type, f"{where}[{place}]")


def _options_of(wanted: inspect.Type) -> Iterator[inspect.Type]:
    if isinstance(wanted, inspect.UnionType):
        yield from wanted.types
    else:
        yield wanted


def _in_plain_words(message: str) -> str:
    """msgspec's "Expected `int`, got `str` - at `$.games`" as a TOML file's author would say it."""

    def words(types: re.Match[str]) -> str:
        names = [name for name in types[1].split(" | ") if name != "null"]
        return " or ".join(_TYPE_WORDS.get(name, name) for name in names)

    problem, _, where = message.partition(" - at `$")
    key = where.strip(".`")
    if missing := re.fullmatch("Object missing required field `(.*)`", problem):
        return f"add the key '{missing[1]}'{f' to {key}' if key else ''}."
    if problem.startswith("Expected "):
        expected = re.sub("`(.*?)`", words, problem.removeprefix("Expected "))
        return f"{key} must be {expected.replace(', got ', ', not ')}."
    return f"{key}: {problem}." if key else f"{problem}."
