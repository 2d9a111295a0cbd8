"""`sparring replay view`."""

import logging
from pathlib import Path
from typing import Any

from sparring.core import Game, Verdict
from sparring.core.registry import installed
from sparring.core.store import read_store
from sparring.core.store.database import is_store
from sparring.tools.report.embedded_replays import find_drawing, reel_of, stored_reel
from sparring.tools.report.pages import replay_page

log = logging.getLogger(__name__)


def page_for(file: Path, number: int, options: dict[str, Any]) -> str:
    """A page for one game of a results folder, or for one of the engine's replays."""
    if not is_store(file):
        return _page_for_dat(file, options)
    with read_store(file) as store:
        name, result = store.event.game, store.result(number)
        game = installed().game(name, {**store.event.settings, **options})
    drawing = find_drawing(name)
    reel = stored_reel(drawing, game, result)
    # A game that cannot verify its replays can still draw them.
    checks = type(game).verify is not Game.verify
    return replay_page(drawing, reel, _caveat(game.verify(result.replay)) if checks else None)


def _page_for_dat(file: Path, options: dict[str, Any]) -> str:
    from sparring.fightingice.replays.dat import read_dat
    from sparring.fightingice.rules.tables import RULE_SETS
    from sparring.plugins.fightingice.drawing.film import FightDrawing, film_of
    from sparring.tools.verification import verify_dat

    verdict = verify_dat(file, options)
    data = Path(options["data"]) if "data" in options else None
    film = film_of(read_dat(file, options.get("rules", RULE_SETS[0]), data))
    reel = reel_of(film, 0, file.name, ("P1", "P2"))
    return replay_page(FightDrawing(), reel, _caveat(verdict))


def _caveat(verdict: Verdict) -> str | None:
    """The pictures come from our rules, so they show the real game only while those agree."""
    if not verdict.difference:
        return None
    caveat = f"This is not the recorded game from {verdict.difference}. {verdict.note or ''}"
    log.warning("%s", caveat.rstrip())
    return caveat
