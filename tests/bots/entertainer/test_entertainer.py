"""The close-game player: its search, its network and its results."""

from statistics import fmean

import numpy as np
import pytest
from boards import leads_of, random_game, results_of

from sparring.bots.entertainer.negligence import worse_at_once, worse_in_the_end
from sparring.bots.entertainer.network import empty_network, predict
from sparring.bots.entertainer.search import TO_THE_END, best_moves, default_objective
from sparring.bots.entertainer.training import train
from sparring.bots.entertainer.weights import EntertainerOrigin, load_network, shipped
from sparring.core import InputError
from sparring.core.event import plan_event
from sparring.core.store import FileFormat, load_arrays
from sparring.plugins.reversi.bitboards import bitboard
from sparring.plugins.reversi.rules import MOVES, PASS
from sparring.tools.cli import main
from sparring.tools.commands.train.entertainer import GAMES


def endgames(empties, games=25):
    boards = (board for seed in range(games) for board, _ in random_game(6, seed))
    return [it for it in boards if str(it).count(".") <= empties and len(it.legal_actions) > 1]


def sure_discs(board, seat):
    ends = [sure_discs(board.after(action), seat) for action in board.legal_actions]
    return (max if board.seat == seat else min)(ends, default=board.scores[seat])


def worse(board, count):
    discs = {action: count(board.after(action), board.seat) for action in board.legal_actions}
    return {action for action in discs if discs[action] <= max(discs.values()) - 2}


def discs_now(board, seat):
    return board.scores[seat]


def squares(bits):
    return {square for square in range(PASS) if bits >> square & 1}


def test_worse_moves_by_both_readings():
    for board in endgames(6):
        (mine, theirs, inside), moves = board.bitboards, int(board.state[MOVES])
        assert squares(worse_at_once(mine, theirs, moves)) == worse(board, discs_now)
        assert squares(worse_in_the_end(mine, theirs, moves, inside)) == worse(board, sure_discs)


@pytest.mark.parametrize("margin", [0, -4, 3])
def test_pruning_changes_no_choice(margin):
    def losses(board):
        watched = str(board).count(".") <= 3
        rude = worse(board, discs_now) | worse(board, sure_discs) if watched else ()
        return {
            it: loss(board.after(it), board.seat) + 0.6 * (it in rude) for it in board.legal_actions
        }

    def loss(board, seat):
        if not board.legal_actions:
            lead = board.scores[seat] - board.scores[1 - seat]
            gap = max(abs(lead - margin) - margin % 2, 0)
            return gap / (gap + 2)
        if board.seat == seat:
            return min(losses(board).values())
        replies = [loss(board.after(action), seat) for action in board.legal_actions]
        return 0.9 * fmean(replies) + 0.1 * max(replies)

    network = load_network(shipped(6), 6)
    for board in endgames(6):
        mine, theirs, inside = board.bitboards
        aim, expected = default_objective(inside, margin), losses(board)
        aim.corner_cost, aim.tolerance = 0, 1e-9
        best = {it for it in expected if expected[it] < min(expected.values()) + 1e-9}
        assert squares(best_moves(aim, network, mine, theirs, TO_THE_END)) == best


@pytest.mark.parametrize("size", [6, 8])
def test_the_shipped_network_is_symmetric_and_from_the_default_training(size):
    origin, _ = load_arrays(shipped(size), FileFormat("entertainer model"), EntertainerOrigin)
    assert origin == EntertainerOrigin(size, GAMES, 0)
    network = load_network(shipped(size), size)
    for board, _ in random_game(size, 0):
        cells, values = np.array([[*row] for row in board.rows]), []
        for image in (cells, cells.T, np.rot90(cells)):
            black, white = (bitboard(map(tuple, np.argwhere(image == it).tolist())) for it in "XO")
            values.append(predict(network, black, white, board.bitboards[2], 0))
        assert np.allclose(values, values[0], atol=1e-5)


@pytest.mark.parametrize(("size", "margin", "least"), [(8, 0, 54), (8, 2, 52), (6, 0, 48)])
def test_it_hits_its_target(size, margin, least):
    bot = f"entertainer:margin={margin}"
    results = results_of("reversi", [bot, "novice"], 60, size=size)
    assert leads_of(bot, results).count(-margin) >= least


def test_its_games_differ_against_one_opponent_that_always_plays_alike(tmp_path):
    source = "from sparring.core import Bot\nclass A(Bot):\n    act = lambda _, view: view[3][0]"
    (tmp_path / "first.py").write_text(source)
    results = results_of("reversi", ["entertainer", f"{tmp_path / 'first.py'}:A"], 12)
    assert len({result.replay for result in results}) > 8


def test_training_helps_is_repeatable_and_is_for_one_size(tmp_path):
    ties = []
    for games in (1, 10_000):
        file = tmp_path / f"{games}.npz"
        command = "train", "entertainer", "--size", 6, "--games", games, "--out", file
        assert main([*map(str, command)]) == 0
        bot = f"entertainer:model={file}"
        ties.append(leads_of(bot, results_of("reversi", [bot, "novice"], 100, size=6)).count(0))
    assert ties[1] > ties[0] + 20
    assert train(6, 100, seed=1) == train(6, 100, seed=1) != empty_network(6)
    with pytest.raises(InputError, match="a model for size 6, and this game has 8"):
        plan_event("reversi", [bot, "novice"])
