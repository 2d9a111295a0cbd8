"""Every position of a small game, numbered, so that learning never calls the game again."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.core import InputError
from sparring.core.portable import bound, legal, play, portable, score
from sparring.core.turns import Actions, Functions, Position, TurnRules

Integers = NDArray[np.int64]

START = 0
MAX_POSITIONS = 500_000
_BATCH_CELLS = 1 << 20


class Graph(NamedTuple):
    """The moves of position `p` are those from `first_move[p]` up to `first_move[p + 1]`."""

    positions: Integers
    """A row for each: its state, then the seat to move."""
    scores: Integers
    """A row for each position, by seat."""
    first_move: Integers
    action: Integers
    target: Integers
    """The position that each move leads to."""

    @property
    def source(self) -> Integers:
        """The position in which each move is played."""
        return np.repeat(np.arange(len(self.positions)), np.diff(self.first_move))


def row_of(position: Position) -> bytes:
    """Return a position as the bytes of its row in `Graph.positions`."""
    return position.state.tobytes() + np.int64(position.seat).tobytes()


def rows_of(positions: Integers) -> list[bytes]:
    """`row_of` for each of an array's positions."""
    rows: list[bytes] = positions.view(f"V{positions[0].nbytes}").ravel().tolist()
    return rows


@lru_cache(maxsize=2)
def graph_of(rules: TurnRules) -> Graph:
    """Walk the game breadth first. Raises InputError if it is too large."""
    expand, found = bound(_expand, rules), np.empty(rules.actions, np.int64)
    rows, width = [row_of(rules.first)], len(rules.first.state) + 1
    numbers, batch = {rows[START]: START}, max(_BATCH_CELLS // (width * rules.actions), 1)
    parts, done = [], 0
    while parents := rows[done : done + batch]:
        size, room = len(parents), len(parents) * rules.actions
        counts, scores, actions, children = (
            np.empty(shape, np.int64) for shape in (size, (size, 2), room, (room, width))
        )
        given = np.frombuffer(bytearray().join(parents), np.int64).reshape(size, width)
        moves = expand(given, found, counts, scores, actions, children)
        targets = []
        for row in rows_of(children[:moves]) if moves else ():
            if row not in numbers:
                numbers[row] = len(rows)
                rows.append(row)
            targets.append(numbers[row])
        if len(rows) > MAX_POSITIONS:
            raise InputError(
                f"This game is too large for the table learner: it has over {MAX_POSITIONS:,}"
                " positions. Choose a smaller board, as with --size 4."
            )
        parts.append((given, scores, counts, actions[:moves].copy(), np.array(targets, np.int64)))
        done += size
    positions, scores, counts, action, target = map(np.concatenate, zip(*parts, strict=True))
    return Graph(positions, scores, np.append(0, counts.cumsum()), action, target)


@portable
def _expand(
    game: Functions,
    parents: Integers,
    found: Actions,
    counts: Integers,
    scores: Integers,
    actions: Integers,
    children: Integers,
) -> int:
    """Fill in the parents' counts of moves and scores, and each move. Returns how many."""
    moves = 0
    for number in range(len(parents)):
        parent = parents[number, :-1]
        for seat in range(2):
            scores[number, seat] = score(game, parent, seat)
        counts[number] = legal(game, parent, found)
        for action in found[: counts[number]]:
            child = children[moves, :-1]
            for place in range(len(child)):
                child[place] = parent[place]
            actions[moves], children[moves, -1] = action, play(game, child, int(action))
            moves += 1
    return moves
