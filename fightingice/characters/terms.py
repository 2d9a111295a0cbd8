"""The terms of one game, as plain data."""

import logging
from functools import lru_cache

import msgspec

from sparring.fightingice.characters.table_files import Tables, digest
from sparring.fightingice.positions import FightPosition
from sparring.fightingice.rules.tables import Rules
from sparring.fightingice.sound_choice import SoundChoice
from sparring.fightingice.versions import OFFICIAL_TABLES

log = logging.getLogger(__name__)


class Terms(msgspec.Struct, frozen=True):
    """The characters, rules, HP and rounds of a game. Each pair is in seat order."""

    tables: tuple[Tables, Tables]
    rule_set: str = "4.5"
    hp: tuple[int, int] = (400, 400)
    """0 means time mode."""
    rounds: int = 3
    position: FightPosition | None = None
    """Where each round starts, if not at the usual start."""
    sounds: SoundChoice = SoundChoice()

    @property
    def first_frame(self) -> int:
        """The first frame that each round has."""
        return self.position.frame if self.position else 0

    def rules(self) -> Rules:
        """The simulator's rules for these terms, as a new copy that the caller may change."""
        for tables in self.tables:
            warn_if_mismatched(tables, self.rule_set)
        return rules_of(self).copy()


@lru_cache(maxsize=64)
def warn_if_mismatched(tables: Tables, rule_set: str) -> None:
    """Warn, once, of official tables under another version's rules. No competition plays those."""
    found = digest(tables)
    for other, official in OFFICIAL_TABLES.items():
        if other != rule_set and found in official.values():
            log.warning(
                "%s has the tables of engine %s, but the rules are those of %s."
                " No competition is played so: use the tables and the rules of one version.",
                *(tables.name, other, rule_set),
            )


@lru_cache(maxsize=64)
def rules_of(terms: Terms) -> Rules:
    """The simulator's rules for some terms. Callers share them, so none may change them."""
    first, second = terms.tables
    return Rules(
        characters=(first.character(), second.character()),
        hp=terms.hp,
        time_mode=not any(terms.hp),
        version_7_1=terms.rule_set == "7.1",
        names=(first.name, second.name),
        sounds=terms.sounds,
    )
