"""Who the learner meets: itself, its past selves, its exploiters, and the scripted bots."""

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
"""Few iterations, or their search would cost more than all the learning."""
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
"""Of past selves, and of exploiters."""
_MEMORY = 200
"""In rounds."""


@dataclass
class Rival:
    """Frozen weights."""

    kind: str
    weights: Weights
    threat: float = 0.5
    """Its recent share of wins against the learner."""


class Pairing(NamedTuple):
    """One round. Against neither a rival nor a script, the learner takes both seats."""

    kind: str
    style: Style = Style.STANDARD
    their_style: Style = Style.STANDARD
    rival: Rival | None = None
    script: str | None = None
    handicap_share: float = 0.15
    """The chance that it starts with any HP and energy, so that rare states are met."""


Matchmaker = Callable[[Random], Pairing]
SPEEDRUN_DRILL = Pairing(SPEEDRUN, Style.SPEEDRUNNING, script=SCRIPTS[SPEEDRUN], handicap_share=0.3)


@dataclass
class OpponentPool:
    """The frozen part of it."""

    rivals: list[Rival] = field(default_factory=list)

    def pair(self, rng: Random) -> Pairing:
        """The more a rival threatens the learner, the more often they meet."""
        (kind,) = rng.choices(list(_SHARES), list(_SHARES.values()))
        style, their_style = rng.choices(list(_STYLE_SHARES), list(_STYLE_SHARES.values()), k=2)
        if kind in SCRIPTS:
            style = Style.SPEEDRUNNING if kind == SPEEDRUN else style
            return Pairing(kind, style, script=SCRIPTS[kind], handicap_share=0)
        if rivals := self._of(kind):
            (rival,) = rng.choices(rivals, [each.threat + 0.02 for each in rivals])
            return Pairing(kind, style, rival=rival)
        return Pairing(ITSELF, style, their_style)

    def admit(self, kind: str, weights: Weights) -> None:
        """Add a rival, in place of the least threatening one if there is no room."""
        if len(rivals := self._of(kind)) == KEPT:
            self.rivals.remove(min(rivals, key=lambda each: each.threat))
        self.rivals.append(Rival(kind, weights))

    def _of(self, kind: str) -> Sequence[Rival]:
        return [each for each in self.rivals if each.kind == kind]


def note_result(pairing: Pairing, won: float) -> None:
    """`won` is the learner's share of the round."""
    if rival := pairing.rival:
        rival.threat += (1 - won - rival.threat) / _MEMORY
