"""A py4j AI that plays at random, and notes all that the engine's classes tell it."""
# ruff: noqa: N802

from random import Random

from py4j.java_gateway import get_field, set_field

FRAME = "getEmptyFlag getFramesNumber getRound getRemainingFramesNumber getRemainingTime"
FRAME += " getRemainingTimeMilliseconds"
CHARACTER = """isPlayerNumber isFront isControl getHp getEnergy getX getY getLeft getRight getTop
    getBottom getCenterX getCenterY getSpeedX getSpeedY getState getAction getRemainingFrame
    getGraphicSizeX getGraphicSizeY getGraphicAdjustX isHitConfirm getHitCount getLastHitFrame"""
ATTACK = """isPlayerNumber isDownProp isProjectile getCurrentFrame getPlayerNumber getSpeedX
    getSpeedY getStartUp getActive getHitDamage getGuardDamage getStartAddEnergy getHitAddEnergy
    getGuardAddEnergy getGiveEnergy getImpactX getImpactY getGiveGuardRecov getAttackType
    getSettingSpeedX getSettingSpeedY"""
MOTION = """getActionName getFrameNumber getSpeedX getSpeedY getState getAttackSpeedX
    getAttackSpeedY getAttackStartUp getAttackActive getAttackHitDamage getAttackGuardDamage
    isControl getAttackStartAddEnergy getCancelAbleFrame getAttackHitAddEnergy
    getAttackGuardAddEnergy getAttackGiveEnergy getAttackImpactX getAttackImpactY
    getAttackGiveGuardRecov getAttackType isAttackDownProp getCancelAbleMotionLevel getMotionLevel
    isLandingFlag"""
AREA = "getLeft getRight getTop getBottom"
COMMANDS = ["FOR_JUMP _B B B", "6 6 6", "R _ A", "LD  2 _", "", " ", "2 3 6 _ C ", "_ _ B"]


def read(target, getters):
    return [str(getattr(target, name)()) for name in getters.split()]


def failure_of(call, *arguments):
    try:
        return str(call(*arguments))
    except Exception:
        return "fails"


class Probe:
    notes = {True: [], False: []}

    def __init__(self, gateway, every: int = 40):
        self.gateway, self.jvm, self.every = gateway, gateway.jvm, every
        self.actions = list(self.jvm.enumerate.Action.values())
        self.names = [it.name() for it in self.actions]

    def initialize(self, game, first):
        self.first, self.rng, self.calls = first, Random(first), 0
        self.notes[first] = []
        self.note, self.simulator = self.notes[first].append, game.getSimulator()
        self.key, self.center = self.jvm.struct.Key(), self.jvm.aiinterface.CommandCenter()
        self.note([game.getMaxHP(first), game.getMaxEnergy(first), game.getCharacterName(first)])
        self.note(read(game, "getStageWidth getStageHeight"))
        for motion in game.getMotionData(first)[23:]:
            areas = motion.getCharacterHitArea(), get_field(motion, "attackHitArea")
            self.note([read(motion, MOTION), *(read(it, AREA) for it in areas)])
        self.note_collections()
        return 0

    def getInformation(self, frame, control):
        self.frame, self.calls = frame, self.calls + 1
        self.center.setFrameData(frame, self.first)
        self.note([frame.getFramesNumber(), frame.getRemainingTimeMilliseconds(), control])

    def processing(self):
        if self.frame.getEmptyFlag():
            if self.calls % 7 == 0:
                set_field(self.key, self.rng.choice("ABDLR"), self.rng.random() < 0.5)
                self.note([read(self.frame, FRAME), failure_of(self.frame.getDistanceX)])
            return
        if self.calls % self.every == 0:
            self.note_frame(frame := self.frame)
            for _ in range(3):
                frame = self.edited(frame) if self.rng.random() < 0.3 else frame
                plans, frames = (self.plan(), self.plan()), self.rng.choice([0, 1, 2, 17, 60, 130])
                self.note_frame(frame := self.simulator.simulate(frame, self.first, *plans, frames))
        if not self.center.getSkillFlag():
            choices = [*self.names, *COMMANDS, *["DASH"] * 20]
            self.center.commandCall(self.rng.choice(choices))
        self.key = self.center.getSkillKey()

    def input(self):
        return self.key

    def roundEnd(self, *result):
        self.note(result)

    def plan(self):
        if self.rng.random() < 0.25:
            return None
        plan = self.jvm.java.util.ArrayDeque()
        for action in self.rng.choices(self.actions, k=self.rng.randrange(6)):
            plan.add(action)
        return plan

    def edited(self, frame):
        characters = self.gateway.new_array(self.jvm.struct.CharacterData, 2)
        for seat in 0, 1:
            characters[seat] = character = frame.getCharacter(seat == 0)
            character.setEnergy(300)
            character.setX(self.rng.randrange(200, 400))
        return self.jvm.struct.FrameData(characters, 100, 1, frame.getProjectiles())

    def note_frame(self, frame):
        self.note(read(frame, f"{FRAME} getDistanceX getDistanceY"))
        self.note([len(frame.getProjectilesByP1()), frame.getProjectilesByP2().size()])
        attacks = list(frame.getProjectiles())
        for character in frame.getCharacter(True), frame.getCharacter(False):
            self.note(read(character, CHARACTER))
            attacks.append(character.getAttack())
            for keys in character.getInputCommand(), character.getProcessedCommand():
                self.note([len(keys), [it.getLever(True) for it in (*keys[:2], *keys[-2:])]])
        for attack in attacks:
            areas = attack.getCurrentHitArea(), attack.getSettingHitArea()
            self.note([read(attack, ATTACK), *(read(it, AREA) for it in areas)])

    def note_collections(self):
        util, air = self.jvm.java.util, self.jvm.enumerate.State.AIR
        self.note(
            [air == "AIR", air == 2, air == self.jvm.enumerate.State.valueOf("AIR"), f"{air}"]
        )
        queue, items, table = util.ArrayDeque(), util.LinkedList(), util.HashMap()
        self.note([bool(queue), bool(items), queue.poll(), failure_of(queue.getFirst)])
        for number in 3, 1, 2, 1:
            queue.push(number)
            items.append(number)
        self.note([queue.pop(), items.pop(), queue.remove(2), items.index(9), items.remove(1)])
        self.note([str(queue), str(items), items[-1], failure_of(items.get, -1)])
        for name in self.names[:20]:
            table[name] = len(name)
        self.note([list(table), table["none"], "AIR" in table])
        self.key.U = True
        self.note(self.jvm.struct.Key(self.key).getLever(True))

    class Java:
        implements = ["aiinterface.AIInterface"]
