"""The stand-ins for MctsAi23i and MctsAiZoning."""

from collections import Counter
from random import Random

import pytest
from fights import facing_off

from sparring.bots.mcts.weakened import Mcts23i
from sparring.bots.mcts.zoning import MctsZoning
from sparring.fightingice import STYLE_PROJECTILES, Action, Key, View, plain_keys


def started(kind, simulation):
    bot = kind.__new__(kind)
    bot.rng = Random(0)
    bot.__init__()
    view = View(fight=simulation.fight, me=simulation.me, seat=0, control=True, ready=True)
    view.rules = simulation.rules
    return bot, view


def queued(simulation, times):
    """How often MctsAi23i's stand-in queues each sequence of keys."""
    bot, view = started(Mcts23i, simulation)
    queues = Counter()
    for _ in range(times):
        assert bot.act(view) is Key.NONE
        queues[bot.memory.pad.queue] += 1
        bot.memory.pad.queue = 0
    return queues


def keys_of(action):
    return plain_keys(action, True)


def test_with_more_choices_than_iterations_the_first_listed_that_was_tried_is_played():
    # Of 25 choices it tries 23, so it misses the first in 2 of 25 searches, and two in 1 of 300.
    queues = queued(facing_off(), 3000)
    listed = Action.STAND_D_DF_FC, Action.STAND_D_DB_BA, Action.BACK_STEP
    shares = [queues.pop(keys_of(action)) / 3000 for action in listed]
    assert shares == pytest.approx([23 / 25, 23 / 300, 1 / 300], abs=0.015)
    assert not queues


def test_with_fewer_choices_the_first_of_the_most_visited_is_played():
    simulation = facing_off()
    simulation.me.energy = 0
    victim = simulation.opponent
    victim.action, victim.control, victim.remaining = Action.LANDING, False, 200
    bot, view = started(Mcts23i, simulation)
    bot.act(view)
    search = bot.memory
    children = search.nodes[search.nodes[0].first_child :][: search.mine.count]
    most = max(child.visits for child in children)
    assert most > 1
    first = [child.visits for child in children].index(most)
    assert search.pad.queue == keys_of(search.mine.actions[first])


def test_the_zoning_stand_in_fires_from_afar_and_retreats_only_when_close():
    def considered(distance):
        bot, view = started(MctsZoning, facing_off(distance))
        reply = bot.act(view)
        choices = set(bot.memory.mine.actions[: bot.memory.mine.count])
        assert reply in choices
        return choices

    assert considered(400) == {*STYLE_PROJECTILES, Action.STAND_GUARD}
    assert Action.BACK_STEP in considered(100)
