"""The Java engines' own record of a game: the keys that they applied, and the states."""

from collections.abc import Callable, Iterator

from sparring.core import EngineError, Seat
from sparring.fightingice.bot_api.blind_view import listens
from sparring.fightingice.engines.bot_driver import Audio
from sparring.fightingice.replays.dat import FRAME_BYTES, read_keys, read_rounds
from sparring.fightingice.replays.log import RoundLog, resimulate
from sparring.fightingice.replays.soundtrack import Soundtrack
from sparring.fightingice.rules.tables import Rules

_LOW_BYTE = 0xFF


def logs_of(records: bytes, rules: Rules) -> list[RoundLog]:
    """The rounds in the body of a replay file.

    It has one byte of `remaining`. The simulator supplies the rest, so that a game's replay is
    the same whichever engine played it.
    """
    logs = read_rounds(records, rules.time_mode)
    for log in logs:
        simulated = resimulate(rules, log["key"])["remaining"]
        recorded = log["remaining"][: len(simulated)]
        recorded[:] = simulated & ~_LOW_BYTE | recorded & _LOW_BYTE
    return logs


def audio_for(seat: Seat, rules: Rules, records: Callable[[int], bytes]) -> Audio | None:
    """What a seat hears, if it listens. `records` gives the log so far, from a byte on.

    An engine logs a frame before it plays the next, with which that frame's audio is sent.
    """
    return Soundtrack(rules, follow_keys(records)).of_frame if listens(seat) else None


def follow_keys(records: Callable[[int], bytes]) -> Iterator[list[int]]:
    """The keys of one frame after another, in a log that is still being written."""
    frames = 0
    while keys := read_keys(records(frames * FRAME_BYTES)):
        frames += len(keys)
        yield from keys
    raise EngineError("The engine has not logged a frame that it has played.")
