"""What the Java engines share."""

from abc import abstractmethod
from pathlib import Path

from sparring.core import EngineError, Fault, InputError, Player
from sparring.fightingice.characters.table_files import Tables
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.engines.base import Engine
from sparring.fightingice.engines.bot_driver import compile_driver
from sparring.fightingice.engines.java.jars import find_jar
from sparring.fightingice.engines.java.jvm import check_class, check_java
from sparring.fightingice.versions import VERSIONS

TRIAL_FRAMES = 30


class JavaEngine(Engine):
    """An official engine, which can host Java entries."""

    def __init__(self, version: str) -> None:
        self.version = version
        self.rule_sets = (VERSIONS[version].rule_set,)

    def admit(self, label: str, player: Player, tables: Tables) -> None:
        """Check the library, the engine and Java; and have an entry play a few frames."""
        VERSIONS[self.version].require_bridge()
        check_java(self.version)
        if jar := self.jar_of(player):
            check_class(jar, jar.stem, label)
            try:
                self.try_out(jar, Terms((tables, tables), self.rule_sets[0], rounds=1))
            except (Fault, EngineError) as failure:
                cause = failure.detail if isinstance(failure, Fault) else failure
                where = f"{tables.name} on engine {self.version}"
                raise InputError(f"{label} cannot play {where}:\n{cause}".rstrip()) from None

    def warm_up(self) -> None:
        """Compile our side of the wire."""
        compile_driver()

    def jar_of(self, player: Player) -> Path | None:
        """The jar of a Java entry, or None for a Python bot."""
        return None if player.bot else find_jar(player.hosted, self.version)

    @abstractmethod
    def try_out(self, jar: Path, terms: Terms) -> None:
        """Load an entry and play TRIAL_FRAMES. Raises Fault or EngineError if it cannot."""
