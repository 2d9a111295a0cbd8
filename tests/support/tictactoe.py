"""An outside plugin: tic-tac-toe in plain Python, and the same functions compiled."""

from sparring.core import GameEntry, hookimpl
from sparring.core.jit import compiled
from sparring.core.turns import TurnGame, TurnRules

TURN, WINNER = 9, 10
LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)


def legal(state, out):
    count = 0
    for square in range(9):
        if not state[square] and not state[WINNER]:
            out[count] = square
            count += 1
    return count


def play(state, action):
    mark = state[action] = state[TURN] + 1
    for a, b, c in LINES:
        if state[a] == mark and state[b] == mark and state[c] == mark:
            state[WINNER] = mark
    state[TURN] = 1 - state[TURN]
    return state[TURN]


def score(state, seat):
    return 1 if state[WINNER] == seat + 1 else 0


class TicTacToe(TurnGame):
    rules = TurnRules([0] * 11, 9, legal, play, score)


class QuickTicTacToe(TurnGame):
    rules = TurnRules([0] * 11, 9, compiled(legal), compiled(play), compiled(score))


@hookimpl
def sparring_games():
    return [GameEntry("tictactoe", TicTacToe), GameEntry("quick-tictactoe", QuickTicTacToe)]
