"""UCT (Kocsis and Szepesvari, 2006) with random playouts, for compiled and plain games alike."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.core.portable import lead, legal, play, play_out, portable
from sparring.core.rng import Rng, random_below
from sparring.core.turns import Actions, Functions, State

ROOT = 0
MAX_NODES = 1 << 23
"""The most nodes in a tree, about 250 MB. A full tree stops growing, and the search goes on."""


class Tree(NamedTuple):
    """An array for each field of a node. A node's children are next to each other."""

    action: NDArray[np.int32]
    parent: NDArray[np.int32]
    first_child: NDArray[np.int32]
    children: NDArray[np.int32]
    mover: NDArray[np.int32]
    """The seat that played `action`."""
    visits: NDArray[np.int32]
    half_points: NDArray[np.int32]
    """The mover's total: 2 for each win and 1 for each draw."""


def empty_tree(simulations: int, actions: int) -> Tree:
    """Allocate a tree for a search, in which each simulation expands at most one node."""
    nodes = min(1 + simulations * actions, max(MAX_NODES, 1 + actions))
    return Tree(*np.empty((len(Tree._fields), nodes), np.int32))


@portable
def search(
    game: Functions,
    tree: Tree,
    start: State,
    first_seat: int,
    found: Actions,
    simulations: int,
    exploration: float,
    rng: Rng,
) -> int:
    """Search, and return the most visited action. `found` is a buffer for the legal actions."""
    state, used = start.copy(), 1
    _clear(tree, ROOT)
    for _ in range(simulations):
        for place in range(len(state)):
            state[place] = start[place]
        node, seat = ROOT, first_seat
        while node == ROOT or tree.visits[node]:
            if not tree.children[node] and used + len(found) <= len(tree.action):
                used += _expand(tree, node, used, seat, found, legal(game, state, found), rng)
            if not tree.children[node]:
                break
            node = _select(tree, node, exploration)
            seat = play(game, state, int(tree.action[node]))
        play_out(game, state, found, rng)
        _back_up(tree, node, lead(game, state, 0))
    return _most_visited(tree)


@portable
def _clear(tree: Tree, node: int) -> None:
    tree.children[node] = tree.visits[node] = tree.half_points[node] = 0


@portable
def _expand(
    tree: Tree, node: int, first: int, seat: int, found: Actions, count: int, rng: Rng
) -> int:
    """Add children in random order, which is the order in which they are first tried."""
    tree.first_child[node], tree.children[node] = first, count
    for place in range(count):
        child, swapped = first + place, first + random_below(rng, place + 1)
        tree.action[child] = tree.action[swapped]
        tree.action[swapped] = found[place]
        tree.parent[child], tree.mover[child] = node, seat
        _clear(tree, child)
    return count


@portable
def _select(tree: Tree, node: int, exploration: float) -> int:
    """The child with the highest UCB1, and before that any that has not been tried."""
    first = int(tree.first_child[node])
    bonus = exploration * math.sqrt(math.log(tree.visits[node] + 1))
    best, highest = first, -1.0
    for child in range(first, first + tree.children[node]):
        if not tree.visits[child]:
            return child
        share = 1 / tree.visits[child]
        bound = 0.5 * tree.half_points[child] * share + bonus * math.sqrt(share)
        if bound > highest:
            best, highest = child, bound
    return best


@portable
def _back_up(tree: Tree, node: int, first_seats_lead: int) -> None:
    earned = 2 if first_seats_lead > 0 else 1 if first_seats_lead == 0 else 0
    while node != ROOT:
        tree.visits[node] += 1
        tree.half_points[node] += 2 - earned if tree.mover[node] else earned
        node = int(tree.parent[node])
    tree.visits[ROOT] += 1


@portable
def _most_visited(tree: Tree) -> int:
    best = first = int(tree.first_child[ROOT])
    for child in range(first, first + tree.children[ROOT]):
        if tree.visits[child] > tree.visits[best]:
            best = child
    return int(tree.action[best])
