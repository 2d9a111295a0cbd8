"""Groups forfeited games by kind, so that each of a bot's faults is reported once."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import lru_cache

from sparring.core.store import Store

# A game stores its traceback as text, so these read the standard layouts of Python and Java.
_PYTHON_EXCEPTION = re.compile(r'(?P<stack>  File ".*\n(?:  .*\n)*+)(?P<type>[\w.<>]*)')
_PYTHON_FRAME = re.compile(r'^  File "(?P<folder>.*[/\\])?(?P<place>.*", line .*)', re.MULTILINE)
_LIBRARY_FOLDER = re.compile(r"(site|dist)-packages|lib(64)?/python3|\\Lib\\")
_EXCEPTION_GROUP_MARGIN = re.compile(r"^ +\| ", re.MULTILINE)
_JAVA_TYPE = re.compile(r'(?:Exception in thread ".*?" )?([\w.$]*)')
_JAVA_FRAME = re.compile(r"\tat (?!java\.|jdk\.|sun\.)(.*)")


@dataclass(frozen=True)
class Forfeits:
    """The games that one bot lost in one way."""

    label: str
    ending: str
    games: int
    first_game: int
    detail: str
    """The traceback or reason of the first such game."""

    def __str__(self) -> str:
        return (
            f"{self.label} forfeited {self.games:,} ({self.ending})."
            f" In game {self.first_game}:\n{self.detail.rstrip()}"
        )


def group_forfeits(forfeits: Iterable[Forfeits]) -> list[Forfeits]:
    """Merge those with the same bot, ending, exception type and place. The commonest is first."""
    games: Counter[Hashable] = Counter()
    firsts: dict[Hashable, Forfeits] = {}
    for each in forfeits:
        kind = each.label, each.ending, _exceptions_in(each.detail)
        games[kind] += each.games
        if kind not in firsts or each.first_game < firsts[kind].first_game:
            firsts[kind] = each
    groups = (replace(first, games=games[kind]) for kind, first in firsts.items())
    return sorted(groups, key=lambda group: (-group.games, group.first_game))


def stored_forfeits(store: Store) -> list[Forfeits]:
    """All the forfeits of an event, grouped."""
    rows = store.query("SELECT culprit, ending, 1, number, detail FROM games WHERE culprit != ''")
    return group_forfeits(Forfeits(*row) for row in rows)


def _exceptions_in(detail: str) -> Hashable:
    """The type and place of an exception and of its causes. Messages vary, so they are left out."""
    if "Exception Group Traceback" in detail:
        detail = _EXCEPTION_GROUP_MARGIN.sub("", detail)
    if chain := _PYTHON_EXCEPTION.findall(detail):
        return frozenset((name, _raised_at(stack)) for stack, name in chain)
    if (frame := _JAVA_FRAME.search(detail)) and (name := _JAVA_TYPE.match(detail)):
        return name[1], frame[1]
    return None


@lru_cache(maxsize=1024)
def _raised_at(stack: str) -> tuple[str, ...]:
    """The line that raised and, if that is in a library, the bot's line that called the library.

    Folders are left out, because they differ between machines and after a project is moved.
    """
    frames = _PYTHON_FRAME.findall(stack)
    own = [place for folder, place in frames if not _LIBRARY_FOLDER.search(folder)]
    return *own[-1:], *(place for _, place in frames[-1:])
