"""Our replay format, as it is kept in the results database."""

import zlib
from collections.abc import Sequence

import msgspec
import numpy as np

from sparring.core.errors import InputError
from sparring.core.files.versions import FileFormat
from sparring.fightingice.characters.terms import Terms
from sparring.fightingice.replays.log import RoundLog
from sparring.fightingice.replays.recording import RecordedRound
from sparring.fightingice.rules.frame_log import Moment
from sparring.fightingice.rules.tables import ROUND_FRAMES

FORMAT = FileFormat("fight replay")
"""A migration gets the bytes after the version, still compressed."""
CHECK_EVERY = 30
MAX_BYTES = 100_000_000
_MOMENT = Moment.dtype.newbyteorder("<")


class _StoredRound(msgspec.Struct):
    keys: bytes
    frames: bytes
    moments: bytes


class _Replay(msgspec.Struct):
    characters: tuple[str, str]
    rounds: list[_StoredRound]


def pack_replay(terms: Terms, logs: Sequence[RoundLog]) -> bytes:
    """Encode the keys of every frame, and the state on enough frames to detect a divergence."""
    names = terms.tables[0].name, terms.tables[1].name
    replay = _Replay(names, [_pack_round(log) for log in logs if len(log)])
    return bytes([FORMAT.version]) + zlib.compress(msgspec.msgpack.encode(replay), 1)


def unpack_replay(packed: bytes) -> tuple[tuple[str, str], list[RecordedRound]]:
    """Decode the characters' names and the rounds. The event holds the other settings."""
    try:
        compressed = FORMAT.migrate(packed[1:], int.from_bytes(packed[:1]), "This replay")
        plain = zlib.decompressobj().decompress(compressed, MAX_BYTES)
        replay = msgspec.msgpack.decode(plain, type=_Replay)
        return replay.characters, [_unpack_round(each) for each in replay.rounds]
    except (zlib.error, msgspec.DecodeError, ValueError) as error:
        raise InputError(f"This replay is damaged: {error}.") from None


def _pack_round(log: RoundLog) -> _StoredRound:
    hp = log["hp"]
    kept = np.ones(len(log), bool)
    kept[1:-1] = (hp[1:-1, 0] != hp[:-2, 0]) | (hp[1:-1, 1] != hp[:-2, 1])
    kept[::CHECK_EVERY] = True
    frames = kept.nonzero()[0]
    keys = log["key"].astype(np.uint8)
    moments = log.take(frames, axis=0).astype(_MOMENT, copy=False)
    return _StoredRound(keys.tobytes(), frames.astype("<u2").tobytes(), moments.tobytes())


def _unpack_round(stored: _StoredRound) -> RecordedRound:
    keys = np.frombuffer(stored.keys, np.uint8).reshape(-1, 2)
    frames = np.frombuffer(stored.frames, "<u2")
    moments = np.frombuffer(stored.moments, _MOMENT).reshape(len(frames), 2)
    if not 0 < len(keys) <= ROUND_FRAMES or frames.max() != len(keys) - 1:
        raise ValueError("a round's keys and states do not match")
    return RecordedRound(keys, frames, moments)
