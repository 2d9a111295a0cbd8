"""Makes the page that `sparring replay view` shows."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from sparring.core import Game, InputError, Verdict
from sparring.core.registry import installed
from sparring.core.store import read_store
from sparring.core.store.database import is_store
from sparring.tools.replays.reversi_games import embed_from_file, holds_games, size_in
from sparring.tools.report.embedded_replays import (
    EmbeddedReplay,
    embed_film,
    embed_game,
    find_drawing,
)
from sparring.tools.report.pages import replay_page

log = logging.getLogger(__name__)


def page_for(
    file: Path,
    number: int,
    options: dict[str, Any],
    round_number: int | None = None,
    step: int | None = None,
) -> str:
    """A page for one game of a results folder, or of a file, such as the engine's replay."""
    if not is_store(file):
        if holds_games(file):
            drawing, replay = embed_from_file(file, size_in(options), number)
            return replay_page(drawing, _opening_at(replay, round_number, step))
        return _page_for_dat(file, options, round_number, step)
    with read_store(file) as store:
        name, result = store.event.game, store.result(number)
        changed = {key: value for key, value in options.items() if key != "character"}
        game = installed().game(name, {**store.event.settings, **changed})
    drawing = find_drawing(name)
    replay = _opening_at(embed_game(drawing, game, result), round_number, step)
    # A game that cannot verify its replays can still draw them.
    checks = type(game).verify is not Game.verify
    return replay_page(drawing, replay, _caveat(game.verify(result.replay)) if checks else None)


def _page_for_dat(
    file: Path, options: dict[str, Any], round_number: int | None, step: int | None
) -> str:
    from sparring.plugins.fightingice.drawing.film import FightDrawing, film_of
    from sparring.tools.replays.verify import read_recording, verify_dat

    verdict, film = verify_dat(file, options), film_of(read_recording(file, options))
    replay = _opening_at(embed_film(film, 0, file.name, ("P1", "P2")), round_number, step)
    return replay_page(FightDrawing(), replay, _caveat(verdict))


def _opening_at(replay: EmbeddedReplay, number: int | None, step: int | None) -> EmbeddedReplay:
    """The replay, set to open at a step of a round. Both must exist."""
    film, number = replay.outline, 1 if number is None else number
    if not (pictures := film.pictures_of(number)):
        raise InputError(f"There is no round {number}. Choices: 1 to {len(film.round_starts)}.")
    steps = range(film.first_step, film.first_step + len(pictures))
    if step is not None and step not in steps:
        raise InputError(f"There is no frame {step} there. Choices: {steps[0]} to {steps[-1]}.")
    return replace(replay, opens_at=pictures[0 if step is None else steps.index(step)])


def _caveat(verdict: Verdict) -> str | None:
    """A warning if our rules, which make the pictures, disagree with the recorded game."""
    if not verdict.difference:
        return None
    caveat = f"This is not the recorded game from {verdict.difference}. {verdict.note or ''}"
    log.warning("%s", caveat.rstrip())
    return caveat
