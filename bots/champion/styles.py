"""The reward of each style. One network learns every style, and takes the style as an input."""

from enum import IntEnum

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
_SPEEDRUN_HP_LOST, _SPEEDRUN_FRAME, _SPEEDRUN_FAILURE = 0.001, 0.005, 5.0
_RANGE_FRAME, _CORNERED_FRAME, _COMBO, _PROJECTILE, _ANTI_AIR = 0.001, 0.001, 0.4, 0.15, 0.1
_IS_PROJECTILE = np.isin(np.arange(len(Action)), STYLE_PROJECTILES)


class Style(IntEnum):
    """The styles of play, one for each league."""

    STANDARD = 0
    SPEEDRUNNING = 1
    RUSHDOWN = 2
    ZONING = 3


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
def reward(style: int, counters: StyleCounters, rules: Rules, fight: Fight, seat: int) -> float:
    """Return a seat's reward for the frame just played. Call it after every frame."""
    me, opponent = fight.fighters[seat], fight.fighters[1 - seat]
    my_hp, their_hp = _hp_of(rules, me), _hp_of(rules, opponent)
    dealt, taken = counters.their_hp - their_hp, counters.my_hp - my_hp
    over = round_over(rules, fight)
    if style == Style.SPEEDRUNNING:
        failed = over and not my_hp > 0 >= their_hp
        total = HP * dealt - _SPEEDRUN_HP_LOST * taken - _SPEEDRUN_FRAME
        total -= _SPEEDRUN_FAILURE * failed
    else:
        total = HP * (dealt - taken) + (WIN * np.sign(my_hp - their_hp) if over else 0.0)
    if style == Style.RUSHDOWN:
        total += _rushdown(counters, me, opponent)
    elif style == Style.ZONING:
        total += _zoning(counters, me, opponent)
    set_counters(counters, rules, fight, seat)
    return total


@inlined
def _hp_of(rules: Rules, fighter: Fighter) -> int:
    return fighter.hp if rules.time_mode else max(fighter.hp, 0)


@inlined
def _rushdown(counters: StyleCounters, me: Fighter, opponent: Fighter) -> float:
    in_range = 1 if abs(me.x - opponent.x) <= STYLE_DISTANCE else -1
    cornered = opponent.body.left <= 0 or opponent.body.right >= STAGE_WIDTH
    combo = counters.hit_count < STYLE_COMBO_HITS <= me.hit_count
    return _RANGE_FRAME * in_range + _CORNERED_FRAME * cornered + _COMBO * combo


@inlined
def _zoning(counters: StyleCounters, me: Fighter, opponent: Fighter) -> float:
    in_range = 1 if abs(me.x - opponent.x) >= STYLE_DISTANCE else -1
    fired = me.action != counters.action and _IS_PROJECTILE[me.action]
    anti_air = me.hit_count > counters.hit_count and opponent.state == State.AIR
    return _RANGE_FRAME * in_range + _PROJECTILE * fired + _ANTI_AIR * anti_air
