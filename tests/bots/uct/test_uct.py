"""The generic searcher, on Reversi and on an outside plugin's game."""

import pytest
from boards import leads_of, results_of, started
from tictactoe import QuickTicTacToe, TicTacToe

from sparring.bots.uct.bot import Uct
from sparring.core import InputError
from sparring.core.event import plan_event


@pytest.mark.parametrize("rules", [TicTacToe.rules, QuickTicTacToe.rules])
@pytest.mark.parametrize(
    ("played", "best"), [((0, 3, 1, 4), 2), ((0, 4, 1), 2), ((0, 3, 1, 4, 8), 5)]
)
def test_it_wins_or_blocks_in_either_seat(rules, played, best):
    view = rules.first
    for action in played:
        view = view.after(action)
    assert started(Uct, rules, simulations=300).act(view) == best


def test_compiled_and_interpreted_searches_play_alike(install_plugins):
    install_plugins(tictactoe="tictactoe")
    bots = ["uct:simulations=150", "random"]
    plain, quick = (results_of(game, bots, 6) for game in ("tictactoe", "quick-tictactoe"))
    assert [it.replay for it in plain] == [it.replay for it in quick]
    assert sum(leads_of(bots[0], plain)) >= 4


def test_it_never_loses_at_tictactoe(install_plugins):
    install_plugins(tictactoe="tictactoe")
    bots = ["uct:simulations=5000", "uct:simulations=50"]
    assert min(leads_of(bots[0], results_of("quick-tictactoe", bots, 40))) == 0


def test_more_simulations_win_at_reversi():
    bots = ["uct:simulations=400", "uct:simulations=10"]
    leads = leads_of(bots[0], results_of("reversi", bots, 20, size=6))
    assert sum(lead > 0 for lead in leads) >= 18


def test_a_full_tree_still_gives_a_good_move(monkeypatch):
    monkeypatch.setattr("sparring.bots.uct.search.MAX_NODES", 20)
    rules = QuickTicTacToe.rules
    assert started(Uct, rules, simulations=5000).act(rules.first) == 4


def test_it_refuses_a_game_that_is_not_turn_based():
    with pytest.raises(InputError, match="does not play fightingice"):
        plan_event("fightingice", ["uct", "random"])
