"""The Java engines' own record of a game: the keys that they applied, and the states."""

from sparring.fightingice.replays.dat import read_rounds
from sparring.fightingice.replays.log import RoundLog, resimulate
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
