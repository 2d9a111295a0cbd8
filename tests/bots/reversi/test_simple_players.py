"""The paper's opponents and `pr`."""

from collections import Counter
from statistics import fmean

import pytest
from boards import random_game, started

from sparring.bots.reversi.novice import Greedy, Novice
from sparring.bots.reversi.predictor import Predictor

CORNERS = {0, 5, 40, 45}
BOARDS = [
    board for seed in range(6) for board, action in random_game(6, seed) if action is not None
]


def greediest(board):
    discs = {action: board.after(action).scores[board.seat] for action in board.legal_actions}
    return {action for action in discs if discs[action] == max(discs.values())}


def answers(bot, board, times=60):
    return {bot.act(board) for _ in range(times)}


def test_greedy_picks_any_move_that_turns_the_most():
    bot = started(Greedy, None)
    assert all(answers(bot, board, 100) == greediest(board) for board in BOARDS)


def test_a_sure_novice_takes_corners_and_is_otherwise_greedy():
    bot = started(Novice, None, p1=1, p2=1)
    for board in BOARDS:
        assert answers(bot, board, 100) == (CORNERS & set(board.legal_actions) or greediest(board))


def test_a_novice_that_passes_a_corner_up_plays_at_random():
    board = next(it for it in BOARDS if len(CORNERS & {*it.legal_actions}) == 1 < len(it[3]) - 2)
    bot, moves = started(Novice, None, p1=0.3, p2=1), board.legal_actions
    played = Counter(bot.act(board) for _ in range(10_000))
    for action in moves:
        expected = 0.7 / len(moves) + 0.3 * (action in CORNERS)
        assert played[action] / 10_000 == pytest.approx(expected, abs=0.02)


def test_pr_levels_the_discs_by_its_next_turn():
    def onward(board, actions):
        return [board.after(action) for action in actions] or [board]

    def gap(board):
        return min(abs(it.scores[0] - it.scores[1]) for it in onward(board, board.legal_actions))

    def expected_gap(board):
        replies = CORNERS & set(board.legal_actions) or greediest(board)
        return fmean(map(gap, onward(board, replies)))

    bot = started(Predictor, None, p1=1, p2=1)
    for board in BOARDS:
        gaps = {action: expected_gap(board.after(action)) for action in board.legal_actions}
        assert answers(bot, board) == {it for it in gaps if gaps[it] < min(gaps.values()) + 1e-9}
