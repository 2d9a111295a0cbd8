"""The learner's opponents: itself, its past versions, its exploiters and the scripted bots."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from sparring.bots.champion.styles import Style
from sparring.bots.champion.weights import Weights

ITSELF, PAST_SELVES, EXPLOITERS = "itself", "past selves", "exploiters"
SPEEDRUN, SEQUENCES = "speedrun", "action-sequence"
SCRIPTS = {
    "rules": "rules",
    "mcts": "mcts:iterations=30,faithful=false",
    SEQUENCES: "action-sequence:method=improved,iterations=30",
    SPEEDRUN: "mcts:iterations=50",
}
"""The scripted opponents. They search little, or they would cost more than all the learning."""
_SHARES = {
    ITSELF: 62,
    PAST_SELVES: 12,
    EXPLOITERS: 10,
    SPEEDRUN: 12,
    "rules": 2,
    "mcts": 1,
    SEQUENCES: 1,
}
_STYLE_SHARES = {Style.STANDARD: 84, Style.RUSHDOWN: 8, Style.ZONING: 8}
KEPT = 8
"""The number of past versions that the pool keeps, and also the number of exploiters."""
_WIN_RATE_ROUNDS = 200
"""The number of rounds over which a snapshot's win rate is averaged."""


@dataclass
class Snapshot:
    """An opponent with frozen weights: a past version of the learner, or an exploiter."""

    kind: str
    weights: Weights
    win_rate: float = 0.5
    """Its recent share of wins against the learner."""


class Pairing(NamedTuple):
    """The opponent and styles of a round. With no snapshot or script, the learner plays itself."""

    kind: str
    style: Style = Style.STANDARD
    their_style: Style = Style.STANDARD
    snapshot: Snapshot | None = None
    script: str | None = None
    handicap_share: float = 0.15
    """The probability of starting with random HP and energy, so that rare states are visited."""


Matchmaker = Callable[[Random], Pairing]
SPEEDRUN_ONLY = Pairing(SPEEDRUN, Style.SPEEDRUNNING, script=SCRIPTS[SPEEDRUN], handicap_share=0.3)


@dataclass
class OpponentPool:
    """The snapshots that the learner can meet."""

    snapshots: list[Snapshot] = field(default_factory=list)

    def pair(self, rng: Random) -> Pairing:
        """Draw a pairing. A snapshot is drawn more often the more it beats the learner."""
        (kind,) = rng.choices(list(_SHARES), list(_SHARES.values()))
        style, their_style = rng.choices(list(_STYLE_SHARES), list(_STYLE_SHARES.values()), k=2)
        if kind in SCRIPTS:
            style = Style.SPEEDRUNNING if kind == SPEEDRUN else style
            return Pairing(kind, style, script=SCRIPTS[kind], handicap_share=0)
        if snapshots := self._of(kind):
            (snapshot,) = rng.choices(snapshots, [each.win_rate + 0.02 for each in snapshots])
            return Pairing(kind, style, snapshot=snapshot)
        return Pairing(ITSELF, style, their_style)

    def admit(self, kind: str, weights: Weights) -> None:
        """Add a snapshot. If the pool is full, it replaces the one with the lowest win rate."""
        if len(snapshots := self._of(kind)) == KEPT:
            self.snapshots.remove(min(snapshots, key=lambda each: each.win_rate))
        self.snapshots.append(Snapshot(kind, weights))

    def _of(self, kind: str) -> Sequence[Snapshot]:
        return [each for each in self.snapshots if each.kind == kind]


def note_result(pairing: Pairing, won: float) -> None:
    """Update the opponent's win rate. `won` is 1 if the learner won, 0.5 for a draw, else 0."""
    if snapshot := pairing.snapshot:
        snapshot.win_rate += (1 - won - snapshot.win_rate) / _WIN_RATE_ROUNDS
