"""What a finished event prints."""

from typing import Any

from sparring.core.standings import standings
from sparring.core.store import Store
from sparring.tools.output import print_table

MAX_FAULTS_SHOWN = 10


def summarise(store: Store) -> dict[str, Any]:
    """The figures of an event."""
    faults = store.query(
        "SELECT culprit, ending, count(*), min(number), detail FROM games"
        " WHERE ending != 'normal' GROUP BY culprit, ending"
    )
    names = "label", "ending", "games", "first_game", "detail"
    return {
        "out": store.path.parent,
        "games": len(store),
        "standings": standings(store),
        "faults": [dict(zip(names, fault, strict=True)) for fault in faults],
    }


def print_summary(summary: dict[str, Any]) -> None:
    """The standings, the faults, and where the rest is."""
    headers = ["Bot", "Won", "Drawn", "Lost", "Score", "Faults", "ms: median", "99%", "worst"]
    print_table(
        headers,
        [
            (
                *(line.label, line.wins, line.draws, line.losses),
                *(f"{line.score:,}:{line.conceded:,}", line.faults),
                *(
                    f"{ms:.3f}"
                    for ms in (line.think_ms.median, line.think_ms.p99, line.think_ms.worst)
                ),
            )
            for line in summary["standings"]
        ],
    )
    for fault in summary["faults"][:MAX_FAULTS_SHOWN]:
        print("\n{label} forfeited {games:,} ({ending}). In game {first_game}:".format(**fault))
        print(fault["detail"].rstrip())
    print(f"\nResults: {summary['out']}")
