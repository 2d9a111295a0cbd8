"""In a bot's process: whatever file the bot opens, it gets the version that the event began with.

Python's ways of opening a file are wrapped, and lead to the pinned copy. A library may read a file
in native code instead. Such a file is found by its name in the bot's options or source, and the
run stops if it changes. An audit hook would see more, but would slow every frame.
"""

import gc
import io
import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

import psutil

from sparring.core.contracts.player import Player
from sparring.core.contracts.result import FileRead
from sparring.core.contracts.schedule import Entrant
from sparring.core.files import absolute, cache_folder, shown
from sparring.core.pool.pins import Pins
from sparring.core.pool.process import serving
from sparring.core.registry.bot_files import (
    LEARNT,
    WRITTEN,
    FileChanged,
    existing,
    home_of,
    is_users,
    recorded_path,
    strings_in,
    version_of,
)

NATIVE_SUFFIXES = (
    *(".safetensors", ".onnx", ".gguf", ".h5", ".hdf5", ".keras", ".tflite", ".pb", ".ubj"),
    *(".cbm", ".parquet", ".so", ".dll", ".dylib"),
)
"""Libraries read these in native code, even if Python has had a look at them."""
_OUTPUT_SUFFIXES = (".py", ".log", ".md", ".png")
_MIN_SAVED_BYTES = 512
log = logging.getLogger(__name__)


@dataclass
class _Files:
    """What this process knows of one bot's files."""

    entrant: Entrant
    home: Path
    reported: dict[Path, str] = field(default_factory=dict)
    read: set[Path] = field(default_factory=set)
    written: set[Path] = field(default_factory=set)
    """The files that the bot has written in this game."""
    opened: set[Path] = field(default_factory=set)
    """The files that the bot has opened for reading in this game."""
    named: set[Path] = field(default_factory=set)
    """The files that the bot may read in native code."""
    given: set[Path] = field(default_factory=set)
    """Those of the `named` files that an option names."""
    stamps: dict[Path, tuple[int, ...] | None] = field(default_factory=dict)
    has_played: bool = False


class FileGuard:
    """Keeps bots on their pinned files. Make one in a process, before any bot is imported."""

    def __init__(self, pins: Pins, running: Callable[[], str | None]) -> None:
        """`running` gives the label of the bot whose code is running, if any bot's is."""
        self._pins, self._running = pins, running
        self._folder = Path.cwd()
        self._ignored = (str(pins.folder.parent), str(absolute(cache_folder() / "numba")))
        self._bots: dict[str, _Files] = {}
        self._news: list[FileRead] = []
        self._failure: FileChanged | None = None
        self._local = threading.local()
        self._bytes_before: int | None = None
        _wrap_file_functions(self)

    def admit(self, entrant: Entrant) -> None:
        """Guard a bot's files from now on."""
        self._bots.setdefault(entrant.label, _Files(entrant, home_of(entrant.bot)))

    def watch_names(self, label: str, player: Player, known: list[Path]) -> None:
        """Note the files that a loaded bot's options and source name."""
        bot = self._bots[label]
        with self._own_work():
            theirs = [file for file in map(absolute, known) if is_users(file)]
            texts = {str(it) for it in player.options.values() if isinstance(it, str | Path)}
            bot.given = set(existing(map(Path, texts)))
            texts.update(*(strings_in(file) for file in theirs if file.suffix == ".py"))
            places = [player.folder] if player.folder else [bot.home, self._folder]
            named = {*theirs, *_files_named(texts, places)}
            named = {it for it in named if not str(it).startswith(self._ignored)}
            bot.named = {it for it in named if it.suffix not in _OUTPUT_SUFFIXES and is_users(it)}
            bot.stamps |= {file: _stamp(file) for file in bot.named - bot.stamps.keys()}

    def begin_game(self) -> None:
        """Start to count what this process writes, if a file that it may write is watched."""
        watching = any(bot.named for bot in self._bots.values())
        self._bytes_before = _bytes_written() if watching else None

    def end_game(self, labels: list[str]) -> tuple[FileRead, ...]:
        """The files first read in this game. Raises FileChanged if the game must not count."""
        for bot in (self._bots[label] for label in labels if label in self._bots):
            if bot.named or bot.opened or bot.written or not bot.has_played:
                with self._own_work():
                    self._look_for_changes(bot)
        if self._failure:  # the bot may have caught it
            raise self._failure
        news, self._news = tuple(self._news), []
        return news

    def path_to_open(self, path: Any, reads: bool, writes: bool) -> Path | None:
        """The pinned copy to open in place of a path, if there is one."""
        label = None if getattr(self._local, "busy", False) else self._running()
        if label is None or not isinstance(path, str | bytes | os.PathLike):
            return None
        with self._own_work():
            file = absolute(Path(os.fsdecode(path)))
            if str(file).startswith(self._ignored) or not is_users(file):
                return None
            before = _bytes_written() if self._bytes_before is None or reads else None
            copy = self._on_read(self._bots[label], file) if reads else None
            if writes:
                self._on_write(self._bots[label], file)
            elif before is not None:  # pinning writes too
                self._bytes_before = (self._bytes_before or before) + _bytes_written() - before
            return None if writes else copy

    def _on_read(self, bot: _Files, file: Path) -> Path | None:
        label = bot.entrant.label
        version = self._pins.version(label, file)
        if file in bot.written or (version is None and not any(existing([file]))):
            return None
        if version is None and self._is_new(bot, file):
            raise self._changed(label, file)
        version = version or self._pins.pin(label, file)
        self._report(bot, file, version)
        bot.read.add(file)
        if version in {WRITTEN, LEARNT}:
            return None
        bot.opened.add(file)
        bot.stamps.setdefault(file, _stamp(file))
        copy = self._pins.copy(label, file)
        if copy is None and version_of(file) != version:
            raise self._changed(label, file)
        return copy

    def _on_write(self, bot: _Files, file: Path) -> None:
        if file not in bot.written:
            bot.written.add(file)
            known = self._pins.version(bot.entrant.label, file)
            version = LEARNT if file in bot.read or known == LEARNT else WRITTEN
            if version != known:
                self._pins.set_version(bot.entrant.label, file, version)
                if known:
                    self._report(bot, file, version)

    def _is_new(self, bot: _Files, file: Path) -> bool:
        """Whether a file has appeared since the bot's first game, as a newer checkpoint does."""
        since = bot.entrant.first_game_ns or self._pins.first_game_ns(bot.entrant.label)
        folders = {self._folder, bot.home, *(each.parent for each in bot.read)}
        folders.update(absolute(bot.home / path).parent for path in bot.entrant.files)
        return 0 < since < file.stat().st_mtime_ns and not folders.isdisjoint(file.parents)

    def _look_for_changes(self, bot: _Files) -> None:
        label = bot.entrant.label
        # A bot that opens one file through Python is taken to open all of that kind that way.
        seen = {file.suffix for file in bot.read} - set(NATIVE_SUFFIXES)
        bot.named -= {it for it in bot.named - (bot.given - bot.read) if it.suffix in seen}
        for file in bot.named | bot.opened:
            stamp = _stamp(file)
            has_changed, bot.stamps[file] = stamp != bot.stamps[file], stamp
            if has_changed and self._was_saved_here(bot, file):
                bot.read.add(file)
                self._on_write(bot, file)
            if has_changed or file not in bot.reported:
                self._compare_with_pin(bot, file, has_changed)
        bot.opened, bot.written = set(), set()
        if not bot.has_played:
            bot.has_played = True
            self._pins.note_game(label)

    def _compare_with_pin(self, bot: _Files, file: Path, has_changed: bool) -> None:
        label = bot.entrant.label
        version = self._pins.version(label, file)
        if version is None and not has_changed:
            version = self._pins.pin(label, file)
        if version not in {WRITTEN, LEARNT} and version_of(file) != version:
            if file in bot.named:
                raise self._changed(label, file)
            log.info(
                "%s has changed. %s goes on with the version it began with.", shown(file), label
            )
        self._report(bot, file, str(version))

    def _was_saved_here(self, bot: _Files, file: Path) -> bool:
        """Whether this process wrote enough to have saved the file natively, as torch.save does."""
        if self._bytes_before is None or file in bot.written:
            return False
        size, *others = (
            sum(it.st_size for it in map(Path.stat, existing([each])))
            for each in (file, *bot.written)
        )
        return _MIN_SAVED_BYTES <= size <= _bytes_written() - self._bytes_before - sum(others)

    def _report(self, bot: _Files, file: Path, version: str) -> None:
        if bot.reported.get(file) != version:
            bot.reported[file] = version
            path = recorded_path(file, bot.home, self._folder)
            if bot.entrant.files.get(path) != version or version == LEARNT:
                self._news.append(FileRead(bot.entrant.label, path, version))

    def _changed(self, label: str, file: Path) -> FileChanged:
        self._failure = FileChanged(label, file)
        return self._failure

    @contextmanager
    def _own_work(self) -> Iterator[None]:
        """Within this block, the files that this thread opens do not count as a bot's."""
        before, self._local.busy = getattr(self._local, "busy", False), True
        try:
            yield
        finally:
            self._local.busy = before


def _files_named(texts: set[str], places: list[Path]) -> Iterator[Path]:
    """The files that strings name, alone, joined as folder and file, or by their suffix."""
    folders = {place / text for place in places for text in texts}
    folders = {*places, *filter(os.path.isdir, folders)}
    for text in texts:
        found = list(existing(folder / text for folder in folders))
        suffix = os.path.splitext(f"_{text}")[1]  # noqa: PTH122
        if not found and suffix in NATIVE_SUFFIXES:
            found = list(existing(file for it in folders for file in it.glob(f"*{suffix}")))
        yield from found
    for folder in folders - set(places):  # such as a model of Hugging Face's
        yield from existing(file for it in NATIVE_SUFFIXES for file in folder.glob(f"*{it}"))


def _stamp(file: Path) -> tuple[int, ...] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _bytes_written() -> int:
    """The bytes that this process has written, without prints and messages. It is 0 on macOS."""
    if not hasattr(psutil.Process, "io_counters"):
        return 0
    counters = psutil.Process().io_counters()
    return (
        int(getattr(counters, "write_chars", counters.write_bytes)) - serving.server.bytes_written
    )


def _wrap_file_functions(guard: FileGuard) -> None:
    plain_open, plain_os_open, plain_get_code = io.open, os.open, SourceFileLoader.get_code

    def guarded_open(file: Any, mode: str = "r", *arguments: Any, **keywords: Any) -> Any:
        reads = "r" in mode or {"a", "+"} <= set(mode)
        if copy := guard.path_to_open(file, reads, not set(mode).isdisjoint("wxa+")):
            keywords["opener"] = lambda _, flags: plain_os_open(copy, flags)  # it keeps its name
        return plain_open(file, mode, *arguments, **keywords)

    def guarded_os_open(path: Any, flags: int, *arguments: Any, **keywords: Any) -> int:
        reads, writes = not flags & (os.O_WRONLY | os.O_TRUNC), flags & (os.O_WRONLY | os.O_RDWR)
        copy = guard.path_to_open(path, reads, bool(writes)) if "dir_fd" not in keywords else None
        return plain_os_open(copy or path, flags, *arguments, **keywords)

    def guarded_move(move: Callable[..., None], src: Any, dst: Any, **keywords: Any) -> None:
        guard.path_to_open(dst, reads=False, writes=True)
        move(src, dst, **keywords)

    def guarded_get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        if copy := guard.path_to_open(loader.path, reads=True, writes=False):
            return loader.source_to_code(copy.read_bytes(), loader.path)
        return plain_get_code(loader, fullname)

    # Like a built-in function, a static one does not become a method when a class holds it.
    wrapper = staticmethod(guarded_open)
    # Modules and libraries keep references of their own to `open`, as numpy's `loadtxt` does.
    gc.unfreeze()
    for holder in gc.get_referrers(plain_open):
        if type(holder) is dict and holder is not vars(sys.modules["_io"]):
            holder.update({name: wrapper for name, it in holder.items() if it is plain_open})
    gc.freeze()
    os.open = staticmethod(guarded_os_open)
    os.rename = staticmethod(partial(guarded_move, os.rename))
    os.replace = staticmethod(partial(guarded_move, os.replace))
    SourceFileLoader.get_code = guarded_get_code  # type: ignore[method-assign, assignment]
