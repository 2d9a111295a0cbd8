"""What the default prompt tells a model is true."""

import re

from fights import facing_off, put, terms_of

from sparring.bots.llm.prompts import describe_moves
from sparring.fightingice import Action
from sparring.fightingice.bot_api.round_loop import first_view


def hits(action, distance):
    simulation = facing_off()
    put(simulation.me, 100)
    put(simulation.opponent, 100 + distance)
    return simulation.play(action, frames=150) > 0


def test_attacks_reach_as_far_as_it_says():
    view = first_view(terms_of().rules())
    ranges = re.findall(r"(\w+): .*range (\d+)", describe_moves(view))
    assert len(ranges) == 17
    for name, reach in ranges:
        assert hits(Action[name], int(reach) - 5), name
        # One that leaves the ground is not slowed, and flies further.
        assert view.my_motions[Action[name]].speed_y or not hits(Action[name], int(reach) + 5), name
