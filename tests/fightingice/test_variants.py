"""Changed tables stay within their bounds, and load."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.fightingice import find_tables
from sparring.fightingice.table_files import read_tables
from sparring.fightingice.variants import vary

KESTREL = find_tables("KESTREL")


def figures_of(motion):
    attack = motion.attack
    reach = attack.box.right - (motion.body.left + motion.body.right) // 2
    return motion.frames, attack.startup, attack.active, attack.damage, attack.start_energy, reach


@settings(max_examples=20)
@given(st.integers(), st.floats(0.1, 0.3))
def test_only_attacks_change_and_by_no_more_than_the_amount(seed, amount):
    varied = vary(KESTREL, amount, Random(seed)).character()
    assert varied != KESTREL.character()
    for old, new in zip(KESTREL.character().motions, varied.motions, strict=True):
        assert old.attack.damage or old == new
        for before, after in zip(figures_of(old), figures_of(new), strict=True):
            assert after == pytest.approx(before, abs=abs(before) * amount + 0.5)


def test_no_amount_is_no_change():
    assert vary(KESTREL, 0, Random(0)) == KESTREL


def test_the_command_writes_by_its_seed_and_replaces_nothing(sparring, tmp_path):
    for folder, seed in ("a", 1), ("b", 1), ("c", 2):
        sparring("vary", "kestrel", "--seed", seed, "--out", folder)
    a, b, c = (read_tables(tmp_path / folder / "KESTREL") for folder in "abc")
    assert KESTREL != a == b != c
    assert "exists already" in sparring("vary", "BASALT", "KESTREL", "--out", "a", code=2).stderr
    assert not (tmp_path / "a" / "BASALT").exists()
    assert "fraction" in sparring("vary", "BASALT", "--amount", 25, "--out", "d", code=2).stderr
