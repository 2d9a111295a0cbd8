"""Event files: a tournament in TOML. Its keys are the flags of `sparring tournament`."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, get_args

import msgspec
from msgspec.structs import asdict, fields

from sparring.core.contracts.player import Player
from sparring.core.errors import InputError
from sparring.core.event import MAX_ENTRANTS, Entrant, Limits, label_bots
from sparring.core.files.toml_files import read_toml
from sparring.core.files.versions import FileFormat
from sparring.core.pool.inspection import with_player
from sparring.core.registry import Registry, installed
from sparring.core.registry.names import split_file, split_options
from sparring.core.registry.options import parameters_of
from sparring.core.tournaments import DEFAULT_FORMAT, Tournament

FORMAT = FileFormat("event file")

_Count = Annotated[int, msgspec.Meta(ge=1)]
_Name = Annotated[str, msgspec.Meta(min_length=1)]
_Value = str | int | float | bool


class _BotTable(msgspec.Struct):
    bot: _Name
    label: _Name | None = None
    options: dict[str, Any] = {}


class _File(msgspec.Struct):
    game: _Name | None = None
    format: str | list[str] = DEFAULT_FORMAT
    games: _Count | None = None
    seed: int = 0
    workers: _Count | None = None
    out: Path | None = None
    entries: Path | None = None


class EventFile:
    """An event file whose keys and types have been checked. Paths are relative to its folder."""

    def __init__(self, path: Path, registry: Registry | None = None) -> None:
        self._path, self._registry = path, registry or installed()
        self._keys = asdict(read_toml(path, FORMAT, _schema(self._registry)))
        self.game: str | None = self._keys["game"]
        self.workers: int | None = self._keys["workers"]
        self.out: Path | None = self._keys["out"]
        self.entries: Path | None = self._keys["entries"]

    def tournament(self, game: str) -> Tournament:
        """The tournament that the file describes. The game tells which options are paths."""
        try:
            return self._tournament(game)
        except InputError as error:
            raise InputError(f"{self._path}: {error}") from None

    def _tournament(self, game: str) -> Tournament:
        keys, declared = self._keys, self._registry.game_options
        tables = [
            _BotTable(it) if isinstance(it, str) else it for it in keys["bots"] + keys["opponents"]
        ]
        entrants = [self._resolve_entrant(entrant, game) for entrant in _labelled(tables)]
        own: dict[str, dict[str, Any]] = {}
        for entrant, table in zip(entrants, tables, strict=True):
            for option in declared:
                if option.per_bot and (value := getattr(table, option.name, None)) is not None:
                    value = self._game_option(game, option.name, value)
                    own.setdefault(option.name, {})[entrant.label] = value
        options = _given({option.name: keys[option.name] for option in declared})
        each = _given(asdict(keys["each"])) if keys["each"] else {}
        return Tournament(
            game,
            bots=entrants[: len(keys["bots"])],
            opponents=entrants[len(keys["bots"]) :],
            formats=[keys["format"]] if isinstance(keys["format"], str) else keys["format"],
            each={name: self._game_option(game, name, values) for name, values in each.items()},
            options={name: self._game_option(game, name, it) for name, it in options.items()},
            own_options=own,
            games=keys["games"],
            seed=keys["seed"],
            limits=Limits(**{name: keys[name] for name in Limits.__struct_fields__}),
        )

    def _game_option(self, game: str, name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._game_option(game, name, each) for each in value]
        parameter = parameters_of(self._registry.game_class(game)).get(name)
        kinds = (parameter.annotation, *get_args(parameter.annotation)) if parameter else ()
        if Path in kinds and isinstance(value, str):
            return str(self._resolve(value))
        # People write engine = 4.5 for "4.5".
        return str(value) if str in kinds and isinstance(value, float) else value

    def _resolve_entrant(self, entrant: Entrant, game: str) -> Entrant:
        """The same entrant, with paths in its name and options resolved from the file's folder."""
        base, _ = split_options(entrant.bot)
        name = self._resolve_name(base) + entrant.bot.removeprefix(base)
        given = {*entrant.options, *split_options(name)[1]}
        moved = Entrant(entrant.label, name, entrant.options)
        paths = with_player(moved, game, _path_options, given) if given else {}
        options = dict(entrant.options)
        for key, it in sorted(paths.items()):
            options[key] = self._resolve(it) if isinstance(it, Path) else self._resolve_name(it)
        return Entrant(entrant.label, name, options)

    def _resolve_name(self, name: str) -> str:
        """Resolve the path in `file.py:Class`, `scheme:path` or `scheme:path:anything`."""
        scheme = re.fullmatch(r"(\w\w+:)(.+)", name)
        before, rest = scheme.groups() if scheme else ("", name)
        ends = [len(rest), *(it.start() for it in re.finditer(":", rest))] if scheme else []
        for end in ends:
            # `os.path`, since Path's methods raise for text that cannot be a path.
            if end and os.path.exists(self._path.parent / os.path.expanduser(rest[:end])):  # noqa: PTH110, PTH111
                return f"{before}{self._resolve(rest[:end])}{rest[end:]}"
        file = split_file(rest)
        return f"{before}{self._resolve(file[0])}:{file[1]}" if file and file[1] else name

    def _resolve(self, path: str | Path) -> Path:
        return (self._path.parent / Path(path).expanduser()).resolve()


def _path_options(player: Player, keys: set[str]) -> dict[str, Path | str]:
    """The options that are paths, or text such as `file.py:function`."""
    values = ((key, player.options[key]) for key in keys)
    return {
        key: it
        for key, it in values
        if isinstance(it, Path) or (isinstance(it, str) and split_file(it))
    }


def _schema(registry: Registry) -> type[msgspec.Struct]:
    """A Struct of an event file's keys, which include the options of the installed games."""
    reserved = {*_File.__struct_fields__, *Limits.__struct_fields__, "bots", "opponents", "each"}
    options = {it.name: it.per_bot for it in registry.game_options if it.name not in reserved}
    own = [(name, _Value | None, None) for name, per_bot in options.items() if per_bot]
    bot = msgspec.defstruct("Bot", own, bases=(_BotTable,))
    each = msgspec.defstruct("Each", [(name, list[_Value] | None, None) for name in options])
    bots: Any = Annotated[list[str | bot], msgspec.Meta(min_length=1, max_length=MAX_ENTRANTS)]  # type: ignore[valid-type]
    keys: list[Any] = [("bots", bots, []), ("opponents", bots, []), ("each", each | None, None)]
    keys += [(limit.name, limit.type, limit.default) for limit in fields(Limits)]
    keys += [
        (name, _Value | list[_Value] | None if per_bot else _Value | None, None)
        for name, per_bot in options.items()
    ]
    return msgspec.defstruct("File", keys, bases=(_File,))


def _labelled(tables: list[_BotTable]) -> list[Entrant]:
    """A bot without a label gets the name that it would have on the command line."""

    def command_line_name(table: _BotTable) -> str:
        options = ",".join(f"{name}={value}" for name, value in table.options.items())
        return f"{table.bot}:{options}" if options else table.bot

    named = [Entrant(it.label, it.bot) if it.label else command_line_name(it) for it in tables]
    return [
        Entrant(entrant.label, table.bot, table.options)
        for entrant, table in zip(label_bots(named), tables, strict=True)
    ]


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
