"""The paper's learner: TD(0) on the values of the positions that its own moves lead to."""

from collections.abc import Callable
from random import Random

import numpy as np
from numpy.typing import NDArray

from sparring.bots.td_entertainer.graph import START, Graph, Integers
from sparring.bots.td_entertainer.settings import TdSettings
from sparring.core.jit import compiled, inlined
from sparring.core.records import Record, record
from sparring.core.rng import Rng, random_below, random_unit
from sparring.core.turns import MAX_PLIES

Floats = NDArray[np.float64]

_GAMES_A_CALL = 1_000_000


@record
class _TdParameters(Record):
    alpha: float
    gamma: float
    epsilon: float
    self_play: bool
    rng: Rng


def rewards_for(gaps: Integers, settings: TdSettings) -> Floats:
    """Return the rewards of the paper's equations 2 and 3, for final differences in score."""
    widest = {"proposed": np.inf, "R1": 0, "R2": settings.threshold}[settings.reward]
    return np.where(abs(gaps) <= widest, 1 / np.maximum(abs(gaps), 1), 0.0)


def learn(
    graph: Graph, settings: TdSettings, seed: int, advance: Callable[[int], None] = lambda _: None
) -> Floats:
    """Learn each seat's value of each position. `advance` is told how many more games are done."""
    values = np.zeros((2, len(graph.positions)))
    rewards = rewards_for(graph.scores[:, 0] - graph.scores[:, 1], settings)
    # An opponent that does not learn is a greedy player of fixed values: all zero is random play.
    fixed = graph.scores.T.astype(float, order="C") * (settings.opponent == "O2")
    self_play, rng = settings.opponent == "O1", Rng(Random(seed).getrandbits(64))
    params = _TdParameters(settings.alpha, settings.gamma, settings.epsilon, self_play, rng)
    for done in range(0, settings.games, _GAMES_A_CALL):
        games = min(_GAMES_A_CALL, settings.games - done)
        _play(params, games, graph, rewards, fixed, values)
        advance(games)
    return values


@compiled
def _play(
    params: _TdParameters, games: int, graph: Graph, rewards: Floats, fixed: Floats, values: Floats
) -> None:
    """Train on some games. The learner takes each seat in turn, or both in self-play."""
    first_move, target, seats = graph.first_move, graph.target, graph.positions[:, -1].copy()
    latest = np.empty(2, np.int64)
    for game in range(games):
        position = latest[0] = latest[1] = START
        for _ in range(MAX_PLIES):
            seat, first, end = seats[position], first_move[position], first_move[position + 1]
            if first == end:
                break
            learns = params.self_play or seat == game % 2
            if learns and random_unit(params.rng) < params.epsilon:
                position = target[first + random_below(params.rng, end - first)]
            else:
                position = _best(target[first:end], (values if learns else fixed)[seat], params)
            if learns:
                over = first_move[position] == first_move[position + 1]
                goal = rewards[position] if over else params.gamma * values[seat, position]
                _update(values[seat], latest[seat], goal, params)
                latest[seat] = position
        for seat in range(2):
            if params.self_play or seat == game % 2:
                _update(values[seat], latest[seat], rewards[position], params)


@inlined
def _update(values: Floats, position: int, goal: float, params: _TdParameters) -> None:
    """Apply the TD update, the paper's equation 1."""
    values[position] += params.alpha * (goal - values[position])


@inlined
def _best(positions: Integers, values: Floats, params: _TdParameters) -> int:
    """Return the position of highest value. Ties are broken at random."""
    best: int = positions[0]
    equals = 1
    for position in positions[1:]:
        if values[position] > values[best]:
            best, equals = position, 1
        elif values[position] == values[best]:
            equals += 1
            if random_below(params.rng, equals) == 0:
                best = position
    return best
