"""games.csv and its companions: a row for each game, in schedule order."""

import csv
from functools import lru_cache
from pathlib import Path

from sparring.core.files import replacing
from sparring.core.store.database import Store, decode_rounds

GAMES_CSV = "games.csv"
WITHDRAWN_CSV = "withdrawn.csv"
TIMES_CSV = "times.csv"
_STORED = "number, p1, p2, seed, p1_score, p2_score, steps, ending, culprit, repeatable"
_PER_ROUND = ["p1_round_points", "p2_round_points", "round_steps"]


def write_withdrawn_csv(store: Store, path: Path) -> None:
    """Write the games of withdrawn and replaced bots. Without any, there is no such file."""
    if any(store.query("SELECT 1 FROM withdrawn_games LIMIT 1")):
        write_games_csv(store, path, "withdrawn_games")
    else:
        path.unlink(missing_ok=True)


def write_games_csv(store: Store, path: Path, table: str = "games") -> None:
    """Write the table. It holds no timings, so one seed gives one file."""
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow([*_STORED.split(", "), *_PER_ROUND])
        rows = store.query(f"SELECT {_STORED}, rounds FROM {table} ORDER BY number")
        writer.writerows(
            (number, as_text(p1), as_text(p2), *middle, as_text(culprit), repeats, *_cells(rounds))
            for number, p1, p2, *middle, culprit, repeats, rounds in rows
        )


def write_times_csv(store: Store, path: Path) -> None:
    """Write the order of a person's games, and when each was played."""
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["order", "number", "started", "ended"])
        rows = store.query("SELECT number, started, ended FROM games ORDER BY number")
        writer.writerows((order, *row) for order, row in enumerate(rows, 1))


@lru_cache(maxsize=2048)
def as_text(cell: str) -> str:
    """Escape a cell so that a spreadsheet does not run it as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


@lru_cache(maxsize=1)
def _cells(rounds: str) -> list[str]:
    columns = zip(*((*each.points, each.steps) for each in decode_rounds(rounds)), strict=True)
    return [as_text(" ".join(map(str, column))) for column in columns] or [""] * len(_PER_ROUND)
