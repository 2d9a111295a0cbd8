"""The Style counters against the engine's own."""

import csv
import gzip
from itertools import groupby
from operator import itemgetter

import numpy as np
import pytest
from fights import terms_of

from sparring.fightingice.replays.recording import RecordedRound, Recording
from sparring.plugins.fightingice.leagues.counters import logged_counters, rushdown, zoning

# What engine 7.1's two trackers counted when it was given the keys of each trace. By round and
# seat: combos, distance and cornered frames, then projectiles, distance and anti-air hits.
COUNTED = {
    "GARNET-GARNET-guards": [
        [(0, 92, 552, 3, -92, 0), (0, 92, 696, 6, -92, 2)],
        [(0, 68, 492, 18, -64, 4), (0, 68, 287, 21, -64, 5)],
        [(0, 20, 547, 18, -20, 5), (0, 20, 289, 12, -20, 2)],
    ],
    "GARNET-GARNET-noise": [
        [(0, 64, 654, 3, -64, 4), (0, 64, 657, 3, -64, 6)],
        [(0, 36, 225, 6, -32, 7), (0, 36, 196, 6, -32, 6)],
        [(0, 0, 269, 3, 0, 4), (3, 0, 299, 3, 0, 7)],
    ],
    "LUD-GARNET-guards": [
        [(0, 88, 973, 6, -84, 3), (0, 88, 276, 12, -84, 6)],
        [(3, 80, 531, 9, -76, 7), (0, 80, 432, 15, -76, 3)],
        [(0, 80, 358, 18, -80, 1), (0, 80, 341, 15, -80, 3)],
    ],
    "LUD-GARNET-noise": [
        [(0, 44, 319, 0, -44, 4), (0, 44, 245, 9, -44, 5)],
        [(0, 48, 369, 0, -48, 9), (0, 48, 70, 3, -48, 2)],
        [(0, 28, 49, 0, -24, 5), (0, 28, 101, 6, -24, 1)],
    ],
    "ZEN-ZEN-guards": [
        [(0, 111, 991, 36, -111, 1), (0, 111, 303, 30, -111, 2)],
        [(0, 84, 569, 24, -84, 4), (0, 84, 489, 12, -84, 2)],
        [(0, 104, 249, 24, -104, 2), (0, 104, 518, 9, -104, 0)],
    ],
    "ZEN-ZEN-noise": [
        [(0, 104, 374, 0, -104, 4), (3, 104, 216, 0, -104, 3)],
        [(0, 88, 720, 3, -88, 7), (0, 88, 535, 0, -88, 4)],
        [(0, 100, 317, 0, -100, 10), (0, 100, 477, 3, -100, 4)],
    ],
}


@pytest.mark.parametrize("trace", COUNTED)
def test_both_styles_count_as_the_engine_does(shared, trace):
    with gzip.open(shared / f"fightingice/traces/7.1/{trace}.csv.gz", "rt") as file:
        keys = [
            np.array([(row["p1_key"], row["p2_key"]) for row in rows], np.uint8)
            for _, rows in groupby(csv.DictReader(file), itemgetter("round"))
        ]
    terms = terms_of(*trace.split("-")[:2], shared / "fightingice/characters", rule_set="7.1")
    recording = Recording(terms, [RecordedRound(each, None, None) for each in keys])

    def both(own, other):
        return dict(enumerate([*rushdown(own, other).values(), *zoning(own, other).values()]))

    counted = [[tuple(it.values()) for it in seats] for seats in logged_counters(recording, both)]
    assert counted == COUNTED[trace]
