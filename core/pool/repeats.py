"""Finds out which bots repeat their games, by playing a game of each again in new processes."""

import logging
import os
import threading
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from sparring.core.contracts.result import Result
from sparring.core.contracts.schedule import Entrant
from sparring.core.pool.host import CLOSING_SECONDS, Job
from sparring.core.pool.supervisor import Supervisor
from sparring.core.registry import installed
from sparring.core.registry.bot_files import LEARNT

STAND_IN = "random"
_NEW_PROCESS = {"timeout", "crash", "memory"}
log = logging.getLogger(__name__)


class RepeatCheck:
    """Sets `repeatable` in the results of one run."""

    def __init__(self, job: Job) -> None:
        self._job = replace(job, log_file=Path(os.devnull))
        self._repeats: dict[str, bool] = {}
        self.warnings: list[str] = []
        self._checking = threading.Lock()
        self._running: Supervisor | None = None
        for entrant in job.event.entrants:
            if job.event.realtime or not entrant.may_repeat:
                self._repeats[entrant.label] = False
            elif LEARNT in entrant.files.values():
                self._refute(entrant.label, "it changes a file that it reads")
            elif not entrant.own_code and installed().is_known_to_repeat(
                entrant.bot, job.event.game
            ):
                self._repeats[entrant.label] = True
        self._unseeded = {it.label for it in job.event.entrants if not it.may_repeat}

    def marked(self, results: list[Result]) -> list[Result]:
        """The results with their flags. A bot's first result takes some games to check."""
        with self._checking:
            return [
                it._replace(repeatable=True) if self._is_repeatable(it) else it for it in results
            ]

    def cancel(self) -> None:
        """From another thread: make a check that is under way fail now."""
        if supervisor := self._running:
            supervisor.cancel()

    def _is_repeatable(self, result: Result) -> bool:
        if result.files:
            self._note_learners(result)
        labels = result.p1, result.p2
        if not self._repeats.keys() >= set(labels) and self._unseeded.isdisjoint(labels):
            self._check(result)
        return self._repeats.get(result.p1, False) and self._repeats.get(result.p2, False)

    def _check(self, result: Result) -> None:
        labels = result.p1, result.p2
        is_telling = all(self._repeats.get(label, True) for label in labels)
        differs = is_telling and not self._repeats_in_new_process(self._job, result)
        if is_telling and not differs:
            # A bot whose opponent forfeited may hardly have played.
            for label in [result.culprit] if result.culprit else labels:
                self._repeats.setdefault(label, True)
        unknown = [label for label in labels if label not in self._repeats]
        suspects = [label for label in unknown if not self._repeats_alone(label, result.number)]
        if differs and not suspects and all(self._repeats.get(it, True) for it in labels):
            suspects = unknown
        for label in suspects:
            self._refute(label, "a game went another way when it was played again")
        for label in unknown:
            self._repeats.setdefault(label, True)

    def _repeats_alone(self, label: str, number: int) -> bool:
        """Whether it repeats a game against a built-in bot, which is known to repeat."""
        event = self._job.event
        plugin = installed().plugin_of(STAND_IN, event.game)
        entrants = tuple(
            it if it.label == label else Entrant(it.label, STAND_IN, own_code=False, plugin=plugin)
            for it in event.entrants
        )
        job = replace(self._job, event=structs.replace(event, entrants=entrants))
        with closing(Supervisor(job)) as self._running:
            (result,) = self._running.play([number])
        self._note_learners(result)
        return self._repeats_in_new_process(job, result)

    def _repeats_in_new_process(self, job: Job, result: Result) -> bool:
        """Whether a game goes the same way twice more. A bot may keep state for its next game."""
        supervisor = self._running = Supervisor(job)
        try:
            for _ in range(1 if result.ending in _NEW_PROCESS else 2):
                (again,) = supervisor.play([result.number])
                self._note_learners(again)
                if again.course != result.course:
                    return False
            return True
        finally:
            supervisor.close(CLOSING_SECONDS)

    def _note_learners(self, result: Result) -> None:
        for label, path, version in result.files:
            if version == LEARNT:
                self._refute(label, f"it changes {path}, which it reads")

    def _refute(self, label: str, reason: str) -> None:
        if self._repeats.get(label, True):
            self.warnings.append(f"{label} does not repeat its games: {reason}.")
            log.warning("%s", self.warnings[-1])
        self._repeats[label] = False
