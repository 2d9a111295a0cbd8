"""What the champion remembers of the last half second, and how that looked to the opponent."""

from typing import Annotated

from sparring.core.intrinsics import assign, clone
from sparring.core.jit import compiled, inlined
from sparring.core.records import Record, record
from sparring.fightingice import DELAY, Fight, Rules, View, copy_fight, estimate_present, show

KEPT_FRAMES = 64


@record
class Trail(Record):
    """Frames by their numbers: those seen, and after them those of a guess."""

    fights: Annotated[list[Fight], KEPT_FRAMES]


@inlined
def lay(trail: Trail, fight: Fight) -> None:
    """Add a frame."""
    copy_fight(trail.fights[fight.frame % KEPT_FRAMES], fight)


@compiled
def as_they_see(rules: Rules, trail: Trail, fight: Fight, theirs: View, now: Fight) -> None:
    """Fill in the opponent's view of `fight`, and its estimate of the present.

    Its keys are unknown, but not needed: it knows where they took it. It is only wrong about the
    champion, unless it has just struck that.
    """
    seat, delayed = 1 - theirs.seat, trail.fights[(fight.frame - DELAY) % KEPT_FRAMES]
    known = delayed.frame == fight.frame - DELAY  # not as a round starts, or after a late answer
    show(theirs, delayed if known else fight, True)
    estimate_present(rules, theirs, now)
    apparent = clone(now.fighters[seat])
    copy_fight(now, fight)
    if known and delayed.fighters[seat].hp == fight.fighters[seat].hp:
        assign(now.fighters[seat], apparent)
