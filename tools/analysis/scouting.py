"""The analysis of a bot in the engine's own replay files."""

import logging
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from sparring.core import Appearance, InputError, unknown
from sparring.fightingice.replays.recording import Recording
from sparring.plugins.fightingice.analysis import analyse_fights
from sparring.plugins.fightingice.drawing.film import FightDrawing, film_of
from sparring.tools.analysis.stored_games import REVIEWED_GAMES
from sparring.tools.replays.verify import read_recording, verify_dat
from sparring.tools.report.analysis_text import BotAnalysis, Review
from sparring.tools.report.embedded_replays import embed_film
from sparring.tools.report.pages import analysis_page

SEATS = "P1", "P2"
_ENGINES_NAME = re.compile(r"(?:HP|Time)Mode_(.+)_\d{4}\.\d\d\.\d\d-.*")
log = logging.getLogger(__name__)


def analyse_files(
    files: Sequence[Path], label: str | None, options: dict[str, Any], limit: int, moments: int
) -> tuple[BotAnalysis, str]:
    """A bot's analysis, and its page. A game's number is its file's place in `files`."""
    games = [(number, seat) for number, it in enumerate(files) for seat in _seats_of(label, it)]
    if not (label and games):
        names = {*SEATS, *(name for file in files for name in _names_in(file))}
        if label:
            raise unknown("bot", label, names)
        raise InputError(f"Say which bot with --bot. Choices: {', '.join(sorted(names))}.")
    used: list[tuple[int, int]] = []

    def recordings() -> Iterator[tuple[Appearance, Recording]]:
        for number, seat in games[:limit]:
            if recording := _read_if_sound(files[number], options):
                used.append((number, seat))
                yield Appearance(number, seat, b""), recording

    analysis, review = analyse_fights(recordings()), Review()
    if not used:
        raise InputError(f"No game of {label} can be analysed.")
    if moments:
        from sparring.tools.analysis.champion_review import review_fights

        reviewed = used[: max(REVIEWED_GAMES, moments)]
        fights = [(at, seat, read_recording(files[at], options)) for at, seat in reviewed]
        review = review_fights(fights, moments)
    bot, replays = BotAnalysis(label, len(used), analysis, review), []
    for number in sorted({it.game for it in bot.bookmarks}):
        file = files[number]
        film, title = film_of(read_recording(file, options)), f"Game {number}: {file.name}"
        replays.append(embed_film(film, number, title, _names_in(file)))
    return bot, analysis_page(bot, FightDrawing(), replays)


def _read_if_sound(file: Path, options: dict[str, Any]) -> Recording | None:
    """A recording, unless it is damaged or the simulator would analyse another game."""
    try:
        verdict = verify_dat(file, options)
    except InputError as error:
        log.warning("%s is left out: %s", file, error)
        return None
    if verdict.difference:
        log.warning("%s is left out: it differs at %s. %s", file, verdict.difference, verdict.note)
        return None
    return read_recording(file, options)


def _seats_of(label: str | None, file: Path) -> list[int]:
    """The seats that a bot has in a file. The engine joins their names with `_`."""
    match = _ENGINES_NAME.fullmatch(file.stem)
    names, name = match[1].casefold() if match else "", str(label).casefold()
    fits = names.startswith(f"{name}_"), names.endswith(f"_{name}")
    return [seat for seat in (0, 1) if fits[seat] or name == SEATS[seat].casefold()]


def _names_in(file: Path) -> tuple[str, str]:
    """The names of a file's players, if its own name leaves no doubt about them."""
    match = _ENGINES_NAME.fullmatch(file.stem)
    names = match[1].split("_") if match else []
    return (names[0], names[1]) if len(names) == 2 else SEATS
