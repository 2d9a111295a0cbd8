"""The improved agent: it searches for an opening, and then plays the sequences as combos.

It has the baseline's tree, playouts and iterations. It spends them on fewer and better actions,
from the present as it may be by now, against what the opponent tends to do.
"""

from collections.abc import Collection
from typing import Annotated

from sparring.bots.action_sequence.archive import EvolvedSequence
from sparring.bots.action_sequence.combos import (
    ENERGY_WORTH,
    MOST_KEYS,
    MOST_SKIPS,
    Link,
    combo_value,
    is_opening,
    reply_after,
)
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
from sparring.core.intrinsics import assign, blank, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Byte, Record, record
from sparring.fightingice import (
    AIR_ACTIONS,
    DELAY,
    NOTHING,
    Action,
    Fight,
    Plan,
    Rules,
    View,
    add_to_plan,
    copy_fight,
    estimate_present,
    may_act,
    plan_of,
    step_as,
)

ALWAYS_OPEN = (
    *(Action.FORWARD_WALK, Action.FOR_JUMP, Action.STAND_GUARD, Action.CROUCH_GUARD),
    *(Action.THROW_A, Action.THROW_B, Action.STAND_D_DF_FC, *AIR_ACTIONS),
)
"""Actions that the search may pick, whatever the sequences start with.

Fitness underrates them, since its opponent seldom or never guards, and it has no use for defence.
"""


@record
class Combo(Record):
    """A combo under way. A blank one is none."""

    value: float
    link: Link
    """The gene being played."""
    rest: Plan
    """The genes after it."""


@record
class ImprovedMemory(Record):
    """The search, the opponent as seen so far, and the sequences."""

    search: Search
    habits: Habits
    open: Annotated[list[Byte], len(Action)]
    """Whether the search may pick each action."""
    sequences: Annotated[list[Plan], len(Action)]
    """The sequence for each first gene. Most are empty."""
    combo: Combo
    round: int
    """The round to which `combo` belongs."""


def mount(search: Search, sequences: Collection[EvolvedSequence]) -> ImprovedMemory:
    """Build the memory for `decide`. Without sequences, the search may pick any action."""
    memory = ImprovedMemory(search, new_habits())
    memory.search.energy_worth = ENERGY_WORTH
    for action in ALWAYS_OPEN if sequences else Action:
        memory.open[action] = True
    for genes in (sequence.genes for sequence in sequences):
        memory.open[genes[0]] = True
        memory.sequences[genes[0]] = plan_of(genes)
    return memory


@compiled
def decide(rules: Rules, view: View, memory: ImprovedMemory) -> int:
    """Play a combo if one is certain to hit. Otherwise search, if the fighter can act."""
    search = memory.search
    observe(memory.habits, view.opponent, search.rng)
    if not view.ready:
        return NOTHING
    now = view.frame + DELAY
    if now >= memory.combo.link.end or memory.round != view.round:
        _choose_combo(rules, view, memory)
    if memory.combo.value > 0:
        return reply_after(memory.combo.link, now)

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


@inlined
def _choose_combo(rules: Rules, view: View, memory: ImprovedMemory) -> None:
    """Choose again after every gene. Joining a sequence anew is what makes a combo endless."""
    best, present = blank(Combo), uninitialised(Fight)
    if _know_present(rules, view, present) and is_opening(rules, present, view.seat):
        me = present.fighters[view.seat]
        if me.control or me.hit_confirm or me.remaining < MOST_KEYS:
            _try_sequence(rules, present, view.seat, memory.combo.rest, best)
            for first in range(len(memory.sequences)):
                _try_sequence(rules, present, view.seat, memory.sequences[first], best)
    assign(memory.combo, best)
    memory.round = view.round


@inlined
def _know_present(rules: Rules, view: View, present: Fight) -> bool:
    """Fill in the exact present, which is known if the opponent could not act within the delay."""
    copy_fight(present, view.fight)
    for age in range(DELAY):
        if may_act(rules.characters[1 - view.seat], present.fighters[1 - view.seat]):
            return False
        step_as(rules, present, view.seat, view.keys[age], 0)
    assign(present.fighters[view.seat].pad, view.pad)
    return True


@compiled
def _try_sequence(rules: Rules, present: Fight, seat: int, genes: Plan, best: Combo) -> None:
    """Join a sequence at each of its first few genes, and keep any combo that beats `best`."""
    link = uninitialised(Link)
    for first in range(min(genes.length, MOST_SKIPS + 1)):
        value = combo_value(rules, present, seat, genes, first, link)
        if value > best.value:
            best.value, best.rest.length = value, 0
            assign(best.link, link)
            for place in range(first + 1, genes.length):
                add_to_plan(best.rest, genes.actions[place])
