"""Loads a game to watch from any kind of file, and makes the page of `sparring replay view`."""

import logging
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sparring.core import Drawing, Film, Game, InputError, Verdict
from sparring.core.registry import installed
from sparring.core.store import read_store
from sparring.core.store.database import is_store
from sparring.fightingice.replays.recording import Recording
from sparring.plugins.fightingice.drawing.film import FightDrawing, film_of
from sparring.plugins.fightingice.game import Fighting
from sparring.tools.replays.reversi_games import embed_from_file, holds_games, size_in
from sparring.tools.replays.sound import find_recording
from sparring.tools.report.embedded_replays import (
    EmbeddedReplay,
    embed_film,
    embed_game,
    find_drawing,
)
from sparring.tools.report.pages import replay_page

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LoadedReplay:
    """A game that is ready to be shown."""

    drawing: Drawing
    replay: EmbeddedReplay
    caveat: str | None = None
    recording: Recording | None = None
    """A fight's keys, from which its sound can be made."""


def load_replay(file: Path, number: int, options: dict[str, Any]) -> LoadedReplay:
    """One game of a results folder, or of a file, such as the engine's replay."""
    if is_store(file):
        return _load_stored(file, number, options)
    if holds_games(file):
        return LoadedReplay(*embed_from_file(file, size_in(options), number))
    recording, verdict = find_recording(file, number, options)
    replay = embed_film(film_of(recording), 0, file.name, ("P1", "P2"))
    return LoadedReplay(FightDrawing(), replay, _caveat(verdict), recording)


def page_for(
    file: Path,
    number: int,
    options: dict[str, Any],
    round_number: int | None = None,
    step: int | None = None,
) -> str:
    """A page for one game, which opens at a step of a round."""
    loaded = load_replay(file, number, options)
    opens_at = picture_at(loaded.replay.film, round_number, step)
    return replay_page(loaded.drawing, replace(loaded.replay, opens_at=opens_at), loaded.caveat)


def picture_at(film: Film, number: int | None, step: int | None) -> int:
    """The picture of a step of a round. Both must exist, and each is the first by default."""
    number = 1 if number is None else number
    if not (pictures := film.pictures_of(number)):
        raise InputError(f"There is no round {number}. Choices: 1 to {len(film.round_starts)}.")
    steps = range(film.first_step, film.first_step + len(pictures))
    if step is not None and step not in steps:
        raise InputError(f"There is no frame {step} there. Choices: {steps[0]} to {steps[-1]}.")
    return pictures[0 if step is None else steps.index(step)]


def _load_stored(path: Path, number: int, options: dict[str, Any]) -> LoadedReplay:
    with read_store(path) as store:
        name, result = store.event.game, store.result(number)
        changed = {key: value for key, value in options.items() if key != "character"}
        game = installed().game(name, {**store.event.settings, **changed})
    drawing = find_drawing(name)
    replay = embed_game(drawing, game, result)
    # A game that cannot verify its replays can still draw them.
    caveat = _caveat(game.verify(result.replay)) if type(game).verify is not Game.verify else None
    recording = game.recording(result.replay) if isinstance(game, Fighting) else None
    return LoadedReplay(drawing, replay, caveat, recording)


def _caveat(verdict: Verdict) -> str | None:
    """A warning if our rules, which make the pictures, disagree with the recorded game."""
    if not verdict.difference:
        return None
    caveat = f"This is not the recorded game from {verdict.difference}. {verdict.note or ''}"
    log.warning("%s", caveat.rstrip())
    return caveat
