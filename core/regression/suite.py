"""The suite file: a list of matches with their expectations."""

import hashlib
import re
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec

from sparring.core.errors import InputError
from sparring.core.event import Limits
from sparring.core.files.toml_files import read_toml
from sparring.core.files.versions import FileFormat

FORMAT = FileFormat("regression suite")
MAX_RECORDED_GAMES = 200
MAX_STEM = 60
_DEFAULT_LIMITS = Limits()


class Match(msgspec.Struct, frozen=True, kw_only=True):
    """Games between two bots. The win rate and frame times expected are the first bot's."""

    name: str
    game: str
    bots: list[str]
    games: int = 2
    seed: int = 0
    options: dict[str, Any] = {}
    """The game's options."""
    call_seconds: float = _DEFAULT_LIMITS.call_seconds
    memory_mb: int = _DEFAULT_LIMITS.memory_mb
    playthrough: bool | None = None
    """Whether the games must go as recorded. By default they must if nothing else is expected."""
    min_win_rate: float | None = None
    max_frame_ms: float | None = None
    max_p99_frame_ms: float | None = None

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise InputError(f"Match '{self.name}': {problem}.")

    @property
    def recorded(self) -> bool:
        """Whether its games are compared with a recording."""
        others = self.min_win_rate, self.max_frame_ms, self.max_p99_frame_ms
        return others == (None, None, None) if self.playthrough is None else self.playthrough

    def _problem(self) -> str | None:
        if len(self.bots) != 2:
            return 'bots must name two, as in ["my_bot.py:MyBot", "random"]'
        if self.min_win_rate is not None and not 0 <= self.min_win_rate <= 1:
            return "min_win_rate must be from 0 to 1, such as 0.6 for 60%"
        if not all(ms is None or ms > 0 for ms in (self.max_frame_ms, self.max_p99_frame_ms)):
            return "a frame-time limit must be above 0"
        if self.recorded and self.games > MAX_RECORDED_GAMES:
            return f"a playthrough holds at most {MAX_RECORDED_GAMES} games"
        return None


class Suite(msgspec.Struct, frozen=True):
    """A suite file."""

    match: list[Match]

    def __post_init__(self) -> None:
        if not self.match:
            raise InputError("it has no matches: add a [[match]] table.")
        for name, count in Counter(match.name for match in self.match).items():
            if count > 1:
                raise InputError(f"{count} matches have the name '{name}': give each its own.")


def read_suite(path: Path) -> list[Match]:
    """The matches of a suite file."""
    return read_toml(path, FORMAT, Suite).match


def recording_path(owner: Path, name: str) -> Path:
    """Where a match of a suite file, or of a test module, keeps its playthrough."""
    return owner.absolute().parent / "recordings" / owner.stem / f"{_file_stem(name)}.txt.xz"


def _file_stem(name: str) -> str:
    """A name that every file system allows. A hash separates names that would become equal."""
    plain = re.sub(r"[^a-z0-9_]+", "-", name.lower())[:MAX_STEM].strip("-") or "match"
    return plain if plain == name else f"{plain}.{hashlib.sha256(name.encode()).hexdigest()[:6]}"
