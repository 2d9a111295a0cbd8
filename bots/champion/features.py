"""The networks' input. The policy is given a delayed view, and the value network a true state."""

from typing import Annotated

import numpy as np

from sparring.bots.champion.reach import Lookahead, look_ahead
from sparring.bots.champion.styles import Style
from sparring.bots.common.action_space import InputState, Phase
from sparring.core.intrinsics import assign, blank
from sparring.core.jit import compiled, inlined
from sparring.core.records import Float32, Record, record
from sparring.fightingice import (
    GROUND_ACTIONS,
    ROUND_FRAMES,
    STAGE_WIDTH,
    Action,
    Fight,
    Rules,
    View,
    distance_in,
)
from sparring.fightingice.features import Features, describe_delay, describe_fight, scaled

FULL_HP = 400
SCRIPTED = len(Style)
"""The opponent style that stands for a scripted bot."""
_SPECIALS = np.array([each for each in GROUND_ACTIONS if each >= Action.STAND_D_DF_FA], np.uint8)
_BANDS, _BAND_WIDTH = 12, 45
# Each of these is the amount that is scaled to 1.
_SMALL_LEAD, _LOW_HP, _LOW_ENERGY, _COST, _DAMAGE, _WALL = 60, 100, 60, 200, 120, 120
_LAST_FRAMES, _INTERRUPT_FRAMES = 400, 20


@record
class SpecialMove(Record):
    """Cost and damage of a special move. Together they identify the character."""

    cost: Float32
    damage: Float32


@record
class FighterExtras(Record):
    """The inputs about one fighter that the standard Features lack."""

    low_energy: Float32
    low_hp: Float32
    wall: Float32
    lookahead: Lookahead
    specials: Annotated[list[SpecialMove], len(_SPECIALS)]


@record
class NetworkInput(Record):
    """The input vector of both networks. Every number lies from -1 to 1."""

    features: Features
    me: FighterExtras
    opponent: FighterExtras
    distance: Annotated[list[Float32], _BANDS]
    """The distance as a soft one-hot vector, split between the two nearest bands."""
    lead: Float32
    ending: Float32
    version_7_1: Float32
    style: Annotated[list[Float32], len(Style)]
    phase: Annotated[list[Float32], len(Phase)]
    interrupted: Float32
    """`phase` and `interrupted` are set only for the policy."""
    their_style: Annotated[list[Float32], len(Style) + 1]
    """The opponent's style, one-hot. It is set only for the value network."""


INPUT_SIZE = NetworkInput.dtype.itemsize // 4


@compiled
def encode_view(
    rules: Rules, view: View, inputs: InputState, now: Fight, style: int, out: NetworkInput
) -> None:
    """Write the policy's input at a decision. `now` is the estimated present."""
    _encode(rules, now, view.seat, style, out)
    describe_delay(view, out.features)
    out.phase[inputs.decision.phase] = 1
    if inputs.interrupt_frame:
        out.interrupted = 1 - scaled(now.frame - inputs.interrupt_frame, _INTERRUPT_FRAMES)


@inlined
def encode_state(
    rules: Rules, fight: Fight, seat: int, style: int, their_style: int, out: NetworkInput
) -> None:
    """Write the value network's input, from the true state."""
    _encode(rules, fight, seat, style, out)
    out.their_style[their_style] = 1


@compiled
def _encode(rules: Rules, fight: Fight, seat: int, style: int, out: NetworkInput) -> None:
    assign(out, blank(NetworkInput))
    describe_fight(rules, fight, seat, out.features)
    look_ahead(rules, fight, seat, out.me.lookahead, out.opponent.lookahead)
    my_hp, their_hp = _usual_hp(rules, fight, seat), _usual_hp(rules, fight, 1 - seat)
    out.features.me.hp, out.features.opponent.hp = my_hp / FULL_HP, their_hp / FULL_HP
    _encode_extras(rules, fight, seat, my_hp, out.me)
    _encode_extras(rules, fight, 1 - seat, their_hp, out.opponent)
    band, beyond = divmod(min(distance_in(fight), (_BANDS - 1) * _BAND_WIDTH - 1), _BAND_WIDTH)
    out.distance[band], out.distance[band + 1] = 1 - beyond / _BAND_WIDTH, beyond / _BAND_WIDTH
    out.lead = scaled(my_hp - their_hp, _SMALL_LEAD)
    out.ending = 1 - scaled(ROUND_FRAMES - fight.frame, _LAST_FRAMES)
    out.version_7_1 = rules.version_7_1
    out.style[style] = 1


@inlined
def _usual_hp(rules: Rules, fight: Fight, seat: int) -> int:
    """Map HP into the range seen in training, where the healthier fighter has at most 400."""
    hp, most = fight.fighters[seat].hp, max(fight.fighters[0].hp, fight.fighters[1].hp)
    if rules.time_mode:
        return max(FULL_HP + hp - most, _LOW_HP)
    return max(hp - max(most - FULL_HP, 0), min(hp, _LOW_HP), 0)


@inlined
def _encode_extras(rules: Rules, fight: Fight, seat: int, hp: int, out: FighterExtras) -> None:
    fighter = fight.fighters[seat]
    out.low_energy = 1 - scaled(fighter.energy, _LOW_ENERGY)
    out.low_hp = 1 - scaled(hp, _LOW_HP)
    out.wall = 1 - scaled(min(fighter.body.left, STAGE_WIDTH - fighter.body.right), _WALL)
    for index, action in enumerate(_SPECIALS):
        attack, special = rules.characters[seat].motions[action].attack, out.specials[index]
        special.cost = scaled(-attack.start_energy, _COST)
        special.damage = scaled(attack.damage, _DAMAGE)
