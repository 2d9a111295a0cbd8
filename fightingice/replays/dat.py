"""The engine's own replay files, log/replay/*.dat."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from sparring.core.errors import InputError
from sparring.fightingice.characters.roster import find_tables
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.replays.log import RoundLog
from sparring.fightingice.replays.recording import RecordedRound, Recording
from sparring.fightingice.rules.actions import Action
from sparring.fightingice.rules.frame_log import Moment
from sparring.fightingice.rules.tables import ROUND_FRAMES

MAX_BYTES = 200_000_000
CHARACTER_ORDER = {"4.5": ("ZEN", "GARNET", "LUD"), "7.1": ("GARNET", "ZEN", "LUD", "NEZ")}
_HAS_HP_LIMIT = -1
_RECORD = np.dtype(
    [
        *(("facing_right", "i1"), ("remaining", "i1"), ("action", "u1")),
        *((name, ">i4") for name in ("hp", "energy", "x", "y")),
        ("key", "u1"),
    ]
)


def read_dat(path: Path, rule_set: str, data: Path | None) -> Recording:
    """Read a replay of the engine. It names no version, so the rule set must be given."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes, too large for a replay.")
    content = path.read_bytes()
    (first_hp, first), (second_hp, second), header_size = _header(content, path)
    names = CHARACTER_ORDER[rule_set]
    if max(first, second) >= len(names):
        raise InputError(f"{path} has a character that {rule_set} lacks: try --rules 7.1.")
    logs = read_rounds(content[header_size:], time_mode=not (first_hp or second_hp))
    if not logs or any(log["action"].max() >= len(Action) for log in logs):
        raise InputError(f"{path} holds no frames of a fight.")
    rounds = [RecordedRound(log["key"].astype(np.uint8), np.arange(len(log)), log) for log in logs]
    tables = find_tables(names[first], data, rule_set), find_tables(names[second], data, rule_set)
    return Recording(Terms(tables, rule_set, (first_hp, second_hp), len(rounds)), rounds)


def read_rounds(records: bytes, time_mode: bool) -> list[RoundLog]:
    """Decode the rounds from the bytes that follow a file's header."""
    # An interrupted engine may leave part of a frame at the end.
    frames = len(records) // (2 * _RECORD.itemsize)
    fields = np.frombuffer(records, _RECORD, 2 * frames).reshape(frames, 2)
    log = np.zeros(fields.shape, Moment.dtype)
    for name in _RECORD.names or ():
        log[name] = fields[name]
    return list(_split_rounds(log, time_mode))


def _header(content: bytes, path: Path) -> tuple[tuple[int, int], tuple[int, int], int]:
    """Each player's HP limit and character index, and the header's size."""
    words = [int.from_bytes(content[at : at + 4], signed=True) for at in range(0, 24, 4)]
    limited = words[0] == words[3] == _HAS_HP_LIMIT
    first, second = (
        ((words[1], words[2]), (words[4], words[5])) if limited else ((0, words[0]), (0, words[1]))
    )
    if len(content) < 24 or not all(0 <= index < 4 for _, index in (first, second)):
        raise InputError(f"{path} is not a replay of FightingICE.")
    return first, second, 24 if limited else 8


def _split_rounds(log: RoundLog, time_mode: bool) -> Iterator[RoundLog]:
    """Split a log at each knock-out or time-out, since the file does not mark its rounds."""
    while len(log):
        longest = log[:ROUND_FRAMES]
        knocked_out = longest["hp"].min(axis=1) <= 0
        length = knocked_out.argmax() + 1 if knocked_out.any() and not time_mode else len(longest)
        yield log[:length]
        log = log[length:]
