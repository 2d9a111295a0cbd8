"""Consulting and overruling the champion from Python."""

import numpy as np
import pytest
from fights import terms_of

from sparring.bots.baselines.rule_fighter import RuleFighter
from sparring.bots.champion import Advisor, GuidedChampion
from sparring.bots.champion.bot import Champion
from sparring.core import Bot, Fault, InputError, Player, Seat
from sparring.fightingice import Action, Simulation
from sparring.fightingice.bot_api.round_loop import first_view
from sparring.fightingice.engines.native.lockstep import NativeEngine


def log_of(bot, **options):
    seats = Seat(0, "us", Player(bot, options), 0), Seat(1, "them", Player(RuleFighter), 1)
    NativeEngine().play(terms_of(rounds=1), seats, logs := [])
    return logs[0]


def test_the_probabilities_cover_the_legal_actions_likeliest_first():
    view = first_view(terms_of().rules())
    probs = Advisor().probabilities(view)
    assert set(probs) == {Action.NEUTRAL, *view.legal_actions}
    assert sum(probs.values()) == pytest.approx(1)
    assert list(probs.values()) == sorted(probs.values(), reverse=True)


def test_a_plain_bot_that_takes_the_likeliest_action_wins():
    class Follower(Bot):
        def __init__(self):
            self.advisor = Advisor()

        def act(self, view):
            if view.control and view.ready:
                action = next(iter(self.advisor.probabilities(view)))
                return None if action == Action.NEUTRAL else action

    mine, theirs = log_of(Follower)["hp"][-1]
    assert mine > theirs


def test_the_value_is_a_lead_in_hp():
    advisor, now = Advisor(), Simulation.new_round(terms_of("KESTREL", "KESTREL").rules())
    now.play(frames=20)
    assert abs(advisor.value(now)) < 50
    now.opponent.hp = 60
    assert 200 < advisor.value(now) < 520
    assert -520 < advisor.value(Simulation(now.rules, now.fight, 1)) < -200
    now.opponent.hp = -12
    assert advisor.value(now) == 500


def test_bad_questions_are_errors():
    with pytest.raises(InputError, match="zoning"):
        Advisor(style="zonning")
    view = first_view(terms_of().rules())
    view.seat = 2
    with pytest.raises(ValueError, match="seat"):
        Advisor().probabilities(view)


def test_a_guided_champion_that_follows_the_advice_is_the_champion():
    assert np.array_equal(log_of(GuidedChampion, guesses=4), log_of(Champion, guesses=4))


def test_its_choice_can_be_overruled():
    class Pacifist(GuidedChampion):
        def choose(self, view, advice):
            return next(each for each in advice.probabilities if each < Action.THROW_A)

    assert log_of(Pacifist, guesses=0)["hp"][-1, 1] == 400


def test_an_illegal_choice_names_the_legal_ones():
    class Cheat(GuidedChampion):
        def choose(self, view, advice):
            return Action.AIR_A

    with pytest.raises(Fault, match=r"AIR_A.* the legal actions are .*STAND_A"):
        log_of(Cheat, guesses=0)
