"""Reads Motion.csv and gSetting.txt, as the engine has them or as a spreadsheet saves them."""

import csv
import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec

from sparring.core.errors import InputError
from sparring.fightingice.bot_api.macros import AIR_ACTIONS, GROUND_ACTIONS
from sparring.fightingice.rules.actions import Action, State
from sparring.fightingice.rules.tables import MAX_ENERGY, Attack, Box, Character, Motion, Repertoire

T = TypeVar("T")

MOTION_FILE, SETTING_FILE = "Motion.csv", "gSetting.txt"
MAX_BYTES = 1_000_000
MAX_NUMBER = 100_000

_BOX = ["hitAreaLeft", "hitAreaRight", "hitAreaUp", "hitAreaDown"]
_ATTACK = [
    *(*_BOX, "speedX", "speedY", "StartUp", "Active", "HitDamage", "GuardDamage"),
    *("StartAddEnergy", "HitAddEnergy", "GuardAddEnergy", "GiveEnergy", "ImpactX", "ImpactY"),
    *("GiveGuardRecov", "AttackType", "DownProp"),
]
COLUMNS = [
    *("motionName", "frameNumber", "speedX", "speedY", *_BOX, "state"),
    *(f"attack.{name}" for name in _ATTACK),
    *("cancelAbleFrame", "cancelAbleMotionLevel", "motionLevel", "control", "landingFlag"),
]
_SWITCHES = {"attack.DownProp", "control", "landingFlag"}
_UNITY_NAMES = {"STAND_THROW_A": Action.THROW_A, "STAND_THROW_B": Action.THROW_B}
_ACTIONS = {**Action.__members__, **_UNITY_NAMES}

Row = tuple[int, list[str]]
"""A line's number, and its cells."""


class Tables(msgspec.Struct, frozen=True):
    """A character's two files, as clean text that the engine too would read."""

    name: str
    motions: str
    settings: str

    def character(self) -> Character:
        """The tables as the simulator takes them."""
        motions = [_motion(values) for values in _parse_motions(self.motions, self.name)]
        width, height, pivot, _, *offsets = _parse_settings(self.settings, self.name)
        repertoires = _repertoire(motions, GROUND_ACTIONS), _repertoire(motions, AIR_ACTIONS)
        lowest = min(motion.level for motion in motions)
        return Character(tuple(motions), width, height, pivot, tuple(offsets), repertoires, lowest)


def digest(tables: Tables) -> str:
    """Identifies tables, whatever their name and however they were saved."""
    return hashlib.sha256((tables.motions + tables.settings).encode()).hexdigest()[:16]


def read_tables(folder: Path) -> Tables:
    """The character in a folder. Equal tables give equal text, however they were saved."""
    motion_file, setting_file = _find(folder, MOTION_FILE), _find(folder, SETTING_FILE)
    rows = _parse_motions(_read(motion_file), str(motion_file))
    width, height, *rest = _parse_settings(_read(setting_file), str(setting_file))
    lines = [",".join([*COLUMNS, "Image"])]
    for action, values in zip(Action, rows, strict=True):
        cells = (value.name if isinstance(value, State) else str(value).upper() for value in values)
        lines.append(",".join([action.name, *cells, action.name]))
    settings = f"{width},{height}\n{','.join(map(str, rest))}\n"
    return Tables(folder.name.upper(), "\n".join(lines) + "\n", settings)


def write_tables(folder: Path, tables: Tables) -> None:
    """Write a character's two files, in the form that `read_tables` and the engine read."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MOTION_FILE).write_text(tables.motions)
    (folder / SETTING_FILE).write_text(tables.settings)


def has_tables(folder: Path) -> bool:
    """Whether a folder looks like a character's."""
    names = {MOTION_FILE.casefold(), SETTING_FILE.casefold()}
    return folder.is_dir() and any(file.name.casefold() in names for file in folder.iterdir())


def _find(folder: Path, name: str) -> Path:
    for file in sorted(folder.iterdir()):
        if file.name.casefold() == name.casefold():
            return file
    raise InputError(f"{folder / name} is missing.")


def _read(file: Path) -> str:
    if file.stat().st_size > MAX_BYTES:
        raise InputError(f"{file} is over {MAX_BYTES:,} bytes, too large for a character's table.")
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{file} is not UTF-8 text: save it as CSV UTF-8.")
    return text


def _rows(text: str, origin: str) -> list[Row]:
    """The lines that hold anything, split at the commonest separator."""
    reader = csv.reader(text.splitlines(), delimiter=max(",;\t|", key=text.count))
    try:
        rows = [(reader.line_num, [cell.strip(' \t\xa0"') for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{origin}, row {reader.line_num}: {error}.") from None
    return [(number, cells) for number, cells in rows if any(cells)]


def _parse_motions(text: str, origin: str) -> list[list[int]]:
    """For each action, the values of the columns after its name."""
    rows = _rows(text, origin)
    starts = (at for at, (_, cells) in enumerate(rows) if _action_in(cells) is not None)
    first = next(starts, len(rows))
    for row in rows[:first]:
        _check_header(row, origin)
    if first == len(rows):
        raise InputError(f"{origin}: no row has an action's name, such as NEUTRAL, in column 1.")
    parsed = [
        _parse_motion(row, action, origin)
        for action, row in zip(Action, rows[first:], strict=False)
    ]
    if len(parsed) < len(Action):
        raise InputError(
            f"{origin} has {len(parsed)} of the {len(Action)} actions:"
            f" the row of {Action(len(parsed)).name} is missing."
        )
    for number, cells in rows[first + len(Action) :]:
        if _action_in(cells) is not None:
            raise InputError(f"{origin}, row {number}: {cells[0]} has a row already.")
    return parsed


def _action_in(cells: list[str]) -> Action | None:
    return _ACTIONS.get(cells[0].upper())


def _check_header(row: Row, origin: str) -> None:
    """Columns count by position, as in the engine, so a known name elsewhere is a mistake."""
    places = {name.casefold(): place for place, name in enumerate(COLUMNS)}
    number, cells = row
    for place, cell in enumerate(cells[: len(COLUMNS)]):
        proper = places.get(cell.casefold(), place)
        if proper != place and len(cells) >= len(COLUMNS) - 1 and cells.count(cell) == 1:
            raise InputError(
                f"{origin}, row {number}, column {place + 1}: {cell} must be column {proper + 1},"
                " since the engine reads columns by position."
            )


def _parse_motion(row: Row, action: Action, origin: str) -> list[int]:
    number, cells = row
    where = f"{origin}, row {number}"
    if _action_in(cells) is not action:
        raise InputError(
            f"{where}, column 1 (motionName): expected {action.name}, found '{cells[0][:40]}'."
            " The engine reads rows by position."
        )
    values = []
    for place, column in enumerate(COLUMNS[1:], 1):
        reader = _state if column == "state" else _switch if column in _SWITCHES else _integer
        cell = f"{where} ({action.name}), column {place + 1} ({column})"
        values.append(_parse_cell(reader, cells, place, cell))
    return values


def _parse_settings(text: str, origin: str) -> list[int]:
    """Width, height, pivot, an unused number and the two start offsets."""
    layout = [["width", "height"], ["pivot", "unused", "start offset 1", "start offset 2"]]
    rows = _rows(text, origin)
    while rows and not re.match(r"[-+\d]", rows[0][1][0]):  # titles
        del rows[0]
    values = []
    for line, names in enumerate(layout):
        number, cells = rows[line] if line < len(rows) else (line + 1, [])
        if line == 1 and len([cell for cell in cells if cell]) == 2:
            raise InputError(
                f"{origin}, row {number}: the two start offsets are missing, as in engines before"
                " 4.5. The line must be pivot,unused,offset1,offset2."
            )
        for place, name in enumerate(names):
            cell = f"{origin}, row {number}, column {place + 1} ({name})"
            values.append(_parse_cell(_integer, cells, place, cell))
    return values


def _parse_cell(reader: Callable[[str], T], cells: list[str], place: int, where: str) -> T:
    if place >= len(cells) or not cells[place]:
        raise InputError(f"{where}: the value is missing.")
    try:
        return reader(cells[place])
    except ValueError as error:
        raise InputError(f"{where}: expected {error}, found '{cells[place][:40]}'.") from None


def _integer(cell: str) -> int:
    # 5.0 and 5,00 are whole numbers; 5.000 might be five thousand.
    match = re.fullmatch(r"([-+]?[0-9]{1,9})(?:[.,]00?)?", cell.replace("\N{MINUS SIGN}", "-"))
    if not match or abs(int(match[1])) > MAX_NUMBER:
        raise ValueError(f"a whole number within {MAX_NUMBER:,} of zero")
    return int(match[1])


def _switch(cell: str) -> int:
    if cell.upper() not in {"TRUE", "FALSE"}:
        raise ValueError("TRUE or FALSE")
    return cell.upper() == "TRUE"


def _state(cell: str) -> int:
    if cell.upper() not in State.__members__:
        raise ValueError(" or ".join(State.__members__))
    return State[cell.upper()]


def _motion(values: list[int]) -> Motion:
    """Make a Motion from one row. The records' fields are in the order of the columns."""
    attack = Attack(Box(*values[8:12]), *values[12:27])
    return Motion(*values[:3], Box(*values[3:7]), values[7], attack, *values[27:])


def _repertoire(motions: list[Motion], actions: tuple[Action, ...]) -> Repertoire:
    costs = {action: max(0, -motions[action].attack.start_energy) for action in actions}
    costs[actions[0]] = 0  # doing nothing is always legal
    affordable = (
        sum(cost <= energy for cost in costs.values()) for energy in range(MAX_ENERGY + 1)
    )
    return Repertoire(tuple(sorted(actions, key=costs.__getitem__)), tuple(affordable))
