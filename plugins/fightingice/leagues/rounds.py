"""Each bot's rounds in a league: how they ended, and how long they took."""

from collections import defaultdict
from dataclasses import dataclass

from sparring.core import Game
from sparring.core.store import Store
from sparring.core.store.database import decode_rounds
from sparring.fightingice.rules.tables import FAILURE_SECONDS, FRAMES_PER_SECOND

FAILURE_FRAMES = FAILURE_SECONDS * FRAMES_PER_SECOND


@dataclass
class RoundTotals:
    """A bot's totals. A forfeit gives the other bot every round at full HP, but no time."""

    won: int = 0
    drawn: int = 0
    hp: int = 0
    """The HP that it had left at the end of each round."""
    timed: int = 0
    """Its rounds, except those of games that the other bot forfeited."""
    knockouts: int = 0
    knockout_frames: int = 0
    unbeaten: int = 0
    """The timed rounds that it won or drew."""
    unbeaten_frames: int = 0

    @property
    def score(self) -> float:
        """The rounds won, with a draw as half of one, as the 2026 organisers counted."""
        return self.won + self.drawn / 2

    @property
    def frames_to_knockout(self) -> float:
        """The mean length of a round, with 70 s for one that it did not win by a knock-out."""
        return self._mean_frames(self.knockouts, self.knockout_frames)

    @property
    def speed(self) -> float:
        """The mean length of a round in frames, with 70 s for a lost one, as measured in 2026."""
        return self._mean_frames(self.unbeaten, self.unbeaten_frames)

    def add(self, own_hp: int, other_hp: int, frames: int) -> None:
        """Count a round that was played to its end."""
        self.won += own_hp > other_hp
        self.drawn += own_hp == other_hp
        self.hp += own_hp
        self.timed += 1
        if own_hp >= other_hp:
            self.unbeaten += 1
            self.unbeaten_frames += frames
        if own_hp > 0 >= other_hp:
            self.knockouts += 1
            self.knockout_frames += frames

    def _mean_frames(self, successes: int, frames: int) -> float:
        total = frames + (self.timed - successes) * FAILURE_FRAMES
        return total / self.timed if self.timed else float(FAILURE_FRAMES)


def round_totals(store: Store, game: Game) -> dict[str, RoundTotals]:
    """The totals of every bot that has played, by label."""
    totals: dict[str, RoundTotals] = defaultdict(RoundTotals)
    full_hp = game.settings()["hp"]
    for p1, p2, culprit, rounds in store.query("SELECT p1, p2, culprit, rounds FROM games"):
        if culprit:
            winner = totals[p2 if culprit == p1 else p1]
            winner.won += game.full_score
            winner.hp += game.full_score * full_hp
            totals[culprit].timed += game.full_score
            continue
        for (first, second), frames in decode_rounds(rounds):
            totals[p1].add(first, second, frames)
            totals[p2].add(second, first, frames)
    return totals
