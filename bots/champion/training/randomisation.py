"""Domain randomisation: the characters, changed tables and rule set of each training round."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random

from sparring.fightingice import Character, Rules, Tables, vary

HP = 400
VARIANTS = 200
"""The number of variants of each character."""
MOST_VARIED = 0.5
VARIED_SHARE, MIXED_SHARE, SHARE_OF_7_1 = 0.45, 0.1, 0.25


def draw_rules(roster: Sequence[Tables], rng: Random, varied: bool = True) -> Rules:
    """Draw the rules of a round. Usually both seats have one character, as in the competition."""
    first = rng.choice(roster)
    second = rng.choice(roster) if rng.random() < MIXED_SHARE else first
    variant = rng.randint(1, VARIANTS) if varied and rng.random() < VARIED_SHARE else 0
    return Rules(
        characters=(_character(first, variant), _character(second, variant)),
        hp=(HP, HP),
        version_7_1=rng.random() < SHARE_OF_7_1,
        names=(first.name, second.name),
    )


@lru_cache(maxsize=16 * VARIANTS)
def _character(tables: Tables, variant: int) -> Character:
    """Variant 0 is unchanged. `sparring vary` has other seeds, so its tables are never these."""
    rng = Random(f"training {tables.name} {variant}")
    return vary(tables, MOST_VARIED * variant / VARIANTS, rng).character()
