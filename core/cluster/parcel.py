"""An event with the users' files that it needs, for a machine that has none of them."""

import ast
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sparring.core.cluster.fingerprint import (
    fingerprints,
    installed_files,
    own_packages,
    packages_of,
)
from sparring.core.errors import InputError
from sparring.core.event import Entrant, Event, files_of
from sparring.core.names import split_file, split_options
from sparring.core.player import Player
from sparring.core.registry import installed

MAX_BYTES = 256 << 20
MAX_FILES_IN_FOLDER = 10_000


class Mention(NamedTuple):
    """Text with a path in it, such as `scheme:file.py:Class`."""

    path: str
    before: str = ""
    after: str = ""

    def under(self, root: Path) -> str:
        """The text, leading to the copy."""
        return f"{self.before}{root / self.path}{self.after}"


@dataclass(frozen=True)
class Parcel:
    """Its paths are the runner's absolute ones made relative, so files keep their places."""

    event: Event
    files: dict[str, bytes]
    working_folder: str
    file_bots: dict[str, Mention]
    """By label."""
    path_options: dict[str, dict[str, Mention]]
    """By label, then by option."""
    packages: dict[str, str]
    """The fingerprints of what is not sent, and must be installed."""

    def unpack(self, root: Path) -> Event:
        """Write the files under `root`, and give the event with its bots' names leading there."""
        (root / self.working_folder).mkdir(parents=True, exist_ok=True)
        for name, content in self.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
        entrants = tuple(self._moved(entrant, root) for entrant in self.event.entrants)
        return replace(self.event, entrants=entrants)

    def _moved(self, entrant: Entrant, root: Path) -> Entrant:
        base, options = split_options(entrant.bot)
        if entrant.label in self.file_bots:
            base = self.file_bots[entrant.label].under(root)
        paths = {name: it.under(root) for name, it in self.path_options[entrant.label].items()}
        return replace(entrant, bot=base, options={**options, **entrant.options, **paths})


def pack(event: Event) -> Parcel:
    """Gather what an event needs. The game's own data is in its settings already."""
    registry = installed()
    modules = {registry.game_class(event.game).__module__}
    file_bots, path_options = {}, {}
    needed: set[Path] = set()
    for entrant in event.entrants:
        player = registry.player(entrant.bot, event.game, entrant.options)
        source = _source_in(split_options(entrant.bot)[0])
        if source:
            file_bots[entrant.label] = source
        if player.bot and (source is None or source.before):  # a scheme's class is installed
            modules.add(player.bot.__module__)
        paths = _path_options(player)
        path_options[entrant.label] = {
            **{name: Mention(_portable(path)) for name, path in paths.items()},
            **{name: it for name, value in player.options.items() if (it := _source_in(value))},
        }
        needed.update(files_of(player), *map(_files_at, paths.values()))
    packages = own_packages() | packages_of(modules)
    needed.difference_update(*map(installed_files, packages))
    named = (file for source in needed if source.suffix == ".py" for file in _named_in(source))
    files = _read(needed, named)
    working_folder = _portable(Path.cwd())
    return Parcel(event, files, working_folder, file_bots, path_options, fingerprints(packages))


def _source_in(text: object) -> Mention | None:
    """The Python file in `file.py:name` or `scheme:file.py:name`, if there is such a file."""
    if not isinstance(text, str):
        return None
    for before in "", text[: text.find(":") + 1]:
        file = split_file(text.removeprefix(before))
        if file and file[1] and os.path.isfile(file[0]):  # noqa: PTH113
            return Mention(_portable(file[0].resolve()), before, f":{file[1]}")
    return None


def _path_options(player: Player) -> dict[str, Path]:
    """Options that are paths to something, or text that names a file."""
    return {
        name: Path(value)
        for name, value in player.options.items()
        # `os.path`, since Path's methods raise for text that cannot be a path.
        if (isinstance(value, Path) and value.exists())
        or (isinstance(value, str) and os.path.isfile(value))  # noqa: PTH113
    }


def _named_in(source: Path) -> Iterator[Path]:
    """Files that a module may open: those that its strings name, beside it or where we work."""
    try:
        nodes = ast.walk(ast.parse(source.read_bytes()))
    except SyntaxError:  # a neighbour that is never really imported
        return
    values = {node.value for node in nodes if isinstance(node, ast.Constant)}
    for name in values:
        if isinstance(name, str) and name.strip("./\\") and not Path(name).anchor:
            yield from _files_at(source.parent / name)
            yield from _files_at(Path(name))


def _files_at(path: Path) -> Iterator[Path]:
    if os.path.isfile(path):  # noqa: PTH113
        yield _absolute(path)
    elif os.path.isdir(path):  # noqa: PTH112
        inside = islice(_absolute(path).rglob("*"), MAX_FILES_IN_FOLDER)
        yield from (file for file in inside if file.is_file() and file.suffix != ".pyc")


def _read(needed: set[Path], named: Iterable[Path]) -> dict[str, bytes]:
    """All that is needed, and as much of what is only named as there is room for."""
    room = MAX_BYTES - sum(file.stat().st_size for file in needed)
    if room < 0:
        largest = max(needed, key=lambda file: file.stat().st_size)
        raise InputError(
            f"The bots' files come to more than the {MAX_BYTES >> 20} MB that can be sent to a"
            f" cluster. The largest is {largest}."
        )
    chosen = set(needed)
    for size, file in sorted((file.stat().st_size, file) for file in set(named) - needed):
        room -= size
        if room >= 0:
            chosen.add(file)
    return {_portable(file): file.read_bytes() for file in chosen}


def _absolute(path: Path) -> Path:
    """Without `..`, but with its links, since a bot will ask for it by that name."""
    return Path(os.path.normpath(path.absolute()))


def _portable(path: Path) -> str:
    anchor, *parts = _absolute(path).parts
    return "/".join([*filter(str.isalnum, anchor), *parts])  # a drive's letter becomes a folder
