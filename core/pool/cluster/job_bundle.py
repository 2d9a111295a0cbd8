"""An event with the users' files that it needs, for a machine that has none of them."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sparring.core.contracts.player import Player
from sparring.core.contracts.schedule import Entrant, Event
from sparring.core.errors import InputError
from sparring.core.files import absolute, is_hidden, is_named, shown
from sparring.core.files.credentials import refuse_credentials, refuse_credentials_in
from sparring.core.pool.cluster.fingerprint import (
    fingerprints,
    installed_files,
    own_packages,
    packages_of,
)
from sparring.core.pool.inspection import with_player
from sparring.core.pool.pins import Pins
from sparring.core.registry import installed
from sparring.core.registry.bot_files import LEARNT, WRITTEN, files_of, home_of, strings_in
from sparring.core.registry.names import split_file, split_options

MAX_BYTES = 256 << 20
MAX_FILES_IN_FOLDER = 10_000
log = logging.getLogger(__name__)


class PathInText(NamedTuple):
    """Text with a path in it, such as `scheme:file.py:Class`."""

    path: str
    before: str = ""
    after: str = ""

    def under(self, root: Path) -> str:
        """The text with its path leading to the copy under `root`."""
        return f"{self.before}{root / self.path}{self.after}"


@dataclass(frozen=True)
class JobBundle:
    """Its paths are the runner's absolute ones made relative, so files keep their places."""

    event: Event
    files: dict[str, bytes]
    working_folder: str
    file_bots: dict[str, PathInText]
    """The source file in each bot's name, by the bot's label."""
    path_options: dict[str, dict[str, PathInText]]
    """The options that hold paths, by the bot's label and then the option's name."""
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
        # The runner compares the versions that are read here with those that it knows.
        own = {path: it for path, it in entrant.files.items() if it in {WRITTEN, LEARNT}}
        options = {**options, **entrant.options, **paths}
        return replace(entrant, bot=base, options=options, files=own, first_game_ns=0)


class _BotNeeds(NamedTuple):
    """What one bot needs on a worker."""

    module: str | None
    """The module of the bot's class, if that class is installed rather than sent."""
    path_options: dict[str, PathInText]
    files: set[Path]
    folders: list[Path]


def pack(event: Event, pins: Pins | None = None, allowed: Collection[str] = ()) -> JobBundle:
    """Gather what an event needs, and list it. The game's own data is in its settings already."""
    needs = {it.label: with_player(it, event.game, _needs_of, it.bot) for it in event.entrants}
    modules = {installed().game_class(event.game).__module__, *(it.module for it in needs.values())}
    packages = own_packages() | packages_of(filter(None, modules))
    there = {file for package in packages for file in installed_files(package)}
    needed, named, copies = set[Path](), set[Path](), dict[Path, Path]()
    for entrant in event.entrants:
        refuse_credentials_in({**split_options(entrant.bot)[1], **entrant.options}, allowed)
        its, others = _files_to_send(entrant, needs[entrant.label], there, allowed)
        needed, named = needed | its, named | others
        copies |= {
            it: copy for it in its | others if pins and (copy := pins.copy(entrant.label, it))
        }
    chosen = sorted(_fitting(needed, named))
    refuse_credentials(chosen, allowed)
    if chosen:
        log.info("Sending to the cluster:%s", "".join(f"\n  {shown(file)}" for file in chosen))
    files = {_portable(file): copies.get(file, file).read_bytes() for file in chosen}
    file_bots = {
        it.label: at for it in event.entrants if (at := _source_in(split_options(it.bot)[0]))
    }
    path_options = {label: it.path_options for label, it in needs.items()}
    folder = _portable(Path.cwd())
    return JobBundle(event, files, folder, file_bots, path_options, fingerprints(packages))


def _needs_of(player: Player, name: str) -> _BotNeeds:
    if player.folder:
        raise InputError(f"{name} runs from its own folder, so it cannot play on a cluster.")
    source, paths = _source_in(split_options(name)[0]), _path_options(player)
    is_installed = player.bot and (source is None or source.before)  # as a scheme's class is
    options = {
        **{name: PathInText(_portable(path)) for name, path in paths.items()},
        **{name: it for name, value in player.options.items() if (it := _source_in(value))},
    }
    files = {*map(absolute, [*files_of(player), *filter(Path.is_file, paths.values())])}
    module = player.bot.__module__ if is_installed else None
    return _BotNeeds(module, options, files, [*filter(Path.is_dir, paths.values())])


def _files_to_send(
    entrant: Entrant, needs: _BotNeeds, installed_there: set[Path], allowed: Collection[str]
) -> tuple[set[Path], set[Path]]:
    """The files that a bot needs, and those that its source only names."""

    def may_go(file: Path) -> bool:
        places = Path.cwd(), home_of(entrant.bot)
        return is_named(file, allowed) or not all(is_hidden(file, place) for place in places)

    needed = needs.files - installed_there
    for file in sorted(needed):
        if not may_go(file):
            raise InputError(
                f"{entrant.label} needs the hidden file {shown(file)}. To send it to the cluster,"
                f" add --allow {shown(file)}"
            )
    inside = {file for folder in needs.folders for file in _files_at(folder)}
    named = {file for source in needed if source.suffix == ".py" for file in _named_in(source)}
    if hidden := sorted(shown(file) for file in inside | named if not may_go(file)):
        log.info("Hidden files stay here unless --allow names them: %s", ", ".join(hidden[:10]))
    return needed | set(filter(may_go, inside)), set(filter(may_go, named))


def _source_in(text: object) -> PathInText | None:
    """The Python file in `file.py:name` or `scheme:file.py:name`, if there is such a file."""
    if not isinstance(text, str):
        return None
    for before in "", text[: text.find(":") + 1]:
        file = split_file(text.removeprefix(before))
        if file and file[1] and os.path.isfile(file[0]):  # noqa: PTH113
            return PathInText(_portable(file[0].resolve()), before, f":{file[1]}")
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
    for name in strings_in(source):
        if not Path(name).anchor:
            yield from _files_at(source.parent / name)
            yield from _files_at(Path(name))


def _files_at(path: Path) -> Iterator[Path]:
    if os.path.isfile(path):  # noqa: PTH113
        yield absolute(path)
    elif os.path.isdir(path):  # noqa: PTH112
        inside = islice(absolute(path).rglob("*"), MAX_FILES_IN_FOLDER)
        yield from (file for file in inside if file.is_file() and file.suffix != ".pyc")


def _fitting(needed: set[Path], named: Iterable[Path]) -> set[Path]:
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
    return chosen


def _portable(path: Path) -> str:
    anchor, *parts = absolute(path).parts
    return "/".join([*filter(str.isalnum, anchor), *parts])  # a drive's letter becomes a folder
