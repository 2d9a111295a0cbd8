"""The recent frames, and the opponent's delayed view of them."""

from typing import Annotated

from sparring.core.intrinsics import assign, clone
from sparring.core.jit import compiled, inlined
from sparring.core.records import Record, record
from sparring.fightingice import DELAY, Fight, Rules, View, copy_fight, estimate_present, show

KEPT_FRAMES = 64


@record
class History(Record):
    """A ring buffer of frames: those observed, followed by those of the current guess."""

    fights: Annotated[list[Fight], KEPT_FRAMES]


@inlined
def remember(history: History, fight: Fight) -> None:
    """Store a frame in the history."""
    copy_fight(history.fights[fight.frame % KEPT_FRAMES], fight)


@compiled
def opponent_view(rules: Rules, history: History, fight: Fight, theirs: View, now: Fight) -> None:
    """Fill in the opponent's view of `fight`, and the opponent's estimate of the present.

    The opponent knows its own true state, so its keys are not needed. Its estimate is wrong only
    about the champion, and is right about that too if it has just hit the champion.
    """
    seat, delayed = 1 - theirs.seat, history.fights[(fight.frame - DELAY) % KEPT_FRAMES]
    known = delayed.frame == fight.frame - DELAY  # false early in a round or after a late answer
    show(theirs, delayed if known else fight, True)
    estimate_present(rules, theirs, now)
    apparent = clone(now.fighters[seat])
    copy_fight(now, fight)
    if known and delayed.fighters[seat].hp == fight.fighters[seat].hp:
        assign(now.fighters[seat], apparent)
