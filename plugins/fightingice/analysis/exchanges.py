"""Links a scan's events: each contact to its move, and each hit to the opening that led to it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparring.core import Bookmark, Timestamp
from sparring.fightingice import Action, AttackKind
from sparring.plugins.fightingice.analysis.scanning import Fate, Scan

Array = NDArray[Any]
Mask = NDArray[np.bool_]

DISTANCES = {"under 100": 0, "100 to 149": 100, "150 to 249": 150, "250 or more": 250}
_STUNNED = Action.STAND_RECOV, Action.CROUCH_RECOV, Action.AIR_RECOV, Action.THROW_SUFFER
_GUARDS = range(Action.STAND_GUARD, Action.AIR_GUARD_RECOV + 1)


class Contacts:
    """One side's contacts. An opening is a hit on a fighter who is not reeling from another."""

    def __init__(self, rows: NDArray[np.void]) -> None:
        self.rows = rows
        self.damage: Array = rows["damage"].astype(np.int64)
        self.guarded: Mask = rows["guarded"]
        hits = np.flatnonzero(~self.guarded)
        opens = ~np.isin(rows["victim_action"][hits], _STUNNED)
        opens |= np.diff(rows["round"][hits], prepend=-1) != 0
        self.opens: Mask = np.zeros(len(rows), bool)
        self.opens[hits] = opens
        opener = np.arange(len(rows))
        opener[hits] = hits[opens][opens.cumsum() - 1]
        self.cost: Array = _sums(opener, self.damage, len(rows))
        """A combo's whole damage counts for its opening, and none for its later hits."""
        self.hits: Array = np.bincount(opener[hits], minlength=len(rows))
        """The hits in the combo that each contact opens."""

    def __getitem__(self, field: str) -> Array:
        return self.rows[field]

    def cost_of(self, chosen: Mask) -> int:
        """The damage of the chosen contacts, with the combos that they open."""
        return int(self.cost[chosen].sum())

    def by_kind(self) -> dict[str, Mask]:
        """The contacts of each kind of attack. A projectile is of no other kind."""
        kinds = AttackKind.HIGH, AttackKind.OVERHEAD, AttackKind.LOW, AttackKind.THROW
        near = {it.name.lower(): (self["kind"] == it) & ~self["projectile"] for it in kinds}
        return near | {"projectile": self["projectile"]}

    def by_distance(self) -> dict[str, Mask]:
        """The contacts in each band of distance."""
        band = np.digitize(self["distance"], list(DISTANCES.values())) - 1
        return {name: band == index for index, name in enumerate(DISTANCES)}

    def by_activity(self) -> dict[str, Mask]:
        """The contacts by what the victim was doing. Each is in the first group that fits it."""
        action, left = self["victim_action"], np.ones(len(self.rows), bool)
        attacking = (action >= Action.THROW_A) & (action != Action.THROW_SUFFER)
        groups = {
            "guarding": self.guarded,
            "guarding in vain": np.isin(action, _GUARDS),
            "starting an attack": attacking & self["victim_in_startup"],
            "finishing an attack": attacking,
            "in the air or landing": self["victim_in_air"] | (action == Action.LANDING),
            "advancing": np.isin(action, (Action.FORWARD_WALK, Action.DASH)),
            "stepping back": action == Action.BACK_STEP,
            "standing or crouching": left,
        }
        for name, fits in groups.items():
            groups[name], left = fits & left, left & ~fits
        return groups


class Exchanges:
    """What one bot dealt, took and ordered. Arrays about its moves have an item for each use."""

    def __init__(self, scan: Scan) -> None:
        self.rounds, orders, contacts = scan
        self.dealt = Contacts(contacts[contacts["mine"]])
        self.taken = Contacts(contacts[~contacts["mine"]])
        started = orders["fate"] == Fate.STARTED
        self.lost_orders = orders[orders["mine"] & ~started]
        self.moves = orders[orders["mine"] & started]
        self.opponents_moves = int(np.count_nonzero(~orders["mine"] & started))
        dealt, taken, count = self.dealt, self.taken, len(self.moves)

        cause = self._move_at(dealt.rows, dealt["launched"], dealt["action"])
        self.hit: Mask = _sums(cause, ~dealt.guarded, count) > 0
        self.guarded: Mask = (_sums(cause, dealt.guarded, count) > 0) & ~self.hit
        self.move_dealt: Array = _sums(cause, dealt.damage, count)

        self.caught_in: Array = self._move_at(taken.rows, taken["frame"], taken["victim_action"])
        """For each contact taken, the index of the move that the bot was in, or -1."""
        early = _sums(self.caught_in, taken.opens & taken["victim_in_startup"], count) > 0
        self.interrupted: Mask = early & ~self.hit & ~self.guarded
        self.missed: Mask = ~(self.hit | self.guarded | self.interrupted)
        self.punished: Mask = (_sums(self.caught_in, taken.opens, count) > 0) & ~early
        self.move_taken: Array = _sums(self.caught_in, taken.cost, count)

    def total(self, field: str) -> Any:
        """The sum of a field of RoundTotals."""
        return self.rounds[field].sum(axis=0, dtype=np.int64).tolist()

    def example(self, rows: NDArray[np.void], weights: Array) -> Bookmark | None:
        """The weightiest of some events that can be watched."""
        weights = weights * self.rounds["watchable"][rows["round"]]
        if not len(rows) or weights.max() <= 0:
            return None
        row = rows[weights.argmax()]
        played = self.rounds[row["round"]]
        return Bookmark(int(played["game"]), Timestamp(int(played["number"]), int(row["frame"])))

    def _move_at(self, rows: NDArray[np.void], frames: Array, actions: Array) -> Array:
        """The index of the bot's last move by each frame, or -1 if that is not the given action."""
        moves = self.moves
        if not len(moves):
            return np.full(len(rows), -1)
        index = np.searchsorted(_times(moves, moves["frame"]), _times(rows, frames), "right") - 1
        fits = (moves["round"][index] == rows["round"]) & (moves["action"][index] == actions)
        return np.where(fits, index, -1)


def _times(rows: NDArray[np.void], frames: Array) -> Array:
    """Frames as numbers that rise from round to round."""
    times: Array = (rows["round"].astype(np.int64) << 32) + frames
    return times


def _sums(index: Array, values: Array, count: int) -> Array:
    """The sum of the values for each index below `count`. Those for -1 are left out."""
    return np.bincount(index + 1, values, count + 1)[1:].astype(np.int64)
