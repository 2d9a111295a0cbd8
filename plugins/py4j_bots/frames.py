"""Our frames as the engine's FrameData, and the classes that it holds."""
# ruff: noqa: N802, N815  (Java names the methods)

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.fightingice import Action, Fight, Fighter, Projectile, Rules
from sparring.fightingice.rules.commands import HISTORY_FRAMES
from sparring.fightingice.rules.tables import FRAMES_PER_SECOND, ROUND_FRAMES, Attack, Box
from sparring.plugins.py4j_bots.command_center import key_of
from sparring.plugins.py4j_bots.java_util import LinkedList, items_of
from sparring.plugins.py4j_bots.objects import (
    JavaAction,
    JavaError,
    JavaObject,
    JavaState,
    getter,
    refusing,
)

KeyLists = NDArray[np.int64]
"""Both fighters' lists of keys in one array. An item is a key plus LIST times its list's number."""
LIST = 128
WAITING, PROCESSED = 0, 2
"""The numbers of P1's `inputCommand` and `processedCommand`. Those of P2 are one higher."""
_NO_ATTACK, _NO_BOX = Attack(), Box()
_ACTIONS, _STATES = JavaAction.members, JavaState.members
_new = object.__new__


class HitArea(JavaObject):
    """struct.HitArea"""

    def __init__(self, *sides: Any) -> None:
        is_copy = len(sides) == 1
        self.box: Box = (sides[0].box if sides[0] else _NO_BOX) if is_copy else Box(*sides)

    def move(self, dx: int, dy: int) -> None:
        box = self.box
        self.box = Box(box.left + dx, box.right + dx, box.top + dy, box.bottom + dy)

    getLeft, getRight = getter("box.left"), getter("box.right")
    getTop, getBottom = getter("box.top"), getter("box.bottom")


def area_of(box: Box) -> HitArea:
    """A HitArea that reads a box, and never changes it."""
    area = _new(HitArea)
    area.box = box
    return area


class AttackData(JavaObject):
    """struct.AttackData. It has no setters, as our attacks are always rows of the tables."""

    def __init__(self, other: "AttackData | None" = None) -> None:
        self.row: Attack = other.row if other else _NO_ATTACK
        self.shot: Projectile = other.shot if other else Projectile(age=-1)

    def isPlayerNumber(self) -> bool:
        return not self.shot.owner

    def isProjectile(self) -> bool:
        return self.row.speed_x + self.row.speed_y != 0

    def getCurrentHitArea(self) -> HitArea:
        return area_of(self.shot.box)

    def getSettingHitArea(self) -> HitArea:
        return area_of(self.row.box)

    getPlayerNumber, getCurrentFrame = getter("shot.owner"), getter("shot.age")
    getSpeedX, getSettingSpeedX = getter("shot.speed_x"), getter("row.speed_x")
    getSpeedY = getSettingSpeedY = getter("row.speed_y")
    getStartUp, getActive = getter("row.startup"), getter("row.active")
    getHitDamage, getGuardDamage = getter("row.damage"), getter("row.guard_damage")
    getStartAddEnergy, getHitAddEnergy = getter("row.start_energy"), getter("row.hit_energy")
    getGuardAddEnergy, getGiveEnergy = getter("row.guard_energy"), getter("row.victim_energy")
    getImpactX, getImpactY = getter("row.impact_x"), getter("row.impact_y")
    getGiveGuardRecov, getAttackType = getter("row.guard_frames"), getter("row.kind")
    isDownProp = getter("row.knocks_down")


def refuse_setters(kind: type) -> None:
    """Give a class a setter for each getter, which refuses even if the AI catches its error."""
    names = [it.removeprefix("get").removeprefix("is") for it in vars(kind) if it.isalpha()]
    for name in (f"set{name}" for name in (*names, "IsProjectile", "MotionName")):
        setattr(kind, name, refusing(f"{kind.__name__}.{name}"))


refuse_setters(AttackData)
# The engine leaves the fields of an absent attack unset, so it seems to be P2's.
_ABSENT = Projectile(owner=1)


def _attack_of(row: Attack, shot: Projectile) -> AttackData:
    attack = _new(AttackData)
    attack.row, attack.shot = row, shot
    return attack


def _setter(field: str, part: str = "") -> Callable[["CharacterData", Any], None]:
    def set_field(self: "CharacterData", value: Any) -> None:
        self.fighter = self.fighter.copy()  # its frame must stay as it is
        number = value.ordinal() if isinstance(value, JavaAction | JavaState) else value
        setattr(getattr(self.fighter, part) if part else self.fighter, field, number)

    return set_field


class CharacterData(JavaObject):
    """struct.CharacterData"""

    fighter: Fighter
    seat: int
    frame: "FrameData"
    _own_keys: KeyLists | None = None

    def __init__(self, other: "CharacterData") -> None:
        vars(self).update(vars(other))

    def isPlayerNumber(self) -> bool:
        return not self.seat

    def getCenterX(self) -> int:
        body = self.fighter.body
        return int((body.left + body.right) / 2)

    def getCenterY(self) -> int:
        body = self.fighter.body
        return int((body.top + body.bottom) / 2)

    def getState(self) -> Any:
        return _STATES[self.fighter.state]

    def getAction(self) -> Any:
        return _ACTIONS[self.fighter.action]

    def getGraphicSizeX(self) -> int:
        return self.frame.rules.characters[self.seat].width

    def getGraphicSizeY(self) -> int:
        return self.frame.rules.characters[self.seat].height

    def getGraphicAdjustX(self) -> int:
        return self.frame.rules.characters[self.seat].pivot

    def getAttack(self) -> AttackData:
        fighter = self.fighter
        if not fighter.attacking or (action := fighter.attack_action) is Action.NEUTRAL:
            return _attack_of(_NO_ATTACK, _ABSENT)
        row = self.frame.rules.characters[self.seat].motions[action].attack
        speed = row.speed_x if fighter.facing_right else -row.speed_x
        shot = Projectile(fighter.attack_box, self.seat, action, speed, fighter.attack_age)
        return _attack_of(row, shot)

    def setAttack(self, attack: AttackData | None) -> None:
        fighter = self.fighter = self.fighter.copy()
        shot = attack.shot if attack else _ABSENT
        fighter.attacking, fighter.attack_action = True, shot.action
        fighter.attack_age, fighter.attack_box = shot.age, shot.box

    def getInputCommand(self) -> LinkedList:
        return LinkedList(map(key_of, self.keys_in(WAITING)))

    def getProcessedCommand(self) -> LinkedList:
        return LinkedList(map(key_of, self.keys_in(PROCESSED)))

    def setInputCommand(self, keys: Any) -> None:
        self._replace_keys(WAITING, keys)

    def setProcessedCommand(self, keys: Any) -> None:
        self._replace_keys(PROCESSED, keys)

    def keys_in(self, number: int) -> list[int]:
        """This fighter's keys that are WAITING, or PROCESSED."""
        lists = self._key_lists()
        return (lists[lists // LIST == number + self.seat] % LIST).tolist()  # type: ignore[no-any-return]

    def _key_lists(self) -> KeyLists:
        return self.frame.key_lists() if self._own_keys is None else self._own_keys

    def _replace_keys(self, number: int, keys: Any) -> None:
        lists, number = self._key_lists(), number + self.seat
        items = [key.bits + LIST * number for key in items_of(keys)]
        self._own_keys = np.array([*lists[lists // LIST != number], *items], np.int64)

    getHp, setHp = getter("fighter.hp"), _setter("hp")
    getEnergy, setEnergy = getter("fighter.energy"), _setter("energy")
    getX, setX = getter("fighter.x"), _setter("x")
    getY, setY = getter("fighter.y"), _setter("y")
    getLeft, setLeft = getter("fighter.body.left"), _setter("left", "body")
    getRight, setRight = getter("fighter.body.right"), _setter("right", "body")
    getTop, setTop = getter("fighter.body.top"), _setter("top", "body")
    getBottom, setBottom = getter("fighter.body.bottom"), _setter("bottom", "body")
    getSpeedX, setSpeedX = getter("fighter.speed_x"), _setter("speed_x")
    getSpeedY, setSpeedY = getter("fighter.speed_y"), _setter("speed_y")
    isFront, setFront = getter("fighter.facing_right"), _setter("facing_right")
    isControl, setControl = getter("fighter.control"), _setter("control")
    isHitConfirm, setHitConfirm = getter("fighter.hit_confirm"), _setter("hit_confirm")
    getRemainingFrame, setRemainingFrame = getter("fighter.remaining"), _setter("remaining")
    getHitCount, setHitCount = getter("fighter.hit_count"), _setter("hit_count")
    getLastHitFrame, setLastHitFrame = getter("fighter.last_hit_frame"), _setter("last_hit_frame")
    setState, setAction = _setter("state"), _setter("action")


class FrameData(JavaObject):
    """struct.FrameData. Without a fight it is an empty frame. Its fight is never changed."""

    fight: Fight | None = None
    number = round = -1
    rules: Rules
    simulated_keys: KeyLists | None = None

    def __init__(self, *parts: Any) -> None:
        if len(parts) == 1:
            vars(self).update(vars(parts[0]))
        elif parts:
            self._assemble(*parts)

    def getEmptyFlag(self) -> bool:
        return self.fight is None

    def getFramesNumber(self) -> int:
        return self.number

    def getRound(self) -> int:
        return self.round

    def getRemainingFramesNumber(self) -> int:
        return ROUND_FRAMES - self.number

    def getRemainingTimeMilliseconds(self) -> int:
        return _milliseconds_left(self.number)

    def getRemainingTime(self) -> int:
        return -(-_milliseconds_left(self.number) // 1000)

    def getCharacter(self, first: bool) -> CharacterData | None:
        if self.fight is None:
            return None
        character = _new(CharacterData)
        character.seat = seat = 0 if first else 1
        character.fighter, character.frame = self.fight.fighters[seat], self
        return character

    def getDistanceX(self) -> int:
        fighters = self.filled().fighters
        one, other = fighters[0].body, fighters[1].body
        return abs(int((one.left + one.right) / 2) - int((other.left + other.right) / 2))

    def getDistanceY(self) -> int:
        fighters = self.filled().fighters
        one, other = fighters[0].body, fighters[1].body
        return abs(int((one.top + one.bottom) / 2) - int((other.top + other.bottom) / 2))

    def getProjectiles(self) -> LinkedList:
        return self._projectiles_of((0, 1))

    def getProjectilesByP1(self) -> LinkedList:
        return self._projectiles_of((0,))

    def getProjectilesByP2(self) -> LinkedList:
        return self._projectiles_of((1,))

    def filled(self) -> Fight:
        """Its fight, for a call that fails on an empty frame."""
        if self.fight is None:
            raise JavaError("NullPointerException: the frame is empty.")
        return self.fight

    def key_lists(self) -> KeyLists:
        """In a real frame, no keys wait, and each frame played has left a blank processed one."""
        if self.simulated_keys is None:
            return _blank_keys(min(self.number + 1, HISTORY_FRAMES))
        return self.simulated_keys

    def _projectiles_of(self, seats: tuple[int, ...]) -> LinkedList:
        found = LinkedList()
        if self.fight is not None and (count := self.fight.projectile_count):
            for shot in self.fight.projectiles[:count]:
                if shot.owner in seats:
                    row = self.rules.characters[shot.owner].motions[shot.action].attack
                    found.offer(_attack_of(row, shot))
        return found

    def _assemble(
        self, characters: Sequence[CharacterData], number: int, round_: int, projectiles: Any
    ) -> None:
        shots = tuple(attack.shot for attack in items_of(projectiles))
        fighters = characters[0].fighter, characters[1].fighter
        self.fight = Fight(fighters, number, projectile_count=len(shots), projectiles=shots)
        self.number, self.round, self.rules = number, round_, characters[0].frame.rules
        lists = [(seat, kind) for seat in (0, 1) for kind in (WAITING, PROCESSED)]
        keys = [it + LIST * (n + seat) for seat, n in lists for it in characters[seat].keys_in(n)]
        self.simulated_keys = np.array(keys, np.int64)


def frame_of(rules: Rules, fight: Fight, round_: int) -> FrameData:
    """A FrameData that reads a fight."""
    frame = _new(FrameData)
    frame.rules, frame.fight, frame.number, frame.round = rules, fight, fight.frame, round_
    return frame


@cache
def _blank_keys(count: int) -> KeyLists:
    return np.repeat(LIST * np.array([PROCESSED, PROCESSED + 1], np.int64), count)


@cache
def _milliseconds_left(frame: int) -> int:
    """The engine works this out in 32-bit floats, whose rounding shows."""
    passed = np.float32(frame) / np.float32(FRAMES_PER_SECOND) * np.float32(1000)
    return 1000 * ROUND_FRAMES // FRAMES_PER_SECOND - int(passed)
