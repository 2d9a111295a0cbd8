"""The bot that mounts an archive."""

import logging
from pathlib import Path
from typing import Any, Literal

from sparring.bots.action_sequence import improved, paper
from sparring.bots.action_sequence.archive import (
    SHIPPED,
    Archive,
    EvolvedSequence,
    read_archive,
    shipped_archives,
    tables_hash,
)
from sparring.bots.common.tree_search import Exploration, Iterations, new_search
from sparring.core import GameInfo
from sparring.fightingice import CompiledBot

log = logging.getLogger(__name__)


class ActionSequence(CompiledBot):
    """mcts with evolved action sequences mounted on it (Kim et al. 2019)."""

    def __init__(
        self,
        method: Literal["paper", "improved"] = "paper",
        archive: Path | None = None,
        only: str | None = None,
        iterations: Iterations | None = None,
        exploration: Exploration = 3.0,
    ) -> None:
        """`only` names the first genes of the sequences to mount, as in STAND_A+CROUCH_B."""
        self._method, self._file, self._only = method, archive, only
        self._search = new_search(iterations, exploration, method == "paper", self.rng)

    @classmethod
    def check_game(cls, game: Any, **options: Any) -> None:
        """Read the archive now, so that a damaged one is an error and not a forfeit."""
        file = options.get("archive")
        for archive in [read_archive(file)] if file else shipped_archives().values():
            _to_mount(archive, options.get("only"))

    @classmethod
    def files(cls, **options: Any) -> list[Path]:
        """Return the shipped archives, unless the bot is given its own."""
        return [] if options.get("archive") else sorted(SHIPPED.glob("*.json"))

    def on_game_start(self, info: GameInfo) -> None:
        """Mount the sequences for the character in play."""
        tables = tables_hash(info.rules.characters[info.seat])
        archive = self._archive_for(info.rules.names[info.seat], tables)
        sequences = _to_mount(archive, self._only) if archive else []
        method = paper if self._method == "paper" else improved
        self.decide, self.memory = method.decide, method.mount(self._search, sequences)

    def _archive_for(self, name: str, tables: str) -> Archive | None:
        if self._file is None:
            archive = shipped_archives().get(tables)
            if archive is None:
                log.warning(
                    "action-sequence has no archive for %s (tables %s), so it only"
                    " searches. Make one with `sparring evolve`, and give it as archive=FILE.",
                    *(name, tables),
                )
            return archive
        archive = read_archive(self._file)
        if archive.tables != tables:
            log.warning(
                "%s was evolved for %s (tables %s), not for %s (tables %s).",
                *(self._file, archive.character, archive.tables, name, tables),
            )
        return archive


def _to_mount(archive: Archive, only: str | None) -> list[EvolvedSequence]:
    return archive.starting_with(only.split("+")) if only else list(archive.chosen)
