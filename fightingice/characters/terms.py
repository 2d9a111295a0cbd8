"""The terms of one game, as plain data."""

from functools import lru_cache

import msgspec

from sparring.fightingice.characters.table_files import Tables
from sparring.fightingice.rules.tables import Rules


class Terms(msgspec.Struct, frozen=True):
    """The characters, rules, HP and rounds of a game. Each pair is in seat order."""

    tables: tuple[Tables, Tables]
    rule_set: str = "4.5"
    hp: tuple[int, int] = (400, 400)
    """0 means time mode."""
    rounds: int = 3

    def rules(self) -> Rules:
        """The simulator's rules for these terms, as a new copy that the caller may change."""
        return _rules_of(self).copy()


@lru_cache(maxsize=64)
def _rules_of(terms: Terms) -> Rules:
    first, second = terms.tables
    return Rules(
        characters=(first.character(), second.character()),
        hp=terms.hp,
        time_mode=not any(terms.hp),
        version_7_1=terms.rule_set == "7.1",
        names=(first.name, second.name),
    )
