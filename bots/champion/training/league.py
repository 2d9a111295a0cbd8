"""The learner's opponents: itself, its past versions, its exploiters and the scripted bots."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from sparring.bots.champion.styles import Style
from sparring.bots.champion.weights import Weights

ITSELF, PAST_SELVES, EXPLOITERS, TARGET = "itself", "past selves", "exploiters", "its target"
SCRIPTS = {"rules": "rules", "mcts": "mcts:iterations=30,faithful=false"}
"""The scripted opponents. They search little, or they would cost more than all the learning."""
STYLE_OPPONENT = "mcts:iterations=50"
"""The leagues of the other styles are played against MctsAi, for which this stands."""
_SHARES = {ITSELF: 86, PAST_SELVES: 4, EXPLOITERS: 8, "rules": 1, "mcts": 1}
_THEIR_STYLES = {Style.STANDARD: 94, Style.RUSHDOWN: 3, Style.ZONING: 3}
USUAL_STYLES = (*Style, *[Style.STANDARD] * 36)
KEPT = 8
"""The number of past versions that the pool keeps, and also the number of exploiters."""
_WIN_RATE_ROUNDS = 100
"""The number of rounds over which a snapshot's win rate is averaged."""


@dataclass
class Snapshot:
    """An opponent with frozen weights: a past version of the learner, or an exploiter."""

    kind: str
    weights: Weights
    win_rate: float = 0.5
    """Its recent share of wins against the learner."""


class Pairing(NamedTuple):
    """The opponent and styles of a game. With no snapshot or bot, the learner plays itself."""

    kind: str
    style: Style = Style.STANDARD
    their_style: Style = Style.STANDARD
    snapshot: Snapshot | None = None
    bot: str | None = None
    stops_early: bool = False
    """Whether most rounds stop once a fighter is far ahead, as the rest teaches little."""
    stun_reward: float = 0.0


Matchmaker = Callable[[Random], Pairing]


def against_weights(weights: Weights, style: Style = Style.STANDARD) -> Pairing:
    """Return the pairing of an exploiter with the frozen weights that it learns to beat."""
    return Pairing(TARGET, style, snapshot=Snapshot(TARGET, weights))


@dataclass
class OpponentPool:
    """The snapshots that the learner can meet."""

    snapshots: list[Snapshot] = field(default_factory=list)

    def pair(self, style: Style, rng: Random) -> Pairing:
        """Draw a pairing. A snapshot is drawn more often the more it beats the learner."""
        if style != Style.STANDARD:
            return Pairing(style.name.lower(), style, bot=STYLE_OPPONENT)
        (kind,) = rng.choices(list(_SHARES), list(_SHARES.values()))
        if kind in SCRIPTS:
            return Pairing(kind, bot=SCRIPTS[kind])
        if snapshots := self.of_kind(kind):
            (snapshot,) = rng.choices(snapshots, [each.win_rate + 0.02 for each in snapshots])
            return Pairing(kind, snapshot=snapshot, stops_early=True)
        (their_style,) = rng.choices(list(_THEIR_STYLES), list(_THEIR_STYLES.values()))
        return Pairing(ITSELF, their_style=their_style, stops_early=True)

    def admit(self, kind: str, weights: Weights) -> None:
        """Add a snapshot. If the pool is full, it replaces the one with the lowest win rate."""
        if len(snapshots := self.of_kind(kind)) == KEPT:
            self.snapshots.remove(min(snapshots, key=lambda each: each.win_rate))
        self.snapshots.append(Snapshot(kind, weights))

    def of_kind(self, kind: str) -> Sequence[Snapshot]:
        """Return the snapshots of one kind, oldest first."""
        return [each for each in self.snapshots if each.kind == kind]


def note_result(pairing: Pairing, won: float) -> None:
    """Update the opponent's win rate. `won` is 1 if the learner won, 0.5 for a draw, else 0."""
    if snapshot := pairing.snapshot:
        snapshot.win_rate += (1 - won - snapshot.win_rate) / _WIN_RATE_ROUNDS
