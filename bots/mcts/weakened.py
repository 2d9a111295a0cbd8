"""A stand-in for MctsAi23i, which is MctsAi limited to 23 iterations.

Among equally visited actions the original plays the first on its list. Where it has 23 choices or
more, none gets a second visit, so the playouts decide nothing. On 7.1's tables that is always so on
the ground: it nearly always plays `STAND_D_DB_BA`, or the super once it can pay for that.
"""

import numpy as np

from sparring.bots.common.engine_quirks import key_in_late
from sparring.bots.common.tree_search import (
    PLAYOUT_FRAMES,
    Choices,
    Search,
    finished,
    iterate,
    new_search,
    reset_tree,
)
from sparring.core.intrinsics import blank, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.rng import random_below
from sparring.fightingice import (
    DELAY,
    NOTHING,
    RAW,
    Action,
    CompiledBot,
    Fight,
    Plan,
    Rules,
    State,
    View,
    copy_fight,
    next_key,
    rollout,
)

ITERATIONS = 23


def _actions(names: str) -> np.ndarray:
    return np.array([Action[name] for name in names.split()], "u1")


_GROUND = _actions("""
    STAND_D_DF_FC STAND_D_DB_BA BACK_STEP FORWARD_WALK DASH JUMP FOR_JUMP BACK_JUMP STAND_GUARD
    CROUCH_GUARD THROW_A THROW_B STAND_A STAND_B CROUCH_A CROUCH_B STAND_FA STAND_FB CROUCH_FA
    CROUCH_FB STAND_D_DF_FA STAND_D_DF_FB STAND_F_D_DFA STAND_F_D_DFB STAND_D_DB_BB
""")
# The engine keys in AIR_GUARD, AIR_FA and AIR_FB wrongly, as BACK_JUMP, AIR_A and AIR_B.
_AIR = _actions("""
    BACK_JUMP AIR_A AIR_B AIR_DA AIR_DB AIR_A AIR_B AIR_UA AIR_UB AIR_D_DF_FA AIR_D_DF_FB
    AIR_F_D_DFA AIR_F_D_DFB AIR_D_DB_BA AIR_D_DB_BB
""")


@compiled
def decide(rules: Rules, view: View, search: Search) -> int:
    """Return MctsAi23i's reply. It chooses whenever it has no keys left to send."""
    if search.pad.queue:
        return RAW + next_key(search.pad)
    if not view.ready:
        return NOTHING
    root, idle = uninitialised(Fight), blank(Plan)
    copy_fight(root, view.fight)
    rollout(rules, root, view.seat, idle, idle, DELAY, search.rng)
    _list_in_order(rules, root, view.seat, search.mine)
    if search.mine.count >= ITERATIONS:
        return key_in_late(search.pad, _first_tried(search), view)
    _list_in_order(rules, root, 1 - view.seat, search.theirs)
    reset_tree(search)
    while not finished(search, view):
        iterate(rules, root, view.seat, PLAYOUT_FRAMES, search)
    return key_in_late(search.pad, _first_most_visited(search), view)


@inlined
def _list_in_order(rules: Rules, root: Fight, seat: int, choices: Choices) -> None:
    """List the actions that a fighter can pay for, in the original's order, which breaks ties."""
    fighter, motions = root.fighters[seat], rules.characters[seat].motions
    choices.actions[0], count = NOTHING, 0
    for action in _AIR if fighter.state == State.AIR else _GROUND:
        if fighter.energy >= -motions[action].attack.start_energy:
            choices.actions[count] = action
            count += 1
    choices.count = max(count, 1)


@inlined
def _first_tried(search: Search) -> int:
    """The first of 23 choices drawn at random: what a search that visits each once would pick."""
    choice = 0
    while random_below(search.rng, search.mine.count - choice) >= ITERATIONS:
        choice += 1
    return search.mine.actions[choice]


@inlined
def _first_most_visited(search: Search) -> int:
    first, best = search.nodes[0].first_child, 0
    for choice in range(search.mine.count):
        if search.nodes[first + choice].visits > search.nodes[first + best].visits:
            best = choice
    return search.mine.actions[best]


class Mcts23i(CompiledBot):
    """A stand-in for MctsAi23i, the 2026 competition's baseline and its opponent for GARNET."""

    decide = staticmethod(decide)

    def __init__(self) -> None:
        self.memory = new_search(ITERATIONS, exploration=3.0, faithful=True, rng=self.rng)
