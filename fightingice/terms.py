"""The terms of one game, as plain data."""

from functools import lru_cache

import msgspec

from sparring.fightingice.table_files import Tables
from sparring.fightingice.tables import Rules, make_rules


class Terms(msgspec.Struct, frozen=True):
    """Pairs are in seat order."""

    tables: tuple[Tables, Tables]
    rule_set: str = "4.5"
    hp: tuple[int, int] = (400, 400)
    """0 means time mode."""
    rounds: int = 3

    def rules(self) -> Rules:
        """A fresh copy, which its holder may do with as it likes."""
        return _rules_of(self).copy()


@lru_cache(maxsize=64)
def _rules_of(terms: Terms) -> Rules:
    first, second = (tables.character() for tables in terms.tables)
    return make_rules(first, second, terms.rule_set, terms.hp)
