"""Reads engine 4.5's objects through their getters, a whole layer of calls at a time."""

from itertools import chain, islice
from typing import Any

from sparring.fightingice.characters.table_files import Tables
from sparring.fightingice.engines.frame_reports import pack_report
from sparring.fightingice.engines.v45.pipeline import Pipeline, call, calls, release
from sparring.fightingice.rules.actions import Action


def _getters(names: str) -> list[str]:
    return [name if name.startswith("is") else f"get{name}" for name in names.split()]


# In the order of the records in frame_reports.py.
_FRAME = _getters("Round FramesNumber Projectiles")
_FIGHTER = _getters(
    "Hp Energy Left Top SpeedX SpeedY RemainingFrame isFront isHitConfirm HitCount LastHitFrame"
    " Action Attack"
)
_ATTACK = _getters("isPlayerNumber CurrentFrame SpeedX StartUp Active HitDamage CurrentHitArea")
_BOX = _getters("Left Right Top Bottom")
# In the order of Motion.csv's columns.
_MOTION = _getters(
    "FrameNumber SpeedX SpeedY CharacterHitArea State AttackHitArea AttackSpeedX AttackSpeedY"
    " AttackStartUp AttackActive AttackHitDamage AttackGuardDamage AttackStartAddEnergy"
    " AttackHitAddEnergy AttackGuardAddEnergy AttackGiveEnergy AttackImpactX AttackImpactY"
    " AttackGiveGuardRecov AttackType isAttackDownProp CancelAbleFrame CancelAbleMotionLevel"
    " MotionLevel isControl isLandingFlag"
)


class FrameReader:
    """Reads frames and tables. It releases each object that it has read, or Java would keep it."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._held: list[str] = []

    def frame(self, frame: str) -> bytes:
        """A FrameData's report, or nothing for an empty one."""
        characters = [call(frame, "getCharacter", first) for first in (True, False)]
        releases, self._held = [*map(release, self._held)], []
        number, at, flying, *fighters = self._ask(calls([frame], _FRAME) + characters, releases)
        self._held += [flying, *filter(None, fighters)]
        if number < 0:
            return b""
        *reported, count = self._ask(calls(fighters, _FIGHTER) + calls([flying], ["size"]))
        first, second = reported[: len(_FIGHTER)], reported[len(_FIGHTER) :]
        actions = [first[-2], second[-2]]
        first[-2], second[-2], *projectiles = self._ask(
            calls(actions, ["ordinal"]) + calls([flying] * count, ["poll"])
        )
        attacks = self._rows([first.pop(), second.pop(), *projectiles], _ATTACK)
        boxes = self._rows([attack.pop() for attack in attacks], _BOX)
        self._held += actions
        mine, theirs, *others = (attack + box for attack, box in zip(attacks, boxes, strict=True))
        return pack_report([number, at, count, *first, *mine, *second, *theirs, *chain(*others)])

    def tables(self, name: str, game_data: str, first: bool, geometry: tuple[int, ...]) -> Tables:
        """A player's tables. `geometry` is the width, height, pivot and start offsets."""
        (motions,) = self._ask([call(game_data, "getMotionData", first)])
        self._held.append(motions)
        rows = self._rows(self._ask([call(motions, "get", int(it)) for it in Action]), _MOTION)
        lines = []
        for action, row in zip(Action, rows, strict=True):
            body, attack = self._rows([row[3], row[5]], _BOX)
            (state,) = self._rows([row[4]], ["name"])
            cells = [action.name, *row[:3], *body, *state, *attack, *row[6:]]
            lines.append(",".join(map(str, cells)))
        return Tables(name, "\n".join(lines), "{},{}\n{},0,{},{}".format(*geometry))

    def close(self) -> None:
        """Hang up."""
        self._pipeline.close()

    def _rows(self, objects: list[str], getters: list[str]) -> list[list[Any]]:
        self._held += objects
        answers = iter(self._ask(calls(objects, getters)))
        return [list(islice(answers, len(getters))) for _ in objects]

    def _ask(self, commands: list[str], besides: list[str] | None = None) -> list[Any]:
        return self._pipeline.ask(commands + (besides or []))[: len(commands)]
