"""A stand-in for MctsAiZoning, whose source is not published. It is a guess, and unchecked."""

import numpy as np

from sparring.bots.common.tree_search import (
    PLAYOUT_FRAMES,
    Search,
    finished,
    iterate,
    keep_choices,
    list_choices,
    most_visited,
    new_search,
    reset_tree,
)
from sparring.bots.mcts.weakened import ITERATIONS
from sparring.core.intrinsics import blank, uninitialised
from sparring.core.jit import compiled
from sparring.fightingice import (
    DELAY,
    NOTHING,
    STYLE_DISTANCE,
    STYLE_PROJECTILES,
    Action,
    CompiledBot,
    Fight,
    Plan,
    Rules,
    View,
    copy_fight,
    rollout,
)

_AT_RANGE = [*STYLE_PROJECTILES, Action.STAND_GUARD, Action.AIR_GUARD, Action.AIR_D_DF_FA]
_RETREATS = [Action.BACK_STEP, Action.BACK_JUMP, Action.CROUCH_GUARD]
_COUNTERS = [Action.STAND_B, Action.CROUCH_FB, Action.STAND_F_D_DFA, Action.AIR_B]
_CONSIDERED = np.zeros((2, len(Action)), bool)
"""The actions that it searches, when at range and when close."""
_CONSIDERED[0, _AT_RANGE] = _CONSIDERED[1, _AT_RANGE + _RETREATS + _COUNTERS] = True


@compiled
def decide(rules: Rules, view: View, search: Search) -> int:
    """Search the zoning actions, whenever the fighter is free to start one."""
    if not (view.ready and view.control):
        return NOTHING
    root, idle = uninitialised(Fight), blank(Plan)
    copy_fight(root, view.fight)
    rollout(rules, root, view.seat, idle, idle, DELAY, search.rng)
    list_choices(rules, root, view.seat, search.mine)
    list_choices(rules, root, 1 - view.seat, search.theirs)
    close = abs(root.fighters[0].x - root.fighters[1].x) < STYLE_DISTANCE
    keep_choices(search.mine, _CONSIDERED[int(close)])
    reset_tree(search)
    while not finished(search, view):
        iterate(rules, root, view.seat, PLAYOUT_FRAMES, search)
    return most_visited(search)


class MctsZoning(CompiledBot):
    """An unchecked stand-in for MctsAiZoning, the 2026 competition's opponent for NEZ."""

    decide = staticmethod(decide)
    only_when_free = True

    def __init__(self) -> None:
        self.memory = new_search(ITERATIONS, exploration=3.0, faithful=False, rng=self.rng)
