"""Fills the templates. Every value is escaped, and loses the folders of its absolute paths."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from sparring.core import Drawing, DrawingEntry, Game, InputError
from sparring.core.files import replacing
from sparring.core.files.local_paths import shortener
from sparring.core.registry import installed
from sparring.core.store import Store
from sparring.core.tournaments.analyses import analyse_bot
from sparring.core.tournaments.leagues import POINTS, sum_points
from sparring.core.tournaments.standings import Series
from sparring.core.tournaments.summaries import Summary
from sparring.tools.report import analysis_text
from sparring.tools.report import summary as tables
from sparring.tools.report.analysis_text import BotAnalysis
from sparring.tools.report.embedded_replays import EmbeddedReplay, embed_examples, find_drawing
from sparring.tools.report.game_list import list_games

MAX_CROSS = 40
MAX_LISTED = 20_000
MAX_ANALYSED = 8
ANALYSED_GAMES = 30
"""The report analyses few bots and games, so that its time does not grow with the event."""
MAX_FAULTS_LISTED = 100
log = logging.getLogger(__name__)


def write_report(
    path: Path,
    summary: Summary,
    store: Store,
    game: Game,
    played: Sequence[Series],
    template: str = "report",
    has_overall: bool = False,
    **values: Any,
) -> None:
    """The report of one league. A `template` that extends the usual one gets the `values` too.

    With `has_overall`, it links back to the report in the folder above.
    """
    drawing = drawing_if_any(store.event.game)
    replays = embed_examples(drawing, summary, store, game, played) if drawing else []
    held, faults = {it.number for it in replays}, summary.faults[:MAX_FAULTS_LISTED]
    page = render(
        template,
        [entrant.label for entrant in store.event.entrants],
        **values,
        has_overall=has_overall,
        summary=summary,
        event=store.event,
        settings={name: it for name, it in store.event.settings.items() if _is_plain(it)},
        unrepeatable=next(store.query("SELECT count(*) FROM games WHERE NOT repeatable"))[0],
        max_cross=MAX_CROSS,
        faults=faults,
        decades=_decades(summary),
        drawing=drawing,
        replays=replays,
        listing=list_games(store, MAX_LISTED, held | {it.first_game for it in faults}),
        analysed=list(_analyses(summary, store, game, held)),
    )
    write_page(path, page)


def write_overall_report(path: Path, game: str, summaries: Sequence[Summary]) -> None:
    """The points over several leagues. It links to their reports, in folders beside it."""
    overall = sum_points({each.name: each.placings for each in summaries})
    labels = [line.label for each in summaries for line in each.standings]
    values = {"overall": overall, "points": POINTS, "max_faults": MAX_FAULTS_LISTED}
    page = render("overall", labels, game=game, summaries=summaries, **values)
    write_page(path, page)


def replay_page(drawing: Drawing, replay: EmbeddedReplay, note: str | None = None) -> str:
    """A page that holds only the viewer and one replay."""
    return render("replay", replay.labels, drawing=drawing, replays=[replay], note=note)


def analysis_page(
    bot: BotAnalysis, drawing: Drawing | None, replays: Sequence[EmbeddedReplay]
) -> str:
    """The page of `sparring analyse`, with the games that it links to."""
    labels = [bot.label, *(label for replay in replays for label in replay.labels)]
    return render("analysis", labels, bot=bot, drawing=drawing, replays=replays)


def write_page(path: Path, page: str) -> None:
    """Save a page whole, or not at all."""
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def is_report(path: Path) -> bool:
    """Whether a file is the report of a league, or of several."""
    return _opening_of(path).startswith(b"<h2>")


def is_replay_page(path: Path) -> bool:
    """Whether a file is from `replay_page`."""
    return _opening_of(path).startswith((b'<div id="viewer"', b'<p class="warning">'))


def is_analysis_page(path: Path) -> bool:
    """Whether a file is from `analysis_page`."""
    return _opening_of(path).startswith(b'<h2 id="findings">')


def _opening_of(path: Path) -> bytes:
    """What follows the header in a page of ours. It is empty for any other file."""
    with path.open("rb") as file:
        _, _, page = file.read(1 << 20).partition(b'<p class="brand">sparring</p>')
    return page.partition(b"<section>")[2].lstrip()


def drawing_if_any(game: str) -> Drawing | None:
    """How a game is drawn, unless no plugin draws it or that plugin is broken."""
    if all(it.game != game for _, it in installed().collect("sparring_drawings", DrawingEntry)):
        return None
    try:
        return find_drawing(game)
    except InputError as error:
        log.warning("The page has no replays. %s", error)
        return None


def _analyses(
    summary: Summary, store: Store, game: Game, watchable: set[int]
) -> Iterator[BotAnalysis]:
    """Short analyses of some bots: those with their own code first, and then by standing."""
    own = {entrant.label for entrant in store.event.entrants if entrant.own_code}
    labels = sorted((line.label for line in summary.standings), key=lambda it: it not in own)
    for label in labels[:MAX_ANALYSED] if type(game).analyse is not Game.analyse else ():
        try:
            yield BotAnalysis(label, *analyse_bot(store, game, label, ANALYSED_GAMES, watchable))
        except Exception as error:  # a plugin's mistake must not cost a finished run its report
            log.warning("An analysis is left out of the report: %r", error)


def _is_plain(setting: object) -> bool:
    """Whether a setting is simple enough to show, unlike a character's tables."""
    values = setting.values() if isinstance(setting, dict) else [setting]
    return all(isinstance(value, str | int | float) for value in values)


def _decades(summary: Summary) -> range:
    """The powers of ten of a millisecond that the chart of think times must span."""
    thinking = [line.think_ms for line in summary.standings if line.think_ms.calls]
    times = [summary.budget_ms or 0, *(it for each in thinking for it in (each.median, each.worst))]
    powers = [math.log10(time) for time in times if time >= 1e-6] or [0]
    return range(math.floor(min(powers)), math.floor(max(powers)) + 2)


def _as_time(power: int) -> str:
    """A power of ten of a millisecond, from 1 ns up."""
    unit = min((power + 6) // 3, 3)
    return f"{10 ** (power + 6 - 3 * unit)} {('ns', 'µs', 'ms', 's')[unit]}"


def render(template: str, labels: Iterable[str], **values: Any) -> str:
    """Fill a template. `labels` are the names of the bots on the page."""
    page = _environment().get_template(f"{template}.html.jinja")
    return page.render(values, shorten=shortener(labels))


@jinja2.pass_context
def _without_local_paths(context: jinja2.runtime.Context, value: object) -> object:
    """Shorten the paths in a value. Markup is skipped, as its values were shortened already."""
    is_text = isinstance(value, str | Path) and not hasattr(value, "__html__")
    return context["shorten"](str(value)) if is_text else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        finalize=_without_local_paths,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(tables=tables, text=analysis_text, log10=math.log10, zip=zip)
    environment.filters.update(grouped="{:,}".format, as_time=_as_time)
    return environment
