"""The turn-based protocol, on a game that an outside plugin brings."""

import subprocess
import sys
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from tictactoe import QuickTicTacToe, TicTacToe

from sparring.core import Bot, Fault, InputError, Player, Seat, Verdict
from sparring.core.perft import perft
from sparring.core.turns import TurnGame, TurnRules

GAMES = pytest.mark.parametrize("game", [TicTacToe(), QuickTicTacToe()], ids=["plain", "compiled"])


def play(game, *answers):
    script = iter(answers)

    class Scripted(Bot):
        def act(self, view):
            return next(script)

    return game.play(tuple(Seat(seat, "ab"[seat], Player(Scripted), 0) for seat in (0, 1)), 0)


def test_perft_gives_the_known_counts():
    assert perft(QuickTicTacToe.rules.first, 9) == 255_168
    assert [perft(TicTacToe.rules.first, depth) for depth in range(5)] == [1, 9, 72, 504, 3024]


@GAMES
def test_a_game_is_scored_stored_and_spelled_out(game):
    outcome = play(game, 0, 3, np.int16(1), 4, 2)
    assert outcome[:2] == ((1, 0), 5)
    assert outcome.replay == bytes([0x93, 1, 0x95, 0, 3, 1, 4, 2, 0x92, 1, 0])
    assert game.verify(outcome.replay) == Verdict(5)
    assert list(game.playthrough(outcome.replay))[1] == "ply 2: P2 3 -> 1 0 0 2 0 0 0 0 0 0 0"


@GAMES
def test_a_view_never_changes(game):
    first = game.rules.first
    assert first.after(0).after(1).after(2) == first.after(2).after(1).after(0) != first
    assert len({first.after(4), first.after(4), first}) == 2
    assert not first.state.any()
    with pytest.raises(ValueError, match="read-only"):
        first.after(4).state[0] = 1
    with pytest.raises(ValueError, match="4 is not legal"):
        first.after(4).after(4)


@pytest.mark.parametrize("answer", [0, 9, -1, 2**70, True, 1.0, "1", None, np.array([1, 2])])
def test_anything_but_a_legal_action_forfeits(answer):
    with pytest.raises(Fault) as caught:
        play(TicTacToe(), 0, answer)
    fault = caught.value
    assert (fault.seat, fault.ending, fault.partial.steps) == (1, "illegal", 1)
    assert repr(answer) in fault.detail
    assert TicTacToe().verify(fault.partial.replay) == Verdict(1)


@pytest.mark.parametrize(
    ("actions", "scores", "difference"),
    [
        ([0, 3, 3], None, "ply 3: 3 is not legal"),
        ([0, 3, 1, 4], (1, 0), "ply 4: the game is not over"),
        ([0, 3, 1, 4, 2], (0, 0), "the scores are (1, 0), not (0, 0)"),
        ([0, 3, 1, 4, 2, 5], (1, 0), "the game is over"),
    ],
)
def test_verify_finds_the_first_difference(actions, scores, difference):
    assert difference in TicTacToe().verify(msgspec.msgpack.encode((1, actions, scores))).difference


@pytest.mark.parametrize(
    ("replay", "message"),
    [(b"\x92\x02\x00", "format 2: upgrade"), (b"", "no replay"), (b"\x93\x01\x00", "no replay")],
)
def test_other_replays_are_refused(replay, message):
    with pytest.raises(InputError, match=message):
        TicTacToe().verify(replay)


def test_a_seat_may_move_twice_and_an_endless_game_is_stopped(monkeypatch):
    def count_up(state, action):
        state[0] += 1
        return int(state[0] >= 2)

    def legal(state, out):
        out[0] = 0
        return int(state[0] < 3)

    game = TurnGame()
    game.rules = TurnRules([0], 1, legal, count_up, lambda state, seat: 0)
    movers = [line.split()[2] for line in game.playthrough(play(game, 0, 0, 0).replay)]
    assert movers == ["P1", "P1", "P2"]
    monkeypatch.setattr("sparring.core.turns.MAX_PLIES", 5)
    game.rules = replace(game.rules, play=lambda state, action: 0)
    with pytest.raises(InputError, match="did not end within 5 plies"):
        play(game, *[0] * 9)


def test_a_later_run_compiles_nothing():
    code = """
from numba.core import event
from sparring.core.event import plan_event
from sparring.core.match import Referee
with event.install_recorder("numba:compile") as seen:
    Referee(plan_event("reversi", ["uct", "td-entertainer"], options={"size": 4})).play(0)
print(len(seen.buffer))
"""
    runs = (subprocess.check_output([sys.executable, "-P", "-c", code]) for _ in range(2))
    assert 0 in map(int, runs)
