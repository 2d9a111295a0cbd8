"""A fight as the numbers that fight.js draws: a whole film, or a snapshot of one frame."""

import logging
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from sparring.core import Drawing, Film, Game
from sparring.fightingice.bot_api.macros import KEYS
from sparring.fightingice.characters.terms import Terms, rules_of
from sparring.fightingice.engines.base import round_of
from sparring.fightingice.replays.recording import Recording
from sparring.fightingice.rules.actions import Action, Key, State
from sparring.fightingice.rules.state import Fight
from sparring.fightingice.rules.tables import (
    FLOOR,
    FRAMES_PER_SECOND,
    MAX_ENERGY,
    ROUND_FRAMES,
    STAGE_WIDTH,
    Box,
    Character,
    Motion,
)
from sparring.plugins.fightingice.game import Fighting
from sparring.plugins.fightingice.states import round_states

MAX_ROUNDS = 200
_STAGE = {"width": STAGE_WIDTH, "floor": FLOOR, "energy": MAX_ENERGY}
_FIELDS = "hp energy action state remaining facing_right hit_count last_hit_frame".split()  # noqa: SIM905
_FOLDER = Path(__file__).parent
log = logging.getLogger(__name__)

Columns = dict[str, NDArray[Any]]


class Hit(NamedTuple):
    """A drop in HP, and the box that caused it."""

    picture: int
    seat: int
    """The attacker's."""
    damage: int
    action: int
    left: int
    right: int
    top: int
    bottom: int


class FightDrawing(Drawing):
    """A picture for each frame."""

    script = _FOLDER / "fight.js"
    libraries = (
        _FOLDER.parents[1] / "canvas" / "wording.js",
        *(_FOLDER / f"{name}.js" for name in ("shapes", "stage", "poses", "fighter", "status")),
    )
    size = STAGE_WIDTH, FLOOR + 40
    pictures_per_second = FRAMES_PER_SECOND

    def film(self, game: Game, replay: bytes) -> Film:
        """The replay's keys, played on the simulator."""
        return film_of(cast(Fighting, game).recording(replay))


def setting_of(terms: Terms, round_frames: int = ROUND_FRAMES) -> dict[str, Any]:
    """What stays fixed during a game, for `fightPainter` in fight.js."""
    rules = rules_of(terms)
    return {
        "stage": _STAGE | {"frames": round_frames},
        "actions": [action.name for action in Action],
        "states": [state.name for state in State],
        "keys": {key.name: key.value for key in Key},
        "hp": terms.hp,
        "characters": list(map(_character, rules.names, rules.characters)),
    }


def snapshot_of(fight: Fight) -> dict[str, Any]:
    """One frame, for `fightPainter` in fight.js."""
    state = np.frombuffer(memoryview(fight).cast("B"), Fight.dtype)
    return {
        "frame": fight.frame,
        "fighters": _rows(_fighter_columns(state["fighters"][0])),
        "projectiles": _rows(_projectile_columns(state)),
    }


def film_of(recording: Recording) -> Film:
    """The film of any recording, ours or the engine's."""
    if len(recording.rounds) > MAX_ROUNDS:
        log.warning("Only the first %d rounds are shown.", MAX_ROUNDS)
    terms, shown = recording.terms, recording.rounds[:MAX_ROUNDS]
    *starts, length = accumulate((len(it.keys) - terms.first_frame for it in shown), initial=0)
    data = {
        "setting": setting_of(terms, recording.round_frames),
        "first_frame": terms.first_frame,
        "rounds": [_round(it, recording) for it in round_states(Recording(terms, shown))],
    }
    return Film(length, data, tuple(starts), terms.first_frame)


def _character(name: str, character: Character) -> dict[str, Any]:
    body = character.motions[Action.STAND].body
    return {
        "name": name,
        "width": abs(body.right - body.left),
        "height": abs(body.bottom - body.top),
        "motions": list(map(_motion, character.motions)),
    }


def _motion(motion: Motion) -> tuple[int, ...]:
    """Its timing, whether it fires, and where its attack ends, from between the fighter's feet."""
    attack, body = motion.attack, motion.body
    forward = attack.box.right - (body.left + body.right) // 2
    up = body.bottom - (attack.box.top + attack.box.bottom) // 2
    fires = int(attack.speed_x + attack.speed_y != 0)
    return motion.frames, attack.startup, attack.active, fires, forward, up


def _round(states: NDArray[np.void], recording: Recording) -> dict[str, Any]:
    fighters = states["fighters"]
    points = round_of(fighters, recording.terms).points
    knockout = any(recording.terms.hp) and min(points) == 0
    timed_out = states["frame"][-1] + 1 >= recording.round_frames
    return {
        "length": len(states),
        # A fault may have cut the round short, and then it has no ending.
        "ending": "K.O." if knockout else "Time" if timed_out else None,
        "points": points,
        "fighters": [_packed(_fighter_columns(fighter)) for fighter in fighters.T],
        # Those of all frames, one after the other. `ends` says where each frame's stop.
        "projectiles": _packed(
            {"ends": states["projectile_count"].cumsum()} | _projectile_columns(states)
        ),
        "hits": list(_hits(states)),
    }


def _fighter_columns(fighter: NDArray[np.void]) -> Columns:
    box = fighter["attack_box"]
    # Standing and walking have a live attack too, whose box is a point.
    attacking = fighter["attacking"] & (box["left"] != box["right"])
    return {
        **{name: fighter[name] for name in _FIELDS},
        "keys": fighter["pad"]["held"] & KEYS,
        "attacking": attacking,
        **_box_columns(fighter["body"]),
        **{f"attack_{name}": column * attacking for name, column in _box_columns(box).items()},
    }


def _projectile_columns(states: NDArray[np.void]) -> Columns:
    counts = states["projectile_count"]
    most = counts.max()
    flying = states["projectiles"][:, :most][np.arange(most) < counts[:, None]]
    return {"owner": flying["owner"], "speed": flying["speed_x"], **_box_columns(flying["box"])}


def _box_columns(box: NDArray[np.void]) -> Columns:
    left, top = box["left"], box["top"]
    return {"left": left, "top": top, "width": box["right"] - left, "height": box["bottom"] - top}


def _hits(states: NDArray[np.void]) -> Iterator[Hit]:
    """An attack is gone once it lands, so its box is taken from the frame before."""
    damages = -np.diff(states["fighters"]["hp"], axis=0)
    for index, victim in np.argwhere(damages > 0).tolist():
        before, seat = Fight.from_buffer(states[index : index + 1].view(np.uint8).data), 1 - victim
        attacker, body = before.fighters[seat], before.fighters[victim].body
        flying = (before.projectiles[it] for it in range(before.projectile_count))
        attacks = [(it.action, it.box) for it in flying if it.owner == seat]
        if attacker.attacking:
            attacks.append((attacker.attack_action, attacker.attack_box))
        action, box = min(attacks, key=lambda attack: _gap(attack[1], body))
        damage = int(damages[index, victim])
        yield Hit(index + 1, seat, damage, int(action), box.left, box.right, box.top, box.bottom)


def _gap(one: Box, other: Box) -> int:
    """How far two boxes are apart. It is below 0 if they overlap."""
    across = max(one.left - other.right, other.left - one.right)
    return max(across, one.top - other.bottom, other.top - one.bottom)


def _rows(columns: Columns) -> list[dict[str, int]]:
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _packed(columns: Columns) -> dict[str, Any]:
    """The columns end to end, as runs of equal changes, which take a fraction of the room."""
    changes = np.diff(np.concatenate(list(columns.values()), dtype=np.int32), prepend=np.int32(0))
    starts = np.flatnonzero(np.append(True, changes[1:] != changes[:-1]))
    return {
        "lengths": {name: len(column) for name, column in columns.items()},
        "changes": changes[starts].tolist(),
        "repeats": np.diff(starts, append=len(changes)).tolist(),
    }
