"""The fighter whose HP lead is a chromosome's fitness: it walks into range and repeats it."""

from collections.abc import Sequence

from sparring.bots.action_sequence.playing import Playback, next_gene
from sparring.core import GameInfo
from sparring.core.intrinsics import uninitialised
from sparring.core.jit import compiled
from sparring.core.records import Record, record
from sparring.fightingice import (
    NOTHING,
    RAW,
    Action,
    CompiledBot,
    Fight,
    Key,
    Rules,
    View,
    distance_in,
    estimate_present,
    plan_of,
)

ONE_STEP = 10
"""Bodies push each other apart, so a walking fighter may come no nearer to touching than this."""
SHORTEST_STRIDE, LONGEST_STRIDE = 2, 12
CLOSING_SPEED = 10
"""Of two fighters who walk toward each other, in pixels a frame."""
_LEFT, _RIGHT = Key.LEFT.value, Key.RIGHT.value


@record
class RepeaterMemory(Record):
    """A sequence, and the distance from which to start it."""

    playback: Playback
    within: int
    round: int
    stride_end: int
    """It holds the `forward` key until this frame, since estimating the present is slow."""
    forward: int


@compiled
def _decide(rules: Rules, view: View, memory: RepeaterMemory) -> int:
    if not (view.control and view.ready):
        return NOTHING
    playback = memory.playback
    if playback.done == playback.genes.length or memory.round != view.round:
        playback.done, memory.round, memory.stride_end = 0, view.round, 0
    if view.frame < memory.stride_end:
        return RAW + memory.forward
    present = uninitialised(Fight)
    estimate_present(rules, view, present)
    me, gap = present.fighters[view.seat], distance_in(present) - memory.within
    if playback.done or gap <= 0:
        return next_gene(rules.characters[view.seat], me, playback)
    memory.stride_end = view.frame + min(SHORTEST_STRIDE + gap // CLOSING_SPEED, LONGEST_STRIDE)
    memory.forward = _RIGHT if me.facing_right else _LEFT
    return Action.FORWARD_WALK.value


class SequenceRepeater(CompiledBot):
    """Repeats a sequence, starting each time from within its first gene's range."""

    decide = staticmethod(_decide)
    only_when_free = True

    def __init__(self, genes: Sequence[Action]) -> None:
        self._genes = genes

    def on_game_start(self, info: GameInfo) -> None:
        """Find the range of the first gene, which depends on both characters."""
        within = range_of(info.rules, info.seat, self._genes[0])
        self.memory = RepeaterMemory(Playback(plan_of(self._genes)), within)


def range_of(rules: Rules, seat: int, action: Action) -> int:
    """The distance between two standing fighters at which an action's attack box connects."""
    mine, theirs = rules.characters[seat].motions, rules.characters[1 - seat].motions
    body, target = mine[Action.STAND].body, theirs[Action.STAND].body
    front = max(mine[action].attack.box.right, body.right + ONE_STEP)
    return front - (body.left + body.right) // 2 + (target.right - target.left) // 2
