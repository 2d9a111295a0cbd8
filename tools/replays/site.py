"""Writes a results folder's reports as a static site, in which every game can be watched."""

import logging
import re
from pathlib import Path

import msgspec

from sparring.core import Drawing, InputError
from sparring.core.files.local_paths import shortener
from sparring.core.registry import installed
from sparring.core.store import Store, read_store
from sparring.core.store.database import DATABASE
from sparring.tools.common.out_files import check_out, head_of
from sparring.tools.common.output import progress_bar
from sparring.tools.report.embedded_replays import embed_game
from sparring.tools.report.game_list import list_games
from sparring.tools.report.pages import drawing_if_any, is_report, render, write_page
from sparring.tools.runs import REPORT

INDEX = "index.html"
REPLAYS = "replays"
# A page that is opened from disk cannot fetch data, but it can load a script.
_CALL = b"receiveReplay("
log = logging.getLogger(__name__)


def write_site(results: Path, out: Path, force: bool = False) -> Path:
    """Write or update the site of one league or of several, and return its first page."""
    if results.is_file() and results.name == DATABASE:
        results = results.parent
    leagues = _leagues_in(results)
    if not leagues:
        raise InputError(f"There are no results at {results}.")
    _check_site(out, leagues, force)
    pages = {league: _write_league(results / league, out / league) for league in leagues}
    first_page = pages.get(Path()) or (results / REPORT).read_text(encoding="utf-8")
    first_page = re.sub('<li id="overall">.*?</li>', "", first_page)  # nothing is above it
    for name in REPORT, INDEX:  # the leagues link back to the one, and servers look for the other
        write_page(out / name, first_page)
    return out / INDEX


def _leagues_in(results: Path) -> list[Path]:
    """The folders that hold games, relative to `results`."""
    if (results / DATABASE).is_file():
        return [Path()]
    if not ((results / REPORT).is_file() and is_report(results / REPORT)):
        return []
    return [Path(file.parent.name) for file in sorted(results.glob(f"*/{DATABASE}"))]


def _check_site(out: Path, leagues: list[Path], force: bool) -> None:
    folders = dict.fromkeys([out, *(out / league for league in leagues)])
    for folder in folders:
        if folder.is_file():
            raise InputError(f"{folder} is a file: --out takes a folder.")
        if (folder / DATABASE).exists() or (folder == out and _leagues_in(out)):
            raise InputError(f"{folder} holds results: give the site a folder of its own.")
        for name in REPORT, INDEX:
            check_out(folder / name, "report", is_report, force)
        for file in _replay_files(folder):
            check_out(file, "replay of a site", lambda it: head_of(it).startswith(_CALL), force)


def _replay_files(folder: Path) -> list[Path]:
    return [file for file in folder.glob(f"{REPLAYS}/*.js") if file.stem.isdecimal()]


def _write_league(results: Path, out: Path) -> str:
    """Write a league's replays and then its page, which is returned."""
    with read_store(results) as store:
        drawing, listing = drawing_if_any(store.event.game), list_games(store)
        (out / REPLAYS).mkdir(parents=True, exist_ok=True)
        written = _write_replays(store, drawing, listing.labels, out / REPLAYS) if drawing else ()
        values = {"drawing": drawing, "listing": listing, "replays": (), "site": REPLAYS}
        # Only the run knew its league's rules or its verdict, so its own report is reused.
        if around := _around_games(results / REPORT, listing.total):
            page = render("games", listing.labels, **values).strip().join(around)
        else:
            log.info("%s has no up-to-date report, so its page has only the games.", results)
            page = render("only_games", listing.labels, game=store.event.game, **values)
    for file in set(_replay_files(out)).difference(written):
        file.unlink()
    write_page(out / REPORT, page)
    return page


def _around_games(report: Path, total: int) -> tuple[str, str] | None:
    """What a report has before and after its games, unless it is not about this many."""
    page = report.read_text(encoding="utf-8", errors="replace") if report.is_file() else ""
    games = re.search(f"<!-- {total} games -->.*<!-- end of games -->", page, re.DOTALL)
    return (page[: games.start()], page[games.end() :]) if games else None


def _write_replays(store: Store, drawing: Drawing, labels: list[str], folder: Path) -> list[Path]:
    game, shorten = installed().game(store.event.game, store.event.settings), shortener(labels)
    # One long query would block a run that is still adding games.
    numbers, written = [number for (number,) in store.query("SELECT number FROM games")], []
    with progress_bar(f"Replays of {store.path.parent.name}", len(numbers)) as advance:
        for result in map(store.result, numbers):
            advance(1)
            if not (result.replay and result.steps):
                continue
            try:
                record = embed_game(drawing, game, result).record(shorten)
            except InputError as error:
                log.warning("Game %d is left out. %s", result.number, error)
                continue
            written.append(folder / f"{result.number}.js")
            written[-1].write_bytes(_CALL + msgspec.json.encode(record) + b");\n")
    return written
