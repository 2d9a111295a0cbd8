"""The engine's own replay files, log/replay/*.dat."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from sparring.core.errors import InputError
from sparring.fightingice.characters.roster import find_tables
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.replays.log import RoundLog, knockouts
from sparring.fightingice.replays.recording import RecordedRound, Recording
from sparring.fightingice.rules.actions import Action
from sparring.fightingice.rules.frame_log import Moment
from sparring.fightingice.rules.tables import ROUND_FRAMES

MAX_BYTES = 200_000_000
CHARACTER_ORDER = {"4.5": ("ZEN", "GARNET", "LUD"), "7.1": ("GARNET", "ZEN", "LUD", "NEZ")}
_HAS_HP_LIMIT = _UNLISTED = -1
_RECORD = np.dtype(
    [
        *(("facing_right", "i1"), ("remaining", "i1"), ("action", "u1")),
        *((name, ">i4") for name in ("hp", "energy", "x", "y")),
        ("key", "u1"),
    ]
)
FRAME_BYTES = 2 * _RECORD.itemsize


def read_dat(
    path: Path, rule_set: str, data: Path | None, characters: Sequence[str] = ()
) -> Recording:
    """Read a replay of the engine. It names no version, so the rule set must be given.

    `characters`, one for both seats or one for each, stand in where the file names none.
    """
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes, too large for a replay.")
    content = path.read_bytes()
    hp, indexes, header_size = _header(content, path)
    log, time_mode = _decode(content[header_size:]), not any(hp)
    if not len(log) or log["action"].max() >= len(Action):
        raise InputError(f"{path} holds no frames of a fight.")
    timed_out = _frames_to_time_out(log, time_mode)
    logs = list(_split_rounds(log, time_mode, timed_out or len(log)))
    rounds = [RecordedRound(log["key"].astype(np.uint8), np.arange(len(log)), log) for log in logs]
    names = (_character(path, rule_set, seat, indexes[seat], characters) for seat in (0, 1))
    first, second = (find_tables(name, data, rule_set) for name in names)
    terms = Terms((first, second), rule_set, hp, len(rounds))
    return Recording(terms, rounds, timed_out or max(ROUND_FRAMES, *map(len, logs)))


def read_rounds(records: bytes, time_mode: bool) -> list[RoundLog]:
    """Decode rounds of the usual length from the bytes that follow a file's header."""
    return list(_split_rounds(_decode(records), time_mode, ROUND_FRAMES))


def read_keys(records: bytes) -> list[list[int]]:
    """Both seats' keys on each whole frame in some bytes that follow a file's header."""
    keys: list[list[int]] = _decode(records)["key"].tolist()
    return keys


def _decode(records: bytes) -> RoundLog:
    # An interrupted engine may leave part of a frame at the end.
    frames = len(records) // FRAME_BYTES
    fields = np.frombuffer(records, _RECORD, 2 * frames).reshape(frames, 2)
    log = np.zeros(fields.shape, Moment.dtype)
    for name in _RECORD.names or ():
        log[name] = fields[name]
    return log


def _header(content: bytes, path: Path) -> tuple[tuple[int, int], tuple[int, int], int]:
    """The players' HP limits, their characters' indexes, and the header's size."""
    if not content:
        raise InputError(f"{path} is empty.")
    words = [int.from_bytes(content[at : at + 4], signed=True) for at in range(0, 24, 4)]
    limited = words[0] == words[3] == _HAS_HP_LIMIT
    hp = (words[1], words[4]) if limited else (0, 0)
    indexes = (words[2], words[5]) if limited else (words[0], words[1])
    if len(content) < 24 or min(hp) < 0 or not all(_UNLISTED <= it < 4 for it in indexes):
        raise InputError(f"{path} is not a replay of FightingICE.")
    return hp, indexes, 24 if limited else 8


def _character(path: Path, rule_set: str, seat: int, index: int, given: Sequence[str]) -> str:
    if index >= len(CHARACTER_ORDER[rule_set]):
        raise InputError(f"{path} has a character that {rule_set} lacks: try --rules 7.1.")
    if index != _UNLISTED:
        return CHARACTER_ORDER[rule_set][index]
    if not given:
        raise InputError(
            f"{path} does not name P{seat + 1}'s character, which is not in the engine's list."
            " Name the two with --character P1 P2."
        )
    return given[seat % len(given)]


def _frames_to_time_out(log: RoundLog, time_mode: bool) -> int | None:
    """The length of the first round that time ended and another followed, if there is one.

    All rounds start in one state. Fighters who have not met may be in it again within a round, but
    then it follows from the frame before.
    """
    is_start = np.ones(len(log), np.bool_)
    for name in set(_RECORD.names or ()) - {"key"}:
        is_start &= (log[name] == log[name][0]).all(axis=1)
    knocked_out, began = knockouts(log, time_mode), 0
    for frame in np.flatnonzero(is_start)[1:].tolist():
        if knocked_out[frame - 1]:
            began = frame
        elif frame - began == ROUND_FRAMES or not _follows(log[frame], log[frame - 1]):
            return int(frame - began)
    return None


def _follows(now: RoundLog, before: RoundLog) -> bool:
    """Whether nothing has happened since the frame before, but that actions ran on or ran out."""
    ran_on = (before["action"] == now["action"]) & (before["remaining"] - now["remaining"] == 1)
    unhurt = (before["hp"] == now["hp"]) & (before["energy"] == now["energy"])
    return bool((unhurt & (ran_on | (before["remaining"] == 1))).all())


def _split_rounds(log: RoundLog, time_mode: bool, round_frames: int) -> Iterator[RoundLog]:
    """Split a log at each knock-out or time-out, since the file does not mark its rounds."""
    start = 0
    for stop in *(np.flatnonzero(knockouts(log, time_mode)) + 1).tolist(), len(log):
        for at in range(start, stop, round_frames):
            yield log[at : min(at + round_frames, stop)]
        start = stop
