import numpy as np
import pytest

from sparring.core.event import plan_event
from sparring.core.match import Referee


def final_hp(bot, opponent, games):
    """By round: the bot's, and its opponent's."""
    referee = Referee(plan_event("fightingice", [bot, opponent], games=games))
    results = list(map(referee.play, range(games)))
    assert {game.ending for game in results} == {"normal"}
    return np.array(
        [it.points[:: 1 if game.p1 == bot else -1] for game in results for it in game.rounds]
    )


@pytest.mark.parametrize("opponent", ["random", "rules", "mcts:iterations=40"])
def test_rounds_are_close_and_hard_fought(opponent):
    hp = final_hp("entertainer", opponent, games=4)
    assert np.mean(np.ptp(hp, axis=1) <= 40) >= 0.8
    assert np.median(hp.max(axis=1)) <= 200


def test_a_margin_lets_the_opponent_win_by_about_that():
    hp = final_hp("entertainer:margin=60", "rules", games=3)
    assert 40 <= np.median(hp[:, 1] - hp[:, 0]) <= 80
