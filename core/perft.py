"""Counting a game's lines of play: the usual check of a move generator."""

import operator

import numpy as np

from sparring.core.portable import bound, legal, play, portable
from sparring.core.turns import MAX_PLIES, Actions, Functions, Position, State


def perft(position: Position, depth: int) -> int:
    """Lines of `depth` plies. A pass is a ply, and a game that ends sooner is one line."""
    if (depth := operator.index(depth)) > MAX_PLIES:
        raise ValueError(f"A depth is at most {MAX_PLIES:,} plies, not {depth:,}.")
    if depth < 1:
        return 1
    states = np.tile(position.copy_state(), (depth, 1))
    # The spare row is for a `legal` that writes in batches, given a state that was made by hand.
    found = np.empty((depth + 1, position.rules.actions), np.int64)
    return bound(_count, position.rules)(states, found, np.zeros(depth, np.int64))


@portable
def _count(game: Functions, states: State, found: Actions, untried: Actions) -> int:
    """Count depth first. Each array has a row for each ply."""
    lines, ply, last, arrived = 0, 0, len(states) - 1, True
    while ply >= 0:
        if arrived:
            untried[ply] = legal(game, states[ply], found[ply])
            if ply == last or not untried[ply]:
                lines += max(untried[ply], 1)
                untried[ply] = 0
        arrived = untried[ply] > 0
        if arrived:
            untried[ply] -= 1
            for place in range(states.shape[1]):
                states[ply + 1, place] = states[ply, place]
            play(game, states[ply + 1], int(found[ply, untried[ply]]))
        ply += 1 if arrived else -1
    return int(lines)
