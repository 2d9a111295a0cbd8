"""Playthroughs: games as text, a line for each step.

A recording holds the text, not the replays: a replay would be simulated under today's rules,
which would hide a change in the rules.
"""

import hashlib
import lzma
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path

from sparring.core.contracts.game import Game
from sparring.core.contracts.result import Result
from sparring.core.errors import InputError
from sparring.core.files import replacing
from sparring.core.files.versions import FileFormat

FORMAT = FileFormat("playthrough")
MAX_BYTES = 500_000_000
CONTEXT_LINES = 2
_HEADER = "sparring playthrough "
_GAME = "== game "


def playthrough_of(game: Game, result: Result) -> Iterator[str]:
    """The playthrough of one game: a heading, a line for each step, and the result."""
    heading = f"{_GAME}{result.number}: {result.p1} against {result.p2}, seed {result.seed}"
    if type(game).playthrough is Game.playthrough:  # it can still be told apart from other games
        steps = iter([f"replay {hashlib.sha256(result.replay).hexdigest()[:16]}"])
    else:
        steps = game.playthrough(result.replay) if result.replay else iter([])
    end = f"{result.ending} end after {result.steps} steps, {result.p1_score}:{result.p2_score}"
    rounds = "".join(f", round {each.points[0]}:{each.points[1]}" for each in result.rounds)
    for text in heading, *steps, end + rounds:
        yield from text.splitlines()  # a plugin may draw a whole board for a step


def write_recording(path: Path, lines: Sequence[str]) -> None:
    """Write a recording. If that fails, the old one is kept."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = "\n".join([f"{_HEADER}{FORMAT.version}", *lines, ""])
    with replacing(path) as draft:
        draft.write_bytes(lzma.compress(text.encode(), preset=2))


def read_recording(path: Path) -> list[str] | None:
    """A recording's lines, or None if it is missing or damaged and must be recorded again."""
    try:
        with lzma.open(path) as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{path} unpacks to over the limit of {MAX_BYTES:,} bytes.")
        header, *lines = content.decode().splitlines()
        version = int(header.removeprefix(_HEADER))
    except (FileNotFoundError, lzma.LZMAError, EOFError, ValueError):
        return None
    return FORMAT.migrate(lines, version, path)


def first_difference(recorded: Sequence[str], played: Sequence[str]) -> str | None:
    """Describe the first step at which two playthroughs differ, with the steps before it."""
    pairs = enumerate(zip_longest(recorded, played, fillvalue="(no more games)"))
    found = next(((place, old, new) for place, (old, new) in pairs if old != new), None)
    if found is None:
        return None
    place, old, new = found
    if old.startswith(_GAME) or new.startswith(_GAME):
        return f"The games are not those that were recorded:\nrecorded  {old}\nplayed    {new}"
    start = next(at for at in range(place, -1, -1) if played[at].startswith(_GAME))
    before = played[max(start + 1, place - CONTEXT_LINES) : place]
    column = next(at for at, (a, b) in enumerate(zip_longest(old, new)) if a != b)
    return "\n".join(
        [
            f"First difference in {played[start].removeprefix('== ')}",
            *(f"          {line}" for line in before),
            f"recorded  {old}",
            f"played    {new}",
            f"          {' ' * column}^",
        ]
    )
