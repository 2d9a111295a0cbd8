"""The `replay` commands for files of Reversi games, which other programs read and write too."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sparring.core import Drawing, InputError, Verdict
from sparring.core.registry import installed
from sparring.core.store import read_store
from sparring.core.store.database import is_store
from sparring.plugins.reversi import GAME
from sparring.plugins.reversi.game import Reversi
from sparring.plugins.reversi.game_files import FORMATS, read_games
from sparring.plugins.reversi.transcripts import Transcript

if TYPE_CHECKING:
    from sparring.tools.report.embedded_replays import EmbeddedReplay


def holds_games(file: Path) -> bool:
    """Whether a file is named as one of Reversi games."""
    return file.suffix.lower() in FORMATS


def size_in(options: Mapping[str, Any]) -> int:
    """The size of board for games that do not state theirs."""
    return int(installed().game(GAME, options).settings()["size"])


def games_in(path: Path, size: int, number: int | None) -> Iterator[tuple[int, Transcript]]:
    """The numbered games of a results folder or a file: all of them, or the one with `number`."""
    if is_store(path):
        with read_store(path) as store:
            if store.event.game != GAME:
                raise InputError(f"{path} holds games of {store.event.game}, not of {GAME}.")
            for result in store.results() if number is None else [store.result(number)]:
                yield result.number, Transcript.of(result, store.event.settings["size"])
    elif number is None:
        yield from enumerate(read_games(path, size))
    elif number >= 0 and (game := next(islice(read_games(path, size), number, None), None)):
        yield number, game
    else:
        raise InputError(f"{path} has no game {number}. They are numbered from 0.")


def legal_games_in(path: Path, size: int, number: int | None) -> Iterator[Transcript]:
    """The same games, with an InputError at one that cannot be played."""
    for place, game in games_in(path, size, number):
        try:
            game.played()
        except InputError as error:
            raise InputError(f"{path}, game {place}, {error}") from None
        yield game


def verify_games(path: Path, size: int, number: int | None) -> Verdict:
    """Verify a file's games, up to the first that differs."""
    steps = games = 0
    for place, game in games_in(path, size, number):
        verdict = game.verify()
        steps, games = steps + verdict.steps, games + 1
        if verdict.difference:
            return replace(verdict, steps=steps, difference=f"game {place}, {verdict.difference}")
    return Verdict(steps, note=f"Games checked: {games:,}.")


def embed_from_file(path: Path, size: int, number: int) -> tuple[Drawing, "EmbeddedReplay"]:
    """One game of a file, ready for a page, and what draws it."""
    from sparring.tools.report.embedded_replays import embed_film, find_drawing

    (game,), drawing = legal_games_in(path, size, number), find_drawing(GAME)
    black, white = (game.tags.get(it, "").strip("?") or it for it in ("Black", "White"))
    film = drawing.film(Reversi(game.size), game.replay())
    title = f"Game {number} of {path.name}: {black} v {white}"
    return drawing, embed_film(film, number, title, (black, white))
