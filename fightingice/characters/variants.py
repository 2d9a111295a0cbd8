"""Characters with changed tables, like the secret ones of the competition."""

from random import Random

from sparring.fightingice.characters.table_files import COLUMNS, MAX_NUMBER, Tables

_MOVED = (
    *("frameNumber", "attack.StartUp", "attack.Active"),
    *("attack.HitDamage", "attack.StartAddEnergy"),
)


def vary(tables: Tables, amount: float, rng: Random) -> Tables:
    """Each attack's timings, range, damage and cost, moved separately by up to this fraction."""
    header, *lines = tables.motions.splitlines()
    lines = [_varied(line.split(","), amount, rng) for line in lines]
    return Tables(tables.name, "\n".join([header, *lines, ""]), tables.settings)


def _varied(cells: list[str], amount: float, rng: Random) -> str:
    named = zip(COLUMNS, cells, strict=False)
    row = {column: int(cell) for column, cell in named if cell.lstrip("-").isdigit()}
    if row["attack.HitDamage"] > 0:
        for column, value in _changes(row, amount, rng).items():
            cells[COLUMNS.index(column)] = str(min(max(value, -MAX_NUMBER), MAX_NUMBER))
    return ",".join(cells)


def _changes(row: dict[str, int], amount: float, rng: Random) -> dict[str, int]:
    def moved(value: int) -> int:
        return round(value * rng.uniform(1 - amount, 1 + amount))

    changes = {column: moved(row[column]) for column in _MOVED}
    if row["attack.StartUp"] < row["frameNumber"]:  # an attack that came out still must
        changes["frameNumber"] = max(changes["frameNumber"], changes["attack.StartUp"] + 1)
    if row["cancelAbleFrame"] > 0:
        stretch = changes["frameNumber"] / max(row["frameNumber"], 1)
        changes["cancelAbleFrame"] = round(row["cancelAbleFrame"] * stretch)
    # The range is from the body's centre to the box's far edge.
    reach = row["attack.hitAreaRight"] - (row["hitAreaLeft"] + row["hitAreaRight"]) // 2
    shift = moved(reach) - reach
    edges = "attack.hitAreaLeft", "attack.hitAreaRight"
    return changes | {edge: row[edge] + shift for edge in edges}
