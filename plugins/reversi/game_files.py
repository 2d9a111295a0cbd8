"""Files of Reversi games: PGN, a move list on each line, or a table with a column of those."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from sparring.core import InputError, checked_file, replacing
from sparring.plugins.reversi.rules import SIZES, name_of
from sparring.plugins.reversi.transcripts import SCORE, SQUARES, Transcript

MAX_BYTES = 200_000_000
_MOVE = r"(?P<square>[a-h][1-8])|pass|pa|ps|--"
_PGN_TOKEN = re.compile(
    r'\[\s*(?P<tag>\w+)\s*"(?P<value>(?:\\.|[^\\\n])*?)"\s*\]'
    r"|\{[^{}]*\}|;.*|^%.*|\$\d+|[!?]+"
    rf"|{_MOVE}|(?P<result>\d+-\d+|1/2-1/2|\*)|\d+|\.+|(?P<bracket>[()])|(?P<unknown>\S+)",
    re.IGNORECASE | re.MULTILINE,
)
_LIST_TOKEN = re.compile(
    rf"{_MOVE}|(?P<result>{SCORE.pattern})|\d+\.|[,;]|(?P<unknown>\S+)", re.IGNORECASE
)
_COLUMNS = "moves", "black", "white"


def read_games(path: Path, size: int = 8) -> Iterator[Transcript]:
    """The games in a file, by its suffix. `size` is for those that do not state theirs."""
    text = checked_file(path, path.suffix, MAX_BYTES).read_text("utf-8-sig", "replace")
    read, count = FORMATS[_suffix_of(path)][0], 0
    try:
        for game in read(text, size):
            yield game
            count += 1
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}, game {count}: {error}") from None
    if not count:
        raise InputError(f"{path} holds no games.")


def write_games(games: Iterable[Transcript], path: Path) -> None:
    """Write a file in the format of its suffix, whole or not at all."""
    write = FORMATS[_suffix_of(path)][1]
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        file.writelines(write(games))


def _suffix_of(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path} is no file of Reversi games: those end in {', '.join(FORMATS)}.")
    return path.suffix.lower()


def _read_pgn(text: str, size: int) -> Iterator[Transcript]:
    tags: dict[str, str] = {}
    moves: list[int] = []
    depth = 0
    for token in _PGN_TOKEN.finditer(text):
        if name := token["tag"]:
            if moves or name in tags:  # archives often leave out the result that ends a game
                yield _transcript(moves, tags, size)
                tags, moves, depth = {}, [], 0
            tags[name] = re.sub(r"\\(.)", r"\1", token["value"])
        elif token["bracket"]:
            depth += 1 if token["bracket"] == "(" else -1
        elif depth > 0:  # a variation
            continue
        elif token["result"]:
            yield _transcript(moves, tags | {"Result": tags.get("Result", token["result"])}, size)
            tags, moves = {}, []
        else:
            moves += _squares_in(token)
    if depth > 0:
        raise InputError("a variation is never closed.")
    if moves or tags:
        yield _transcript(moves, tags, size)


def _transcript(moves: list[int], tags: dict[str, str], size: int) -> Transcript:
    if "FEN" in tags:
        raise InputError("it starts from a position of its own, which is not supported.")
    stated = tags.pop("Size", str(size))
    if stated not in map(str, SIZES):
        raise InputError(f"a Reversi board has size 4, 6 or 8, not {stated}.")
    return Transcript(tuple(moves), int(stated), tags)


def _squares_in(token: re.Match[str]) -> list[int]:
    if word := token["unknown"]:
        raise InputError(f"{word[:20]!r} is no move. Moves are squares such as f5, in UTF-8.")
    return [SQUARES[token["square"].lower()]] if token["square"] else []


def _write_pgn(games: Iterable[Transcript]) -> Iterator[str]:
    for game in games:
        score = game.score()
        result = "{}-{}".format(*score) if score else "*"
        tags = dict.fromkeys(("Event", "Date", "Black", "White"), "?") | game.tags
        tags |= {"Result": result} | ({"Size": str(game.size)} if game.size != 8 else {})
        for name, value in tags.items():
            escaped = re.sub(r'(["\\])', r"\\\1", " ".join(value.splitlines()))
            yield f'[{name} "{escaped}"]\n'
        names = [name_of(move).upper() for move in game.moves]
        pairs = (" ".join(names[start : start + 2]) for start in range(0, len(names), 2))
        yield "\n"
        yield from (f"{number}. {pair}\n" for number, pair in enumerate(pairs, 1))
        yield f"{result}\n\n"


def _read_list(line: str, size: int) -> Transcript:
    tokens = list(_LIST_TOKEN.finditer(line))
    result = next(filter(None, (token["result"] for token in tokens)), None)
    tags = {"Result": result} if result else {}
    return _transcript([move for token in tokens for move in _squares_in(token)], tags, size)


def _read_lists(text: str, size: int) -> Iterator[Transcript]:
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    return (_read_list(line, size) for line in lines if line)


def _write_lists(games: Iterable[Transcript]) -> Iterator[str]:
    return (f"{_move_list(game) or 'pass'}\n" for game in games)  # an empty line would be no game


def _read_table(text: str, size: int) -> Iterator[Transcript]:
    separator = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    rows = (
        [it.strip() for it in row] for row in csv.reader(io.StringIO(text), delimiter=separator)
    )
    rows = (row for row in rows if any(row))
    header = [name.lower() for name in next(rows, [])]
    if "moves" not in header:
        raise InputError("the first row must name a column `moves`.")
    for row in rows:
        moves, black, white = map(dict(zip(header, row, strict=False)).get, _COLUMNS)
        score = f"{black}-{white}"
        yield _read_list(f"{moves or ''} {score if SCORE.fullmatch(score) else ''}", size)


def _write_table(games: Iterable[Transcript]) -> Iterator[str]:
    yield f"{','.join(_COLUMNS)}\n"
    for game in games:
        yield "{},{},{}\n".format(_move_list(game), *game.score() or ("", ""))


def _move_list(game: Transcript) -> str:
    return "".join(map(name_of, game.moves))


FORMATS = {
    ".pgn": (_read_pgn, _write_pgn),
    ".txt": (_read_lists, _write_lists),
    ".csv": (_read_table, _write_table),
}
"""The reader and the writer for each suffix."""
