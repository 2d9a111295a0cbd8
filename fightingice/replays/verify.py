"""Plays a recording again on our simulator, and finds the first difference."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from sparring.core import InputError, Verdict
from sparring.fightingice.characters.terms import rules_of
from sparring.fightingice.replays.log import RoundLog, knockouts, resimulate
from sparring.fightingice.replays.recording import RecordedRound, Recording
from sparring.fightingice.rules.actions import Action
from sparring.fightingice.rules.tables import RULE_SETS

# The fields that a character table decides come first, since the others follow from them.
_FIELDS = ("action", "hp", "energy", "x", "y", "facing_right", "remaining")


def verify(read: Callable[[str], Recording], rule_set: str) -> Verdict:
    """Compare a recording, as `read` gives it for a rule set, and explain any difference."""
    verdict = compare(read(rule_set))
    if not verdict.difference:
        return verdict
    for other in set(RULE_SETS) - {rule_set}:
        with suppress(InputError):  # a .dat file means other characters under other rules
            if not compare(read(other)).difference:
                return replace(verdict, note=f"It agrees under the other rules: --rules {other}.")
    cause = "Most likely it was recorded with other character tables, as of another engine version."
    return replace(verdict, note=cause)


def compare(recording: Recording) -> Verdict:
    """Compare every recorded state with the simulator's."""
    rules = rules_of(recording.terms)  # with no warning, since other rules are tried on purpose
    agreed, note = 0, None
    for number, recorded in enumerate(recording.rounds, 1):
        simulated = resimulate(
            rules, recorded.keys, recording.terms.position, recording.round_frames
        )
        if difference := _first_difference(recorded, simulated):
            frame, what = difference
            return Verdict(agreed + frame, f"round {number}, frame {frame}: {what}")
        agreed += len(simulated)
        knocked_out = knockouts(simulated[-1:], rules.time_mode).any()
        if len(simulated) < recording.round_frames and not knocked_out:
            note = f"Round {number} is unfinished."
    return Verdict(agreed, note=note)


def _first_difference(recorded: RecordedRound, simulated: RoundLog) -> tuple[int, str] | None:
    # If the simulated round ended early, the later recorded frames are compared with its last.
    expected = simulated.take(np.minimum(recorded.frames, len(simulated) - 1), axis=0)
    gaps = np.stack([recorded.moments[field] - expected[field] for field in _FIELDS], axis=1)
    gaps[:, _FIELDS.index("remaining")] &= 0xFF  # the engine records one byte of it
    if gaps.any():
        at, field, seat = np.argwhere(gaps)[0]
        name = _FIELDS[field]
        was, now = (_shown(name, int(log[at, seat][name])) for log in (recorded.moments, expected))
        return int(recorded.frames[at]), f"P{seat + 1} {name} is {was} in the replay but {now} here"
    if len(simulated) < len(recorded.keys):
        return len(simulated), "the round goes on in the replay but is over here"
    return None


def _shown(field: str, value: int) -> int | str:
    return Action(value).name if field == "action" and 0 <= value < len(Action) else value
