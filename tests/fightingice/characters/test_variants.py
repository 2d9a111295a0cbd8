"""Changed tables stay within their bounds, and load."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring.fightingice import Action, find_tables
from sparring.fightingice.characters.table_files import COLUMNS, MAX_NUMBER, Tables, read_tables
from sparring.fightingice.characters.variants import vary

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


def with_cell(column, value):
    """KESTREL with one cell of STAND_B changed."""
    lines = [line.split(",") for line in KESTREL.motions.splitlines()]
    lines[1 + Action.STAND_B][COLUMNS.index(column)] = str(value)
    return Tables("ODD", "".join(",".join(cells) + "\n" for cells in lines), KESTREL.settings)


@pytest.mark.parametrize("tables", [KESTREL, with_cell("attack.StartUp", 500)])
def test_no_amount_is_no_change(tables):
    assert vary(tables, 0, Random(0)) == tables


def test_a_number_at_the_limit_stays_within_it():
    tables = with_cell("attack.HitDamage", MAX_NUMBER)
    motions = [vary(tables, 0.5, Random(seed)).character().motions for seed in range(8)]
    assert max(each[Action.STAND_B].attack.damage for each in motions) == MAX_NUMBER


def test_the_command_writes_by_its_seed_and_replaces_nothing(sparring, tmp_path):
    for folder, seed in ("a", 1), ("b", 1), ("c", 2):
        sparring("vary", "kestrel", "--seed", seed, "--out", folder)
    a, b, c = (read_tables(tmp_path / folder / "KESTREL") for folder in "abc")
    assert KESTREL != a == b != c
    assert "exists already" in sparring("vary", "BASALT", "KESTREL", "--out", "a", code=2).stderr
    assert not (tmp_path / "a" / "BASALT").exists()
    assert "fraction" in sparring("vary", "BASALT", "--amount", 25, "--out", "d", code=2).stderr
