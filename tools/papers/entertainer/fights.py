"""How close stored fights were, by the gap in HP at the end of each round."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from sparring.core.errors import InputError, unknown
from sparring.core.store import read_store
from sparring.core.store.database import decode_rounds
from sparring.plugins.fightingice import GAME
from sparring.tools.common.output import print_table


@dataclass(frozen=True)
class RoundCloseness:
    """A player's figures over some rounds."""

    won: float
    """In percent, as are the next three."""
    within_10: float
    within_20: float
    within_40: float
    mean_gap: float
    mean_lead: float
    """In HP, as is the gap. Only the gap is measured from the margin."""

    @classmethod
    def of(cls, rounds: Counter[int], margin: int) -> Self:
        """From how many rounds ended with each lead. Gaps are from losing by `margin`."""
        leads, weights = np.array([*rounds]), [*rounds.values()]
        gaps = abs(leads + margin)
        shares = (100 * each for each in (leads > 0, gaps <= 10, gaps <= 20, gaps <= 40))
        return cls(*(float(np.average(each, weights=weights)) for each in (*shares, gaps, leads)))


@dataclass(frozen=True)
class FighterCloseness:
    """One player's figures."""

    player: str
    games: int
    forfeits: int
    """Games that either side forfeited or left. They are in no other figure."""
    rounds: int
    closeness: RoundCloseness | None


def closeness_in(
    folders: Sequence[Path], labels: Collection[str] = (), margin: int = 0
) -> list[FighterCloseness]:
    """The figures of some players, or of all, over the results in some folders."""
    leads: dict[str, Counter[int]] = {}
    endings: defaultdict[str, Counter[bool]] = defaultdict(Counter)
    full_hp = set()
    for folder in folders:
        with read_store(folder) as store:
            if store.event.game != GAME:
                raise InputError(f"{folder} holds games of {store.event.game}, not of {GAME}.")
            full_hp.add(hp := store.event.settings["hp"])
            if len(full_hp) > 1:
                raise InputError(f"{folder} has fights of {hp} HP, unlike the folders before it.")
            leads |= {it.label: leads.get(it.label, Counter()) for it in store.event.entrants}
            for *players, ending, rounds in store.query("SELECT p1, p2, ending, rounds FROM games"):
                points = [each.points for each in decode_rounds(rounds) if ending == "normal"]
                for seat, label in enumerate(players):
                    endings[label][ending == "normal"] += 1
                    leads[label].update(it[seat] - it[1 - seat] for it in points)
    lines = []
    for label in labels or leads:
        if label not in leads:
            raise unknown("player", label, leads)
        closeness = RoundCloseness.of(leads[label], margin) if leads[label] else None
        counts = endings[label][True], endings[label][False], leads[label].total()
        lines.append(FighterCloseness(label, *counts, closeness))
    return lines


def print_closeness(lines: Iterable[FighterCloseness]) -> None:
    """Print the players' figures as a table."""
    rows = [
        (line.player, line.games, line.forfeits, line.rounds, *(f"{it:.1f}" for it in figures))
        for line in lines
        if line.closeness and (figures := vars(line.closeness).values())
    ]
    if not rows:
        print("No game has been played to its end.")
        return
    headers = ["Player", "Games", "For-\nfeits", "Rounds", "Won\n%"]
    headers += [f"Within\n{hp} HP" for hp in (10, 20, 40)]
    print_table([*headers, "Mean\ngap", "Mean\nlead"], rows)
