"""The bot that mounts an archive."""

import logging
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from sparring.bots.action_sequence import improved, paper
from sparring.bots.action_sequence.archive import (
    Archive,
    EvolvedSequence,
    read_archive,
    shipped_archives,
    shipped_files,
    tables_hash,
)
from sparring.bots.action_sequence.settings import Method
from sparring.bots.common.tree_search import Exploration, Iterations, new_search
from sparring.core import GameInfo
from sparring.fightingice import CompiledBot

log = logging.getLogger(__name__)


class ActionSequence(CompiledBot):
    """mcts with evolved action sequences mounted on it (Kim et al. 2019)."""

    def __init__(
        self,
        method: Method = "paper",
        archive: Path | None = None,
        only: str | None = None,
        iterations: Iterations | None = None,
        exploration: Exploration = 3.0,
        genes: Annotated[int, Meta(ge=1)] | None = None,
    ) -> None:
        """`only` names the first genes of the sequences to mount, as in STAND_A+CROUCH_B.

        With `genes`, it mounts only that many actions from the start of each sequence.
        """
        self._method, self._file, self._only, self._genes = method, archive, only, genes
        self._search = new_search(iterations, exploration, method == "paper", self.rng)

    @classmethod
    def check_game(cls, game: Any, method: Method = "paper", **options: Any) -> None:
        """Read the archive now, so that a damaged one is an error and not a forfeit."""
        file = options.get("archive")
        for archive in [read_archive(file)] if file else shipped_archives(method).values():
            _to_mount(archive, options.get("only"))

    @classmethod
    def files(cls, method: Method = "paper", **options: Any) -> list[Path]:
        """Return the shipped archives, unless the bot is given its own."""
        return [] if options.get("archive") else shipped_files(method)

    def on_game_start(self, info: GameInfo) -> None:
        """Mount the sequences for the character in play."""
        tables = tables_hash(info.rules.characters[info.seat])
        archive = self._archive_for(info.rules.names[info.seat], tables)
        whole = _to_mount(archive, self._only) if archive else []
        sequences = [EvolvedSequence(each.actions[: self._genes], each.fitness) for each in whole]
        method = paper if self._method == "paper" else improved
        self.decide, self.memory = method.decide, method.mount(self._search, sequences)

    def _archive_for(self, name: str, tables: str) -> Archive | None:
        if self._file is None:
            archive = shipped_archives(self._method).get(tables)
            if archive is None:
                log.warning(
                    "action-sequence has no archive for %s (tables %s), so it only"
                    " searches. Make one with `sparring evolve --method %s`, and give it as"
                    " archive=FILE.",
                    *(name, tables, self._method),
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
