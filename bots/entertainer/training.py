"""Learning the network by TD(lambda).

The training opponents have no preference for corners or for turning many discs. With some
probability, its skill, an opponent plays the move that the network thinks will win. Otherwise it
plays at random. None of them is among the paper's 121 opponents, which measure the result.
"""

import math
from collections.abc import Callable
from random import Random
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from sparring.bots.entertainer.network import (
    FEATURES,
    OVER,
    SHORT,
    ActiveWeights,
    TupleNetwork,
    empty_network,
    find_features,
    misses,
    predict,
)
from sparring.bots.entertainer.search import (
    MAX_MARGIN,
    TO_THE_END,
    Objective,
    best_moves,
    default_objective,
    miss,
)
from sparring.core.intrinsics import count_bits, uninitialised
from sparring.core.jit import compiled
from sparring.core.records import Record, record
from sparring.core.rng import Rng, random_below, random_unit
from sparring.plugins.reversi.bitboards import after_move, first_square, moves_of, random_square
from sparring.plugins.reversi.rules import rules_for

RATE = 0.05
TRACE = 0.5
EXPLORATION = 0.02
SKILLED_OPPONENTS = 0.5
"""The share of opponents with a skill, drawn from 0 to 1. The rest play at random."""
SOLVED = 6
"""With this few empty squares the learner searches to the end."""
_GAMES_A_CALL = 10_000

Floats = NDArray[np.float32]


@record
class _Trajectory(Record):
    """The positions that the learner moved to in one game."""

    count: int
    features: Annotated[list[ActiveWeights], 60]
    explored: Annotated[list[int], 60]


def train(
    size: int, games: int, seed: int, advance: Callable[[int], None] = lambda _: None
) -> TupleNetwork:
    """Train a network for one size of board. `advance` is told how many more games are done."""
    network, rng = empty_network(size), Rng(Random(seed).getrandbits(64))
    black, white, inside = rules_for(size).first.bitboards
    aim, squares = default_objective(inside), np.ones_like(network.weights)
    for done in range(0, games, _GAMES_A_CALL):
        count = min(_GAMES_A_CALL, games - done)
        _play_games(aim, network, squares, black, white, count, rng)
        advance(count)
    return network


@compiled
def _play_games(
    aim: Objective,
    network: TupleNetwork,
    squares: Floats,
    black: int,
    white: int,
    games: int,
    rng: Rng,
) -> None:
    """Train on some games, with each colour in turn. Half of the games aim at a tie."""
    episode = uninitialised(_Trajectory)
    for game in range(games):
        aim.target = 0 if game % 4 < 2 else random_below(rng, 2 * MAX_MARGIN + 1) - MAX_MARGIN
        lead = _play(aim, network, black, white, game % 2 == 0, episode, rng)
        _learn(network, squares, episode, lead, aim.target)


@compiled
def _play(
    aim: Objective,
    network: TupleNetwork,
    mine: int,
    theirs: int,
    my_turn: bool,
    episode: _Trajectory,
    rng: Rng,
) -> int:
    """Play one game, and return the learner's final lead."""
    inside = aim.inside
    if not my_turn:
        mine, theirs = theirs, mine
    skill = random_unit(rng) if random_unit(rng) < SKILLED_OPPONENTS else 0.0
    # A careless start leads to the bad positions that good play would never show it.
    careless = random_below(rng, count_bits(inside) // 2)
    episode.count = 0
    while True:
        moves, replies = moves_of(mine, theirs, inside), moves_of(theirs, mine, inside)
        if moves and (my_turn or not replies):
            explores = count_bits(mine | theirs) < careless or random_unit(rng) < EXPLORATION
            if not explores and count_bits(moves) > 1:
                solves = count_bits(inside & ~(mine | theirs)) <= SOLVED
                moves = best_moves(aim, network, mine, theirs, TO_THE_END if solves else 1)
            mine, theirs = after_move(mine, theirs, random_square(moves, rng))
            features = episode.features[episode.count]
            find_features(network, mine, theirs, inside, aim.target, features)
            episode.explored[episode.count] = explores
            episode.count += 1
            my_turn = False
        elif replies:
            if random_unit(rng) < skill:
                replies = _strongest(network, theirs, mine, inside, replies)
            theirs, mine = after_move(theirs, mine, random_square(replies, rng))
            my_turn = True
        else:
            return count_bits(mine) - count_bits(theirs)  # type: ignore[no-any-return]


@compiled
def _strongest(network: TupleNetwork, mine: int, theirs: int, inside: int, moves: int) -> int:
    """The move that is least likely to lose, and most likely to win by too much."""
    best, least = moves, math.inf
    while moves:
        played, left = after_move(mine, theirs, first_square(moves))
        short, over = predict(network, played, left, inside, 0)
        if short - over < least:
            best, least = moves & -moves, short - over
        moves &= moves - 1
    return best


@compiled
def _learn(
    network: TupleNetwork, squares: Floats, episode: _Trajectory, lead: int, target: int
) -> None:
    """Learn from a game backwards, by AdaGrad on the cross-entropy. `squares` is its state."""
    short_goal, over_goal = miss(min(lead, target), target), miss(max(lead, target), target)
    for step in range(episode.count - 1, -1, -1):
        features = episode.features[step]
        short, over = misses(network, features)
        for number in range(FEATURES):
            row = features.rows[number]
            for side, error in ((SHORT, short_goal - short), (OVER, over_goal - over)):
                squares[row, side] += error * error
                network.weights[row][side] += RATE * error / math.sqrt(squares[row, side])
        # What followed a random move says nothing of the position before it.
        trace = 0.0 if episode.explored[step] else TRACE
        short_goal = short + trace * (short_goal - short)
        over_goal = over + trace * (over_goal - over)
