"""The stored record of one game."""

import hashlib
from typing import NamedTuple

from sparring.core.contracts.bot import Outcome, Round
from sparring.core.contracts.notes import Note
from sparring.core.contracts.schedule import Fixture
from sparring.core.contracts.seat import Fault


class FileRead(NamedTuple):
    """One of the user's files that a bot reads."""

    label: str
    path: str
    version: str


class Result(NamedTuple):
    """A finished game: a row of the results database."""

    number: int
    p1: str
    p2: str
    repeat: int
    seed: int
    p1_score: int
    p2_score: int
    steps: int
    ending: str
    """`normal`, or the fault: `error`, `illegal`, `exit`, `timeout`, `crash`, `memory` or
    `breakpoint`."""
    culprit: str
    """The label of the bot that forfeited, if one did."""
    detail: str
    digest: int
    """A hash of the replay. It is equal for games that went the same way."""
    rounds: tuple[Round, ...]
    replay: bytes
    repeatable: bool = False
    """Whether each of its bots has repeated a game in a fresh process."""
    p1_times: bytes = b""
    p2_times: bytes = b""
    p1_missed: int = 0
    p2_missed: int = 0
    p1_shares: str = ""
    p2_shares: str = ""
    started: str = ""
    ended: str = ""
    """For a game against a person: the times of their first move and of the end, in ISO 8601."""
    files: tuple[FileRead, ...] = ()
    """The files that its bots were first seen to read. The database keeps them with the event."""
    notes: tuple[Note, ...] = ()
    """What its bots attached to its steps. The database keeps them with the replay."""

    @property
    def course(self) -> tuple[int, int, int, int, str, str]:
        """The scores, steps, digest, ending and culprit. A repeat of the game has the same."""
        return self.p1_score, self.p2_score, self.steps, self.digest, self.ending, self.culprit


def result_of(fixture: Fixture, end: Outcome | Fault, full_score: int) -> Result:
    """The record of a game that ended normally, or by forfeit."""
    labels = fixture.entrants[0].label, fixture.entrants[1].label
    if isinstance(end, Fault):
        outcome = end.partial._replace(scores=(full_score, 0) if end.seat else (0, full_score))
        ending = end.ending, labels[end.seat], end.detail
    else:
        outcome, ending = end, ("normal", "", "")
    # Without a replay there is no telling whether two games were alike.
    course = outcome.replay or fixture.seed.to_bytes(8)
    return Result(
        fixture.number,
        *labels,
        fixture.repeat,
        fixture.seed,
        int(outcome.scores[0]),
        int(outcome.scores[1]),
        int(outcome.steps),
        *ending,
        int.from_bytes(hashlib.blake2b(course, digest_size=7).digest()),
        outcome.rounds,
        outcome.replay,
    )
