"""A fight as the columns of numbers that fight.js draws."""

import logging
from itertools import accumulate
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from sparring.core import Drawing, Film, Game
from sparring.fightingice.replays.recording import Recording
from sparring.fightingice.rules.actions import Action, State
from sparring.fightingice.rules.state import MAX_PROJECTILES
from sparring.fightingice.rules.tables import FLOOR, MAX_ENERGY, STAGE_WIDTH
from sparring.plugins.fightingice.game import Fighting
from sparring.plugins.fightingice.states import round_states

MAX_ROUNDS = 200
_STAGE = {"width": STAGE_WIDTH, "floor": FLOOR, "energy": MAX_ENERGY}
_SIDES = ("left", "right", "top", "bottom")
_FIELDS = ("hp", "energy", "action", "state", "facing_right", "hit_count")
log = logging.getLogger(__name__)


class FightDrawing(Drawing):
    """A picture for each frame."""

    script = Path(__file__).with_name("fight.js")
    size = STAGE_WIDTH, FLOOR + 40
    pictures_per_second = 60

    def film(self, game: Game, replay: bytes) -> Film:
        """The replay's keys, played on the simulator."""
        return film_of(cast(Fighting, game).recording(replay))


def film_of(recording: Recording) -> Film:
    """The film of any recording, ours or the engine's."""
    if len(recording.rounds) > MAX_ROUNDS:
        log.warning("Only the first %d rounds are shown.", MAX_ROUNDS)
    shown = Recording(recording.terms, recording.rounds[:MAX_ROUNDS])
    data = {
        "stage": _STAGE | {"frames": recording.round_frames},
        "actions": [action.name for action in Action],
        "states": [state.name for state in State],
        "characters": [tables.name for tables in shown.terms.tables],
        "hp": shown.terms.hp,
        "first_frame": (first := shown.terms.first_frame),
        "rounds": [_round(states) for states in round_states(shown)],
    }
    *starts, length = accumulate((len(each.keys) - first for each in shown.rounds), initial=0)
    return Film(length, data, tuple(starts), first)


def _round(states: NDArray[np.void]) -> dict[str, Any]:
    counts = states["projectile_count"]
    flying = states["projectiles"][np.arange(MAX_PROJECTILES) < counts[:, None]]
    return {
        "fighters": [_packed(_fighter_columns(fighter)) for fighter in states["fighters"].T],
        # Those of all frames, one after the other. `ends` says where each frame's stop.
        "projectiles": _packed(
            {"ends": counts.cumsum(), "owner": flying["owner"]}
            | {side: flying["box"][side] for side in _SIDES}
        ),
    }


def _fighter_columns(fighter: NDArray[np.void]) -> dict[str, NDArray[Any]]:
    box = fighter["attack_box"]
    # Standing and walking have a live attack too, whose box is a point.
    attacking = fighter["attacking"] & (box["left"] != box["right"])
    return {
        "attacking": attacking,
        **{name: fighter[name] for name in _FIELDS},
        **{side: fighter["body"][side] for side in _SIDES},
        **{f"attack_{side}": box[side] * attacking for side in _SIDES},
    }


def _packed(columns: dict[str, NDArray[Any]]) -> dict[str, list[int]]:
    """Each column as its changes, which are mostly 0 and compress to a fraction."""
    return {name: np.diff(column, prepend=0).tolist() for name, column in columns.items()}
