"""Reading what models really write."""

import pytest

from sparring.bots.llm.answers import parse_actions
from sparring.fightingice import Action
from sparring.fightingice.bot_api.macros import ORDERS


@pytest.mark.parametrize(
    ("answer", "meant"),
    [
        ('{"actions": ["DASH", "STAND_B"]}', "DASH STAND_B"),
        ('```json\n{\n "actions": [\n "jump",\n "air_db"\n]}\n```', "JUMP AIR_DB"),
        ('{"actions": ["DASH", "STAND_B", "CRO', "DASH STAND_B"),
        ("1. **STAND\\_FB**\n2. **CROUCH\\_B**", "STAND_FB CROUCH_B"),
        ("stand-a, Crouch B; forward walk", "STAND_A CROUCH_B FORWARD_WALK"),
        ("I would jump.", "JUMP"),
        ("Block!", "STAND_GUARD"),
        ("They stand in the air, so I use STAND_F_D_DFA.", "STAND_F_D_DFA"),
        ("<think>THROW_A? No.</think>\nBACK_STEP", "BACK_STEP"),
        ("<think>Maybe THROW_A, or", ""),
        ("Not STAND_A, it is short.\nAction: STAND_B\nAction: DASH", "STAND_B DASH"),
        ("STAND_D_DF_FZ, HADOUKEN, STAND_RECOV, NEUTRAL, DOWN", ""),
        ("I understand. The dashboard is fair.", ""),
        ("JUMP JUMP", "JUMP JUMP"),
        ("", ""),
    ],
)
def test_messy_answers(answer, meant):
    assert [action.name for action in parse_actions(answer)] == meant.split()


@pytest.mark.parametrize("spell", [str, str.lower, lambda name: name.replace("_", " ").title()])
def test_every_order_is_read_back(spell):
    orders = sorted(ORDERS - {Action.NEUTRAL})
    assert parse_actions(", ".join(spell(action.name) for action in orders)) == orders
