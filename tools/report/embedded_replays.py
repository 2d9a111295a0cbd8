"""The replays that a page embeds, or loads from its site."""

import base64
import logging
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any

import msgspec

from sparring.core import Drawing, DrawingEntry, Film, Game, InputError
from sparring.core.contracts.notes import Note
from sparring.core.contracts.result import Result
from sparring.core.files.local_paths import shortener
from sparring.core.registry import installed, load_offer
from sparring.core.store import Store
from sparring.core.tournaments.standings import Series
from sparring.core.tournaments.summaries import Summary

MAX_FAULTS = 8
MAX_GAMES = 16
GAMES_PER_PAIR = 4
SMALL_EVENT = 40
"""An event of no more games than this has them all in its report, as far as there is room."""
MAX_STEPS = 250_000
"""The most steps in all of a report's replays. It bounds its size and the time to write it."""
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class EmbeddedReplay:
    """A film, packed for viewer.js."""

    number: int
    title: str
    labels: tuple[str, str]
    packed: str
    """JSON, compressed, in base64. A browser unpacks only the one that is being watched."""
    film: Film
    result: dict[str, Any] | None
    """The `scores` and the `fault`, if they are known."""
    opens_at: int = 0
    """The picture that is shown first."""

    def record(self, shorten: Callable[[str], str]) -> dict[str, Any]:
        """What viewer.js gets. `shorten` takes this machine's folders out of a text."""
        return {
            "title": shorten(self.title),
            "labels": list(map(shorten, self.labels)),
            "result": self.result,
            "opensAt": self.opens_at,
            "packed": self.packed,
        }


def pack(content: object) -> str:
    """Compressed JSON in base64, for `unpacked` in packed.js."""
    return base64.b64encode(zlib.compress(msgspec.json.encode(content), 3)).decode()


def find_drawing(game: str) -> Drawing:
    """How a game is drawn."""
    entries = installed().collect("sparring_drawings", DrawingEntry)
    offers = [(plugin, entry.drawing) for plugin, entry in entries if entry.game == game]
    if not offers:
        raise InputError(f"No plugin draws {game}: that takes the hook sparring_drawings.")
    drawing, origin = load_offer(f"drawing of {game}", offers)
    if not (isinstance(drawing, type) and issubclass(drawing, Drawing)):
        raise InputError(f"{origin} is no drawing: make it a subclass of sparring.core.Drawing.")
    return drawing()


def embed_film(
    film: Film,
    number: int,
    title: str,
    labels: tuple[str, str],
    notes: Sequence[Note] = (),
    result: dict[str, Any] | None = None,
) -> EmbeddedReplay:
    """Pack a film, and the bots' notes."""
    placed = sorted(_placed(notes, film), key=lambda note: note[0]) if notes else []
    content = {"film": film, "notes": placed}
    return EmbeddedReplay(number, title, labels, pack(content), film, result)


def _placed(notes: Sequence[Note], film: Film) -> Iterator[tuple[int, int, str, str]]:
    """Each note with its picture, which is the nearest one if its step has none."""
    shorten = shortener()
    for seat, time, text in notes:
        if pictures := film.pictures_of(time.round or 1):
            picture = pictures[min(max(time.step - film.first_step, 0), len(pictures) - 1)]
            yield picture, seat, str(time), shorten(text)


def embed_game(drawing: Drawing, game: Game, result: Result) -> EmbeddedReplay:
    """Pack one game of a results database."""
    if not (result.replay and result.steps):
        raise InputError(f"Game {result.number} has nothing to watch (ending: {result.ending}).")
    title = f"Game {result.number}: {result.p1} {result.p1_score}:{result.p2_score} {result.p2}"
    if result.culprit:
        title += f" ({result.ending} by {result.culprit})"
    film = drawing.film(game, result.replay)
    end = {"scores": (result.p1_score, result.p2_score), "fault": result.culprit and result.ending}
    return embed_film(film, result.number, title, (result.p1, result.p2), result.notes, end)


def embed_examples(
    drawing: Drawing, summary: Summary, store: Store, game: Game, played: Sequence[Series]
) -> list[EmbeddedReplay]:
    """A few games of each pair, and the first fault of each kind, as far as there is room."""
    faults = [fault.first_game for fault in summary.faults[:MAX_FAULTS]]
    games = list(islice(_examples(summary, played), MAX_GAMES))
    if summary.games <= SMALL_EVENT:
        games += [number for (number,) in store.query("SELECT number FROM games")]
    replays, room = [], MAX_STEPS
    for result in map(store.result, dict.fromkeys(faults + games)):
        if result.replay and 0 < result.steps <= room:
            room -= result.steps
            try:
                replays.append(embed_game(drawing, game, result))
            except Exception as error:  # a plugin's mistake must not cost a finished run its report
                log.warning("A replay is left out of the report: %r", error)
    return sorted(replays, key=lambda replay: replay.number in faults)


def _examples(summary: Summary, played: Sequence[Series]) -> Iterator[int]:
    """Games that ended differently or in other seats. All pairs take turns, the leaders first."""
    places = {line.label: place for place, line in enumerate(summary.standings)}
    pairs: dict[tuple[int, ...], list[int]] = defaultdict(list)
    for series in played:
        if not series.culprit:
            pair = sorted((places[series.p1], places[series.p2]), reverse=True)
            pairs[tuple(pair)] += series.examples
    turns = zip_longest(*(sorted(pairs[pair])[:GAMES_PER_PAIR] for pair in sorted(pairs)))
    return (number for number in chain.from_iterable(turns) if number is not None)
