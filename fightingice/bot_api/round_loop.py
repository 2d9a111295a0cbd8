"""A round together with its delay: the true state, and what each seat is shown of it."""

from typing import Annotated

from sparring.core.jit import compiled, entry_point, inlined
from sparring.core.records import Record, record
from sparring.fightingice.bot_api.view import (
    DELAY,
    View,
    key_for,
    note_key,
    open_round,
    show,
    snapshot,
)
from sparring.fightingice.rules.state import Fight, copy_fight
from sparring.fightingice.rules.step import start_round, step
from sparring.fightingice.rules.tables import Rules

_KEPT_FRAMES = 16


@record
class Duel(Record):
    """Matches, evolution and environments all advance one of these."""

    fight: Fight
    views: Annotated[list[View], 2]
    """Each is up to date only after `look`."""
    past: Annotated[list[Fight], _KEPT_FRAMES]


@compiled
def start_duel(rules: Rules, duel: Duel, number: int) -> None:
    """Begin the round of this number. Bots see nothing, so cannot answer, until frame DELAY."""
    start_round(rules, duel.fight)
    for seat in range(2):
        open_round(duel.views[seat], seat, number)


@inlined
def sighted(duel: Duel) -> bool:
    """Whether there is a delayed frame to show yet."""
    return duel.fight.frame >= DELAY


@compiled
def look(duel: Duel, seat: int) -> None:
    """Bring a seat's view up to date. Only a frame on which it decides needs this."""
    delayed = duel.past[(duel.fight.frame - DELAY) % _KEPT_FRAMES]
    show(duel.views[seat], delayed, duel.fight.fighters[seat].control)


@inlined
def play_replies(rules: Rules, duel: Duel, first: int, second: int) -> None:
    """Play a frame with the seats' answers. One that is not NOTHING must follow a `look`."""
    first_key = key_for(rules, duel.views[0], first)
    play_keys(rules, duel, first_key, key_for(rules, duel.views[1], second))


@compiled
def play_keys(rules: Rules, duel: Duel, first: int, second: int) -> None:
    """Play a frame with these keys."""
    step(rules, duel.fight, first, second)
    copy_fight(duel.past[duel.fight.frame % _KEPT_FRAMES], duel.fight)
    note_key(duel.views[0], first)
    note_key(duel.views[1], second)


def first_view(rules: Rules, seat: int = 0) -> View:
    """What a seat sees first in a game: something to try a bot on."""
    duel = Duel()
    entry_point(start_duel, Rules, Duel, int)(rules, duel, 1)
    for _ in range(DELAY + 1):
        entry_point(play_keys, Rules, Duel, int, int)(rules, duel, 0, 0)
    entry_point(look, Duel, int)(duel, seat)
    return snapshot(duel.views[seat], rules)
