"""What a chromosome's fitness is."""

from itertools import groupby

import pytest
from fights import facing_off, play_bots

from sparring.bots.action_sequence.evolve import plan_evolution
from sparring.bots.action_sequence.fitness import FitnessHost, FitnessTrial
from sparring.bots.action_sequence.repeater import SequenceRepeater, range_of
from sparring.bots.action_sequence.settings import Settings
from sparring.core import Bot
from sparring.core.pool import task_workers
from sparring.fightingice import Action

THROUGH_ACT = """
from sparring.bots.baselines.random_fighter import RandomFighter

class Slow(RandomFighter):
    def act(self, view):
        return super().act(view)

    def on_game_end(self, outcome):
        assert outcome.replay
"""


class Idle(Bot):
    def act(self, view):
        return None


def repeated(*genes):
    class Mine(SequenceRepeater):
        __init__ = lambda self: SequenceRepeater.__init__(self, genes)  # noqa: E731

    (log,), _ = play_bots(Mine, Idle)
    return [Action(action) for action, _ in groupby(log["action"][:, 0])], log


def test_it_walks_up_and_repeats_what_it_can_afford():
    genes = Action.STAND_A, Action.STAND_D_DF_FC, Action.CROUCH_B
    actions, log = repeated(*genes)
    attacks = [action for action in actions if action >= Action.THROW_A]
    assert actions.index(Action.FORWARD_WALK) < actions.index(Action.STAND_A)
    assert Action.DASH not in actions
    assert attacks[:6] == [Action.STAND_A, Action.CROUCH_B] * 3
    dear = attacks.index(Action.STAND_D_DF_FC)
    assert tuple(attacks[dear - 1 : dear + 2]) == genes
    assert log[-1]["hp"][1] <= 0


@pytest.mark.parametrize("action", [Action.STAND_A, Action.CROUCH_A, Action.CROUCH_B])
def test_the_range_is_the_farthest_that_hits(action):
    reach = range_of(facing_off().rules, 0, action)
    assert facing_off(reach).play(action) > 0
    assert facing_off(reach + 2).play(action) == 0


def measure(trials, opponent, options=None):
    event = plan_evolution(Settings(rounds=3, opponent=opponent), options).event
    with task_workers(event, FitnessHost, "opponent", workers=1) as measuring:
        return measuring(trials)


@pytest.mark.parametrize("options", [{"character": ["KESTREL", "BASALT"]}, {"hp": 0}])
def test_an_unrecorded_game_agrees_with_a_match(tmp_path, options):
    (tmp_path / "slow.py").write_text(THROUGH_ACT)
    genes = "CROUCH_B", "STAND_D_DB_BB", "STAND_FB", "THROW_A"
    trials = [FitnessTrial(genes, seat, seed) for seat in (0, 1) for seed in (7, 8)]
    fitnesses = measure(trials, "random", options)
    assert fitnesses == measure(trials, f"{tmp_path / 'slow.py'}:Slow", options)
    assert len(set(fitnesses)) > 1


@pytest.mark.parametrize("seat", [0, 1])
def test_a_knock_out_of_an_idle_opponent_is_worth_all_its_hp(seat):
    assert measure([FitnessTrial(("STAND_B", "CROUCH_B"), seat, 0)], f"{__file__}:Idle") == [400]
