"""The simulator against recordings of the real engines."""

import csv
import gzip
from operator import attrgetter

import pytest
from fights import play_keys, terms_of

from sparring.fightingice import Simulation

FIELDS = {
    **{name: name for name in ("hp", "energy", "x", "y", "speed_x", "speed_y", "control")},
    **{name: name for name in ("hit_confirm", "hit_count", "last_hit_frame")},
    **{name: f"body.{name}" for name in ("left", "right", "top", "bottom")},
    "front": "facing_right",
    "remaining_frame": "remaining",
}
numbers_of = attrgetter(*FIELDS.values())


@pytest.mark.parametrize(("rule_set", "count"), [("4.5", 18), ("7.1", 6)])
def test_every_field_of_every_frame_agrees(shared, rule_set, count):
    traces = sorted((shared / "fightingice/traces" / rule_set).glob("*.csv.gz"))
    assert len(traces) == count
    for trace in traces:
        first, second, _ = trace.name.split("-")
        data = shared / "fightingice/characters"
        with gzip.open(trace, "rt") as file:
            check(terms_of(first, second, data, rule_set=rule_set).rules(), file, trace.name)


def check(rules, file, name):
    rows = csv.DictReader(file)
    checked = {
        f"{p}_{field}" for p in ("p1", "p2") for field in (*FIELDS, "key", "state", "action")
    }
    assert set(rows.fieldnames) == {"round", "frame", "projectiles", *checked}
    fight = None
    for row in rows:
        where = name, row["round"], row["frame"]
        if fight is None or fight.over:
            fight = Simulation.new_round(rules)
        play_keys(fight, int(row["p1_key"]), int(row["p2_key"]))
        assert fight.fight.frame == int(row["frame"]), where
        assert len(fight.projectiles) == int(row["projectiles"]), where
        for p, fighter in zip(("p1", "p2"), fight.fight.fighters, strict=True):
            assert numbers_of(fighter) == tuple(int(row[f"{p}_{it}"]) for it in FIELDS), where
            assert fighter.state.name == row[f"{p}_state"], where
            assert fighter.action.name == row[f"{p}_action"], where
    assert fight.over
