"""The names of the game: actions, states and keys."""

from enum import IntEnum, IntFlag, auto


class Action(IntEnum):
    """The rows of Motion.csv, in order. D, DF, F, DB and B in a name spell its lever gesture."""

    NEUTRAL = 0
    STAND = auto()
    FORWARD_WALK = auto()
    DASH = auto()
    BACK_STEP = auto()
    CROUCH = auto()
    JUMP = auto()
    FOR_JUMP = auto()
    BACK_JUMP = auto()
    AIR = auto()
    STAND_GUARD = auto()
    CROUCH_GUARD = auto()
    AIR_GUARD = auto()
    STAND_GUARD_RECOV = auto()
    CROUCH_GUARD_RECOV = auto()
    AIR_GUARD_RECOV = auto()
    STAND_RECOV = auto()
    CROUCH_RECOV = auto()
    AIR_RECOV = auto()
    CHANGE_DOWN = auto()
    DOWN = auto()
    RISE = auto()
    LANDING = auto()
    THROW_A = auto()
    THROW_B = auto()
    THROW_HIT = auto()
    THROW_SUFFER = auto()
    STAND_A = auto()
    STAND_B = auto()
    CROUCH_A = auto()
    CROUCH_B = auto()
    AIR_A = auto()
    AIR_B = auto()
    AIR_DA = auto()
    AIR_DB = auto()
    STAND_FA = auto()
    STAND_FB = auto()
    CROUCH_FA = auto()
    CROUCH_FB = auto()
    AIR_FA = auto()
    AIR_FB = auto()
    AIR_UA = auto()
    AIR_UB = auto()
    STAND_D_DF_FA = auto()
    STAND_D_DF_FB = auto()
    STAND_F_D_DFA = auto()
    STAND_F_D_DFB = auto()
    STAND_D_DB_BA = auto()
    STAND_D_DB_BB = auto()
    AIR_D_DF_FA = auto()
    AIR_D_DF_FB = auto()
    AIR_F_D_DFA = auto()
    AIR_F_D_DFB = auto()
    AIR_D_DB_BA = auto()
    AIR_D_DB_BB = auto()
    STAND_D_DF_FC = auto()


class State(IntEnum):
    """A fighter's posture. Nothing hits one that is DOWN."""

    STAND = 0
    CROUCH = 1
    AIR = 2
    DOWN = 3


class AttackKind(IntEnum):
    """Which guards stop an attack."""

    NONE = 0
    HIGH = 1
    """Any guard."""
    OVERHEAD = 2
    """A standing or air guard."""
    LOW = 3
    """A crouching guard."""
    THROW = 4


class Key(IntFlag):
    """The keys of one frame. Directions are the screen's, not the fighter's."""

    NONE = 0
    A = 1
    B = 2
    C = 4
    DOWN = 8
    LEFT = 16
    RIGHT = 32
    UP = 64
