"""The reward of each style. The networks take the style as an input."""

from enum import IntEnum
from typing import Literal

import numpy as np

from sparring.core.jit import inlined
from sparring.core.records import Record, record
from sparring.fightingice import (
    STAGE_WIDTH,
    STYLE_COMBO_HITS,
    STYLE_DISTANCE,
    STYLE_PROJECTILES,
    Action,
    Fight,
    Fighter,
    Rules,
    State,
    round_over,
)

DISCOUNT = 0.999
"""The discount factor (gamma) for one frame."""
HP = 0.01
WIN = 1.0
StyleName = Literal["standard", "speedrunning", "rushdown", "zoning"]
_IS_PROJECTILE = np.isin(np.arange(len(Action)), STYLE_PROJECTILES)
_STUNS = Action.STAND_RECOV, Action.CROUCH_RECOV, Action.AIR_RECOV, Action.THROW_SUFFER
_IS_STUNNED = np.isin(np.arange(len(Action)), _STUNS).astype(float)


class Style(IntEnum):
    """The styles of play, one for each league."""

    STANDARD = 0
    SPEEDRUNNING = 1
    RUSHDOWN = 2
    ZONING = 3


@record
class Rewards(Record):
    """What each event is worth in one style."""

    dealt: float
    taken: float
    """`dealt` and `taken` are for each HP."""
    win: float
    """A lost round is worth as much less."""
    no_knockout: float
    near: float
    far: float
    cornered: float
    """`near`, `far` and `cornered` are for each frame."""
    combo: float
    projectile: float
    anti_air: float
    stun: float
    """For each frame that the opponent reels from a hit. The fighter's own such frames cost it."""


# No frame of a style may be worth more than 0, or it would pay to drag a round out.
REWARDS = {
    Style.STANDARD: Rewards(HP, -HP, WIN),
    Style.SPEEDRUNNING: Rewards(HP, -0.001, no_knockout=-5, near=-0.005, far=-0.005),
    Style.RUSHDOWN: Rewards(HP, -HP, WIN, near=-0.003, far=-0.008, cornered=0.003, combo=0.5),
    Style.ZONING: Rewards(HP, -HP, 2, near=-0.009, far=-0.003, projectile=0.05, anti_air=0.08),
}


@record
class StyleCounters(Record):
    """The values from the previous frame that the reward is computed against."""

    my_hp: int
    their_hp: int
    hit_count: int
    action: int


@inlined
def set_counters(counters: StyleCounters, rules: Rules, fight: Fight, seat: int) -> None:
    """Store this frame's values, so that the next reward counts from here."""
    me, opponent = fight.fighters[seat], fight.fighters[1 - seat]
    counters.my_hp, counters.their_hp = _hp_of(rules, me), _hp_of(rules, opponent)
    counters.hit_count, counters.action = me.hit_count, me.action


@inlined
def reward(worth: Rewards, counters: StyleCounters, rules: Rules, fight: Fight, seat: int) -> float:
    """Return a seat's reward for the frame just played. Call it after every frame."""
    me, opponent = fight.fighters[seat], fight.fighters[1 - seat]
    my_hp, their_hp = _hp_of(rules, me), _hp_of(rules, opponent)
    total = worth.dealt * (counters.their_hp - their_hp) + worth.taken * (counters.my_hp - my_hp)
    if round_over(rules, fight):
        total += worth.win * np.sign(my_hp - their_hp)
        total += worth.no_knockout * (not my_hp > 0 >= their_hp)
    total += worth.near if abs(me.x - opponent.x) <= STYLE_DISTANCE else worth.far
    total += worth.cornered * (opponent.body.left <= 0 or opponent.body.right >= STAGE_WIDTH)
    total += worth.combo * (counters.hit_count < STYLE_COMBO_HITS <= me.hit_count)
    total += worth.projectile * (me.action != counters.action and _IS_PROJECTILE[me.action])
    total += worth.anti_air * (me.hit_count > counters.hit_count and opponent.state == State.AIR)
    total += worth.stun * (_IS_STUNNED[opponent.action] - _IS_STUNNED[me.action])
    set_counters(counters, rules, fight, seat)
    return total  # type: ignore[no-any-return]


@inlined
def _hp_of(rules: Rules, fighter: Fighter) -> int:
    return fighter.hp if rules.time_mode else max(fighter.hp, 0)
