"""The trials so far, as tuning.json keeps them."""

from math import sqrt
from pathlib import Path
from statistics import fmean, stdev
from typing import Literal, Self

import msgspec

from sparring.core import InputError
from sparring.core.files import replacing
from sparring.core.files.versions import FileFormat
from sparring.tools.tuning.space import Space, Value

HISTORY = "tuning.json"
FORMAT = FileFormat("tuning history")
MIN_SAMPLES = 4
HOPELESS = 1.3
"""A trial stops when it is this many standard errors behind the leader, on the same seeds."""


class Trial(msgspec.Struct):
    """One setting of the options, and how it did."""

    options: dict[str, Value]
    state: Literal["running", "complete", "stopped", "failed", "duplicate"] = "running"
    scores: list[float] = []
    """For each seat-swapped pair of games against every opponent, the mean of the measure."""
    fault: str = ""


class History(msgspec.Struct, kw_only=True):
    """Trial 0 is the bot as it was given. Its results folder holds the rest of the settings."""

    version: int = FORMAT.version
    space: Space
    by: str
    games: int
    trials: list[Trial]

    @property
    def leader(self) -> int:
        """The number of the best complete trial. Of equal ones, the first leads."""
        complete = (at for at, it in enumerate(self.trials) if it.state == "complete")
        return max(complete, key=lambda at: fmean(self.trials[at].scores))

    def gains(self) -> list[float | None]:
        """Each trial's gain over trial 0, or None for one that has no score.

        A trial that stopped early is measured against the leader, on the seeds that both played.
        """
        best = self.trials[self.leader].scores
        lead = fmean(best) - fmean(self.trials[0].scores)
        return [
            lead + fmean(_differences(it.scores, best))
            if it.state in {"complete", "stopped"}
            else None
            for it in self.trials
        ]

    def save(self, folder: Path) -> None:
        """Write the file whole."""
        with replacing(folder / HISTORY) as draft:
            draft.write_bytes(msgspec.json.encode(self))

    def resumed(self, folder: Path) -> Self:
        """The history in a folder if there is one, which must be of the same search."""
        file = folder / HISTORY
        if not file.exists():
            return self
        try:
            content = msgspec.json.decode(file.read_bytes(), type=dict)
            content = FORMAT.migrate(content, content.pop("version", None), file)
            stored = msgspec.convert(content, type(self))
        except msgspec.DecodeError as error:
            raise InputError(f"{file} is damaged, or no {FORMAT.name}: {error}.") from None
        flags = {"space": "--vary", "by": "--by", "games": "--games"}
        if changed := [flags[it] for it in flags if getattr(stored, it) != getattr(self, it)]:
            raise InputError(
                f"{folder} holds a search with another {' and '.join(changed)}."
                " Choose a new --out folder, or run the same search to resume it."
            )
        return stored


def is_hopeless(scores: list[float], best: list[float]) -> bool:
    """Whether a trial's first scores are so far behind the leader's that it should stop."""
    if len(scores) < MIN_SAMPLES:
        return False
    ahead = _differences(scores, best)
    return fmean(ahead) + HOPELESS * stdev(ahead) / sqrt(len(ahead)) < 0


def _differences(scores: list[float], best: list[float]) -> list[float]:
    return [mine - its for mine, its in zip(scores, best, strict=False)]
