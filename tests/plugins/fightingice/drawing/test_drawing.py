"""The numbers that a fight is drawn from."""

from itertools import accumulate
from random import Random

import numpy as np
import pytest
from fights import held_keys, play_keys, terms_of

from sparring.fightingice import Action, Fight, Key, Simulation
from sparring.fightingice.replays.recording import RecordedRound, Recording
from sparring.plugins.fightingice.drawing.film import FightDrawing, film_of, setting_of, snapshot_of
from sparring.plugins.fightingice.states import round_states

SIDES = "left", "right", "top", "bottom"


def unpacked(packed):
    values, ends = np.repeat(packed["changes"], packed["repeats"]).cumsum(), packed["lengths"]
    parts = np.split(values, list(accumulate(ends.values()))[:-1])
    columns = dict(zip(ends, parts, strict=True))
    for prefix in {"", "attack_"} & {name.removesuffix("left") for name in columns}:
        columns[f"{prefix}right"] = columns[f"{prefix}left"] + columns[f"{prefix}width"]
        columns[f"{prefix}bottom"] = columns[f"{prefix}top"] + columns[f"{prefix}height"]
    return columns


def random_round(seed, frames=3600):
    keys = [held_keys(Random(seed + seat), frames) for seat in (0, 1)]
    return RecordedRound(np.array(keys, np.uint8).T, None, None)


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


@pytest.mark.parametrize("rule_set", ["4.5", "7.1"])
def test_each_drop_in_hp_has_a_box_that_touched_the_victim(rule_set):
    rounds = [random_round(seed) for seed in (0, 2, 4)]
    for shown in film_of(Recording(terms_of(hp=(0, 0), rule_set=rule_set), rounds)).data["rounds"]:
        fighters = list(map(unpacked, shown["fighters"]))
        assert len(shown["hits"]) > 10
        for seat, victim in enumerate(reversed(fighters)):
            hits = [hit for hit in shown["hits"] if hit.seat == seat]
            assert sum(hit.damage for hit in hits) == -victim["hp"][-1]
            for hit in hits:
                left, right, top, bottom = (victim[side][hit.picture - 1] for side in SIDES)
                assert max(left - hit.right, hit.left - right, top - hit.bottom) <= 0
                assert hit.top <= bottom


def test_a_snapshot_is_painted_as_its_frame_of_the_film_and_the_box_that_landed_is_drawn():
    canvas_type = pytest.importorskip("sparring.plugins.canvas").Canvas
    recording = Recording(terms_of(hp=(0, 0)), [random_round(0, 1200)])
    film, (states,) = film_of(recording), round_states(recording)
    hit = film.data["rounds"][0]["hits"][0]
    canvas = canvas_type(FightDrawing(), FightDrawing.size)
    canvas.load("painter", film.data, ["one", "two"])
    before, landed = (canvas.paint(hit.picture + it, {"boxes": True}) for it in (-1, 0))
    edge = hit.top, (hit.left + hit.right) // 2
    assert landed[edge].tolist() == [0xFD, 0xE0, 0x47, 0xFF] != before[edge].tolist()

    canvas.load("fightPainter", setting_of(recording.terms), ["one", "two"])
    fight = Fight.from_buffer_copy(states[hit.picture - 1].tobytes())
    assert (canvas.paint(snapshot_of(fight), {"boxes": True, "round": 1}) == before).all()
