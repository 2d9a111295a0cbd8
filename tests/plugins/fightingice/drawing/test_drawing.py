"""The numbers that a fight is drawn from."""

from itertools import accumulate
from random import Random

import numpy as np
from fights import held_keys, play_keys, terms_of

from sparring.fightingice import Action, Key, Simulation
from sparring.fightingice.replays.recording import RecordedRound, Recording
from sparring.plugins.fightingice.drawing.film import film_of

SIDES = "left", "right", "top", "bottom"


def unpacked(columns):
    return {name: list(accumulate(changes)) for name, changes in columns.items()}


def test_only_real_attacks_and_projectiles_have_boxes():
    keys = held_keys(Random(0), 2000) + [Key.DOWN, Key.DOWN | Key.RIGHT, Key.RIGHT | Key.A] * 200
    terms = terms_of(hp=(0, 0))
    recorded = RecordedRound(np.array([(key, 0) for key in keys], np.uint8), None, None)
    (round_,) = film_of(Recording(terms, [recorded])).data["rounds"]
    first, second = map(unpacked, round_["fighters"])
    flying = unpacked(round_["projectiles"])
    assert not any(second["attacking"])
    striking = {
        action for action, on in zip(first["action"], first["attacking"], strict=True) if on
    }
    assert min(striking) >= Action.THROW_A
    assert flying["ends"][-1] > 0

    fight, boxes = Simulation.new_round(terms.rules()), []
    for frame, key in enumerate(keys):
        play_keys(fight, int(key))
        assert all(first[side][frame] == getattr(fight.me.body, side) for side in SIDES)
        if first["attacking"][frame]:
            assert first["attack_right"][frame] == fight.me.attack_box.right
        boxes += [tuple(getattr(each.box, side) for side in SIDES) for each in fight.projectiles]
        assert flying["ends"][frame] == len(boxes)
    assert list(zip(*(flying[side] for side in SIDES), strict=True)) == boxes
