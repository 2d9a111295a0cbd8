"""The improved agent: the sequences are the moves of the search, which decides each step anew.

It has the baseline's tree, playouts and iterations. It spends them on fewer and better moves, from
the present as it may be by now, against what the opponent tends to do.
"""

from collections.abc import Collection
from typing import Annotated

from sparring.bots.action_sequence.archive import EvolvedSequence
from sparring.bots.common.opponent_habits import (
    Habits,
    guess_present,
    habits_of,
    new_habits,
    observe,
)
from sparring.bots.common.tree_search import (
    PLAYOUT_FRAMES,
    Search,
    finished,
    iterate,
    keep_choices,
    list_choices,
    most_visited,
    reset_tree,
)
from sparring.core.intrinsics import assign, uninitialised
from sparring.core.jit import compiled
from sparring.core.records import Byte, Record, record
from sparring.fightingice import (
    AIR_ACTIONS,
    NOTHING,
    Action,
    Fight,
    Rules,
    View,
    estimate_present,
    may_act,
    plan_of,
)

ENERGY_WORTH = 0.15
"""The HP that a point of energy counts as. Playouts are too short to show what energy buys."""
ALWAYS_OPEN = (
    *(Action.FORWARD_WALK, Action.FOR_JUMP, Action.STAND_GUARD, Action.CROUCH_GUARD),
    *(Action.THROW_A, Action.THROW_B, Action.STAND_D_DF_FC, *AIR_ACTIONS),
)
"""Actions that may always start a move: those that are not genes, and throws.

Fitness underrates throws, because the random bot seldom guards.
"""


@record
class ImprovedMemory(Record):
    """The search, the opponent as seen so far, and the actions that may start a move."""

    search: Search
    habits: Habits
    open: Annotated[list[Byte], len(Action)]


def mount(search: Search, sequences: Collection[EvolvedSequence]) -> ImprovedMemory:
    """Build the memory for `decide`. Without sequences, any action may start a move."""
    memory = ImprovedMemory(search, new_habits())
    memory.search.energy_worth = ENERGY_WORTH
    for action in ALWAYS_OPEN if sequences else Action:
        memory.open[action] = True
    for first, *rest in (sequence.genes for sequence in sequences):
        memory.open[first] = True
        memory.search.follow_ups[first] = plan_of(rest)
    return memory


@compiled
def decide(rules: Rules, view: View, memory: ImprovedMemory) -> int:
    """Search when the fighter has control or may cancel. Return the best move's first action."""
    search = memory.search
    observe(memory.habits, view.opponent, search.rng)
    if not view.ready:
        return NOTHING
    present = uninitialised(Fight)
    estimate_present(rules, view, present)
    me = present.fighters[view.seat]
    # A fighter that should have control and has none was hit within the delay.
    may_cancel = not me.control and may_act(rules.characters[view.seat], me)
    if not (view.control or may_cancel):
        return NOTHING
    list_choices(rules, present, view.seat, search.mine)
    keep_choices(search.mine, memory.open)
    reset_tree(search)
    while not finished(search, view):
        guess_present(rules, view, memory.habits, present, search.rng)
        assign(search.theirs, habits_of(memory.habits, present.fighters[1 - view.seat]))
        iterate(rules, present, view.seat, PLAYOUT_FRAMES, search)
    return most_visited(search)
