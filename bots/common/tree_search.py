"""The search of MctsAi (Yoshida et al., GCCE 2016), the competition's baseline."""

import math
from random import Random
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from sparring.bots.common.engine_quirks import key_in_late, stall_at_gesture
from sparring.core.intrinsics import blank, clock_ns, uninitialised
from sparring.core.jit import compiled, inlined
from sparring.core.records import Byte, Record, record
from sparring.core.rng import Rng, random_below
from sparring.fightingice import (
    AIR_ACTIONS,
    DELAY,
    GROUND_ACTIONS,
    NOTHING,
    RAW,
    Action,
    Fight,
    Pad,
    Plan,
    Rules,
    State,
    View,
    add_to_plan,
    copy_fight,
    may_act,
    next_key,
    rollout,
    round_over,
    step,
)

DEFAULT_ITERATIONS = 110
MAX_ITERATIONS = 10_000_000

Iterations = Annotated[int, Meta(ge=1, le=MAX_ITERATIONS)]
Exploration = Annotated[float, Meta(ge=0)]

DEPTH = 2
VISITS_TO_EXPAND = 10
PLAYOUT_FRAMES = 60
PLAYOUT_ACTIONS = 5

GROUND_CHOICES = np.array([it for it in GROUND_ACTIONS if it.name not in {"STAND", "CROUCH"}], "u1")
AIR_CHOICES = np.array([each for each in AIR_ACTIONS if each != Action.AIR], "u1")
_MAX_NODES = sum(len(GROUND_CHOICES) ** depth for depth in range(DEPTH + 1))


@record
class Choices(Record):
    """The actions open to one fighter at the root."""

    actions: Annotated[list[Byte], len(GROUND_CHOICES)]
    count: int


@record
class Node(Record):
    """A node of the tree. Its children are adjacent, one for each of the searcher's choices."""

    first_child: int
    """The index of its first child, or 0 for a leaf."""
    visits: int
    total: float


@record
class _TreePath(Record):
    nodes: Annotated[list[int], DEPTH + 1]


@record
class Search(Record):
    """The settings of a search, and the memory for its tree."""

    iterations: int
    """The number of iterations in lockstep."""
    iterations_in_real_time: int
    """The most iterations to run when there is a deadline."""
    exploration: float
    faithful: bool
    """Whether it has the original's flaws, which `engine_quirks` describes."""
    pad: Pad
    """Where a faithful bot queues its keys."""
    energy_worth: float
    """The HP that a point of energy counts as. The baseline counts none."""
    rng: Rng
    mine: Choices
    theirs: Choices
    size: int
    nodes: Annotated[list[Node], _MAX_NODES]


def new_search(iterations: int | None, exploration: float, faithful: bool, rng: Random) -> Search:
    """Make a search. By default it runs 110 iterations, or in real time as many as fit."""
    return Search(
        iterations=iterations or DEFAULT_ITERATIONS,
        iterations_in_real_time=iterations or MAX_ITERATIONS,
        exploration=exploration,
        faithful=faithful,
        rng=Rng(rng.getrandbits(64)),
    )


@compiled
def decide(rules: Rules, view: View, search: Search) -> int:
    """Return the baseline's reply. It searches whenever it has no keys left to send."""
    if search.pad.queue:
        return RAW + next_key(search.pad)
    return reply_for(search_action(rules, view, search), view, search) if view.ready else NOTHING


@inlined
def reply_for(action: int, view: View, search: Search) -> int:
    """Return the reply that starts an action."""
    return key_in_late(search.pad, action, view) if search.faithful else action


@compiled
def search_action(rules: Rules, view: View, search: Search) -> int:
    """Run the baseline's search, and return the action that it picks."""
    # As the original does, it looks ahead with no keys at all, not even its own.
    root = uninitialised(Fight)
    copy_fight(root, view.fight)
    idle = blank(Plan)
    rollout(rules, root, view.seat, idle, idle, DELAY, search.rng)
    list_choices(rules, root, view.seat, search.mine)
    list_choices(rules, root, 1 - view.seat, search.theirs)
    frames = PLAYOUT_FRAMES - _play_shared_opening(rules, root)
    reset_tree(search)
    while not finished(search, view):
        iterate(rules, root, view.seat, frames, search)
    return most_visited(search)


@inlined
def reset_tree(search: Search) -> None:
    """Reset the tree to a root with one child for each action in `search.mine`."""
    search.size = 0
    _add_nodes(search, 1)
    search.nodes[0].first_child = _add_nodes(search, search.mine.count)


@inlined
def finished(search: Search, view: View) -> bool:
    """Whether the iterations or the time are used up, or the rest could not change the pick."""
    done = search.nodes[0].visits
    left = (search.iterations_in_real_time if view.deadline_ns else search.iterations) - done
    if done and view.deadline_ns and clock_ns() >= view.deadline_ns:
        return True
    return left == 0 or (left < done and _lead_in_visits(search) > left)


@inlined
def _play_shared_opening(rules: Rules, root: Fight) -> int:
    """All playouts are alike until someone can act, so play those frames once, and count them."""
    for frame in range(PLAYOUT_FRAMES):
        first = may_act(rules.characters[0], root.fighters[0])
        if first or may_act(rules.characters[1], root.fighters[1]) or round_over(rules, root):
            return frame
        step(rules, root, 0, 0)
    return PLAYOUT_FRAMES


@inlined
def list_choices(rules: Rules, root: Fight, seat: int, choices: Choices) -> None:
    """List the actions that a fighter has the energy for, on the ground or in the air."""
    fighter, motions = root.fighters[seat], rules.characters[seat].motions
    choices.count = 0
    for action in AIR_CHOICES if fighter.state == State.AIR else GROUND_CHOICES:
        if fighter.energy >= -motions[action].attack.start_energy:
            choices.actions[choices.count] = action
            choices.count += 1
    if not choices.count:
        choices.actions[0] = NOTHING
        choices.count = 1


@inlined
def _add_nodes(search: Search, count: int) -> int:
    first = search.size
    search.size += count
    for index in range(first, search.size):
        node = search.nodes[index]
        node.first_child = node.visits = 0
        node.total = 0.0
    return first


@compiled
def iterate(rules: Rules, root: Fight, seat: int, frames: int, search: Search) -> None:
    """Select a path, expand its end if that is due, play it out, and back the result up."""
    mine, theirs = blank(Plan), blank(Plan)
    path = blank(_TreePath)
    node = search.nodes[0]
    depth = 0
    while node.first_child:
        choice = _select(search, node)
        depth += 1
        path.nodes[depth] = node.first_child + choice
        add_to_plan(mine, search.mine.actions[choice])
        node = search.nodes[node.first_child + choice]
    if depth < DEPTH and node.visits >= VISITS_TO_EXPAND:
        node.first_child = _add_nodes(search, search.mine.count)

    _pad_at_random(mine, search.mine, search.rng)
    _pad_at_random(theirs, search.theirs, search.rng)
    if search.faithful:
        stall_at_gesture(mine)
        stall_at_gesture(theirs)
    fight = uninitialised(Fight)
    copy_fight(fight, root)
    gain = rollout(rules, fight, seat, mine, theirs, frames, search.rng)
    energy_lead = fight.fighters[seat].energy - fight.fighters[1 - seat].energy
    value = gain + search.energy_worth * energy_lead
    for level in range(depth + 1):
        search.nodes[path.nodes[level]].visits += 1
        search.nodes[path.nodes[level]].total += value


@inlined
def _select(search: Search, parent: Node) -> int:
    """Select an unvisited child at random, or else the best by UCB1."""
    best, best_score = 0, -math.inf
    spread = search.exploration * math.sqrt(2 * math.log(max(parent.visits, 1)))
    for choice in range(search.mine.count):
        child = search.nodes[parent.first_child + choice]
        if child.visits:
            score = (child.total + spread * math.sqrt(child.visits)) / child.visits
        else:
            score = 1e9 + random_below(search.rng, 1 << 20)
        if score > best_score:
            best, best_score = choice, score
    return best


@inlined
def _pad_at_random(plan: Plan, choices: Choices, rng: Rng) -> None:
    while plan.length < PLAYOUT_ACTIONS:
        add_to_plan(plan, choices.actions[random_below(rng, choices.count)])


@inlined
def most_visited(search: Search) -> int:
    """Return the root's most visited action. Among actions visited once, the best value wins."""
    first, best = search.nodes[0].first_child, 0
    for choice in range(search.mine.count):
        child, leader = search.nodes[first + choice], search.nodes[first + best]
        tried_once = child.visits == leader.visits == 1
        if child.visits > leader.visits or (tried_once and child.total > leader.total):
            best = choice
    return search.mine.actions[best]


@inlined
def _lead_in_visits(search: Search) -> int:
    most = second = 0
    for choice in range(search.mine.count):
        visits = search.nodes[search.nodes[0].first_child + choice].visits
        most, second = max(most, visits), max(second, min(most, visits))
    return most - second


@inlined
def keep_choices(choices: Choices, wanted: Any) -> None:
    """Keep the choices whose action is true in `wanted`, or the first one if none is."""
    kept = 0
    for place in range(choices.count):
        if wanted[choices.actions[place]]:
            choices.actions[kept] = choices.actions[place]
            kept += 1
    choices.count = max(kept, 1)
