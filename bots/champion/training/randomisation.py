"""Domain randomisation: the characters, changed tables and rule set of each training game."""

from collections.abc import Sequence
from functools import lru_cache
from random import Random
from typing import NamedTuple

from sparring.fightingice import Character, Rules, Tables, vary

HP = 400
VARIANTS = 200
"""The number of variants of each character."""
MOST_VARIED = 0.5
VARIED_SHARE, MIXED_SHARE, SHARE_OF_7_1 = 0.25, 0.05, 0.25


class RosterEntry(NamedTuple):
    """A character to train, and the rule set that it plays under, or None for either."""

    tables: Tables
    rule_set: str | None = None

    def __str__(self) -> str:
        return self.tables.name + (f":{self.rule_set}" if self.rule_set else "")


Roster = Sequence[RosterEntry]


def draw_rules(roster: Roster, rng: Random) -> Rules:
    """Draw the rules of a game. Usually both seats have one character, as in the competition."""
    first, rule_set = rng.choice(roster)
    second = rng.choice(roster).tables if rng.random() < MIXED_SHARE else first
    variant = rng.randint(1, VARIANTS) if rng.random() < VARIED_SHARE else 0
    return Rules(
        characters=(_character(first, variant), _character(second, variant)),
        hp=(HP, HP),
        version_7_1=rule_set == "7.1" if rule_set else rng.random() < SHARE_OF_7_1,
        names=(first.name, second.name),
    )


@lru_cache(maxsize=16 * VARIANTS)
def _character(tables: Tables, variant: int) -> Character:
    """Variant 0 is unchanged. `sparring vary` has other seeds, so its tables are never these."""
    rng = Random(f"training {tables.name} {variant}")
    return vary(tables, MOST_VARIED * variant / VARIANTS, rng).character()
