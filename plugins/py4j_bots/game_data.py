"""The engine's GameData, MotionData and ScreenData."""
# ruff: noqa: N802, N815  (Java names the methods)

from functools import cached_property
from operator import attrgetter
from typing import Any

from sparring.fightingice import Action, Rules
from sparring.fightingice.rules.tables import FLOOR, MAX_ENERGY, STAGE_WIDTH, Motion
from sparring.plugins.official_ais import hp_limits
from sparring.plugins.py4j_bots.frames import area_of, refuse_setters
from sparring.plugins.py4j_bots.java_util import LinkedList
from sparring.plugins.py4j_bots.objects import JavaObject, JavaState, getter, refuse
from sparring.plugins.py4j_bots.simulator import Simulator

_NUMBERS = {
    **{"frameNumber": "frames", "speedX": "speed_x", "speedY": "speed_y"},
    **{"attackSpeedX": "attack.speed_x", "attackSpeedY": "attack.speed_y"},
    **{"attackStartUp": "attack.startup", "attackActive": "attack.active"},
    **{"attackHitDamage": "attack.damage", "attackGuardDamage": "attack.guard_damage"},
    **{"attackStartAddEnergy": "attack.start_energy", "attackHitAddEnergy": "attack.hit_energy"},
    **{"attackGuardAddEnergy": "attack.guard_energy", "attackGiveEnergy": "attack.victim_energy"},
    **{"attackImpactX": "attack.impact_x", "attackImpactY": "attack.impact_y"},
    **{"attackGiveGuardRecov": "attack.guard_frames", "attackType": "attack.kind"},
    **{"cancelAbleFrame": "cancel_frame", "cancelAbleMotionLevel": "cancel_level"},
    "motionLevel": "level",
}
_SWITCHES = {"attackDownProp": "attack.knocks_down", "control": "control", "landingFlag": "lands"}
_PLAIN = _NUMBERS | _SWITCHES
_read_plain = attrgetter(*_PLAIN.values())


class MotionData(JavaObject):
    """struct.MotionData, and fighting.Motion, whose getters are the same."""

    public_fields = frozenset({*_PLAIN, "actionName", "state", "characterHitArea", "attackHitArea"})

    def __init__(self, action: Action, motion: Motion) -> None:
        vars(self).update(zip(_PLAIN, _read_plain(motion), strict=True))
        self.actionName, self.state = action.name, JavaState.members[motion.state]
        self.characterHitArea, self.attackHitArea = area_of(motion.body), area_of(motion.attack.box)


for _field in MotionData.public_fields:
    _verb = "is" if _field in _SWITCHES else "get"
    setattr(MotionData, _verb + _field[0].upper() + _field[1:], getter(_field))
refuse_setters(MotionData)


class GameData(JavaObject):
    """struct.GameData. An AI may make one with no arguments, to stand for the one to come."""

    rules: Rules
    ai_names: list[str]

    def getMotionData(self, first: bool) -> LinkedList:
        return LinkedList(self._motions[not first])

    def getStageWidth(self) -> int:
        return STAGE_WIDTH

    def getStageHeight(self) -> int:
        return FLOOR

    def getMaxHP(self, first: bool) -> int:
        return hp_limits(self.rules.hp)[not first]

    def getMaxEnergy(self, first: bool) -> int:
        return MAX_ENERGY

    def getCharacterName(self, first: bool) -> str:
        return self.rules.names[not first]

    def getAiName(self, first: bool) -> str:
        return self.ai_names[not first]

    def getSimulator(self) -> Simulator:
        return Simulator(self)

    @cached_property
    def _motions(self) -> list[list[MotionData]]:
        return [[*map(MotionData, Action, each.motions)] for each in self.rules.characters]

    getMotion = getMotionData


class ScreenData(JavaObject):
    """struct.ScreenData, where there is no screen."""

    def __init__(self, black: bool = False) -> None:
        self._black = black

    def getDisplayByteBufferAsBytes(
        self, width: int = STAGE_WIDTH, height: int = FLOOR, grey: bool = False
    ) -> bytes:
        if not self._black:
            self.getDisplayByteBuffer()
        return bytes(width * height * (1 if grey else 3))

    def getDisplayByteBuffer(self) -> Any:
        refuse(
            "the screen",
            "Use --engine 4.5 --realtime --window, or add :senseless=true for a black screen",
        )

    getDisplayBufferedImage = getDisplayByteBuffer
