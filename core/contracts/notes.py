"""When something happened in a game, and the notes that bots attach to such times."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from sparring.core.errors import InputError
from sparring.core.files.versions import FileFormat

FORMAT = FileFormat("replay with notes")
_MAGIC = b"\0sparring notes\0"
_MAX_BYTES = 100_000_000


class Timestamp(NamedTuple):
    """A step of a game."""

    round: int
    """From 1, or 0 in a game that has no rounds."""
    step: int
    unit: str = "frame"
    """What the game calls a step. It is empty before the first."""

    def __str__(self) -> str:
        if not self.unit:
            return "start"
        return f"round {self.round}, " * (self.round > 0) + f"{self.unit} {self.step}"


START = Timestamp(0, 0, "")


class Note(NamedTuple):
    """What a bot passed to `Bot.note`, and when."""

    seat: int
    time: Timestamp
    text: str


def join_notes(replay: bytes, notes: Sequence[Note]) -> bytes:
    """A replay and its notes as they are stored. Without notes, that is just the replay."""
    if not (notes or replay.startswith(_MAGIC)):
        return replay
    content = zlib.compress(msgspec.msgpack.encode((replay, notes)), 1)
    return _MAGIC + bytes([FORMAT.version]) + content


def split_notes(stored: bytes) -> tuple[bytes, tuple[Note, ...]]:
    """The replay and the notes that `join_notes` was given."""
    if not stored.startswith(_MAGIC):
        return stored, ()
    rest = stored.removeprefix(_MAGIC)
    content = FORMAT.migrate(rest[1:], int.from_bytes(rest[:1]), "This replay")
    try:
        plain = zlib.decompressobj().decompress(content, _MAX_BYTES)
        return msgspec.msgpack.decode(plain, type=tuple[bytes, tuple[Note, ...]])
    except (zlib.error, msgspec.DecodeError) as error:
        raise InputError(f"This replay is damaged: {error}.") from None
