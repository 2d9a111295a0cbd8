"""Reversi for tests: rules written square by square, and games played in this process."""

from itertools import product
from random import Random

from sparring.core import GameInfo
from sparring.core.event import plan_event
from sparring.core.match import Referee
from sparring.plugins.reversi.rules import rules_for


def action_of(name):
    return 8 * (int(name[1]) - 1) + "abcdefgh".index(name[0])


def turned_by(rows, mark, row, column):
    """The squares that a disc would turn, straight from the rule book."""
    cells = {(r, c): each for r, line in enumerate(rows) for c, each in enumerate(line)}
    turned = set()
    for down, right in product((-1, 0, 1), repeat=2) if cells[row, column] == "." else ():
        run, at = set(), (row + down, column + right)
        while cells.get(at, ".") not in {".", mark}:
            run.add(at)
            at = at[0] + down, at[1] + right
        if cells.get(at) == mark:
            turned |= run
    return turned


def random_game(size, seed):
    """Each position, with the action played in it; the last has None."""
    board, rng = rules_for(size).first, Random(seed)
    while board.legal_actions:
        action = rng.choice(board.legal_actions)
        yield board, action
        board = board.after(action)
    yield board, None


def started(kind, rules, seed=0, **options):
    bot = kind(**options)
    bot.rng = Random(seed)
    bot.on_game_start(GameInfo(0, rules))
    return bot


def results_of(game, bots, games, **options):
    referee = Referee(plan_event(game, bots, options=options, games=games))
    results = [referee.play(number) for number in range(games)]
    assert [result.detail for result in results] == [""] * games
    return results


def leads_of(bot, results):
    return [(it.p1_score - it.p2_score) * (1 if it.p1 == bot else -1) for it in results]
