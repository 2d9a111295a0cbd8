"""The rules, against published counts, tournament games and the rule book."""

import csv
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from boards import action_of, random_game, turned_by

from sparring.bots.td_entertainer.graph import graph_of
from sparring.core import InputError
from sparring.core.event import plan_event
from sparring.core.match import Referee
from sparring.core.perft import perft
from sparring.core.portable import bound, play_out
from sparring.core.rng import Rng
from sparring.plugins.reversi.rules import PASS, rules_for


def test_perft():
    counts = [perft(rules_for(8).first, depth) for depth in range(1, 10)]
    assert counts == [4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288]


def test_the_small_board_has_its_known_positions_games_and_result():
    graph = graph_of(rules_for(4))
    assert len(graph.positions) == 62_789
    assert perft(rules_for(4).first, 30) == 60_060
    first_move, target = graph.first_move.tolist(), graph.target.tolist()

    def perfect(position):
        ends = [perfect(each) for each in target[first_move[position] : first_move[position + 1]]]
        if not ends:
            return graph.scores[position].tolist()
        best = min if graph.positions[position, -1] else max
        return best(ends, key=lambda scores: scores[0] - scores[1])

    assert perfect(0) == [3, 11]


def test_tournament_games_replay_to_their_scores(shared):
    with (shared / "reversi/tournament-games-2020.csv").open(newline="") as file:
        games = list(csv.DictReader(file))
    assert len(games) == 880
    for game in games:
        board = rules_for(8).first
        for at in range(0, len(game["moves"]), 2):
            if board.legal_actions == (PASS,):
                board = board.after(PASS)
            board = board.after(action_of(game["moves"][at : at + 2]))
        assert not board.legal_actions
        black, white = board.scores
        # The federation gives the empty squares to the winner.
        black = 32 if black == white else 64 - white if black > white else black
        assert (black, 64 - black) == (int(game["black"]), int(game["white"]))


@pytest.mark.parametrize("size", [4, 6, 8])
def test_random_games_follow_the_rule_book(size):
    squares, passes = list(product(range(size), repeat=2)), 0
    for seed in range(8):
        for board, action in random_game(size, seed):
            rows, mark, other = board.rows, "XO"[board.seat], "OX"[board.seat]
            moves = [8 * row + col for row, col in squares if turned_by(rows, mark, row, col)]
            if not moves and any(turned_by(rows, other, *square) for square in squares):
                moves, passes = [PASS], passes + 1
            assert list(board.legal_actions) == moves
            assert board.scores == (str(board).count("X"), str(board).count("O"))
            if action not in {None, PASS}:
                after, placed = board.after(action).rows, divmod(action, 8)
                changed = {(r, c) for r, c in squares if rows[r][c] != after[r][c]}
                assert changed == turned_by(rows, mark, *placed) | {placed}
    assert passes


@pytest.mark.parametrize("size", [4, 8])
def test_the_quick_playout_is_the_generic_one(size):
    rules = rules_for(size)
    ways = bound(play_out, rules), bound(play_out, replace(rules, play_out=None))
    for seed in range(200):
        ends = [rules.first.state.copy() for _ in ways]
        for way, state in zip(ways, ends, strict=True):
            way(state, np.empty(rules.actions, np.int64), Rng(seed))
        assert ends[0].tolist() == ends[1].tolist() != rules.first.state.tolist()


@pytest.mark.parametrize("size", [5, 2, 10, 0, -4])
def test_other_sizes_are_refused(size):
    with pytest.raises(InputError, match=f"4, 6 or 8, not {size}"):
        plan_event("reversi", options={"size": size})


def test_an_illegal_move_forfeits_and_is_named(tmp_path):
    source = "from sparring.core import Bot\nclass Cheat(Bot):\n    act = lambda self, view: 0"
    (tmp_path / "cheat.py").write_text(source)
    cheat = f"{tmp_path / 'cheat.py'}:Cheat"
    result = Referee(plan_event("reversi", [cheat, "random"], options={"size": 6})).play(0)
    assert (result.ending, result.culprit) == ("illegal", cheat)
    assert {result.p1: result.p1_score, result.p2: result.p2_score} == {cheat: 0, "random": 36}
    assert "a1 is not legal here" in result.detail
