"""The baseline, against the description of MctsAi."""

import math
import time
from random import Random

import pytest
from fights import facing_off, play_bots, terms_of

from sparring.bots.baselines.random_fighter import RandomFighter
from sparring.bots.common.engine_quirks import stall_at_gesture
from sparring.bots.common.tree_search import VISITS_TO_EXPAND
from sparring.bots.mcts.bot import Mcts
from sparring.fightingice import Action, Key, State, View
from sparring.fightingice.bot_api.simulation import plan_of


def view_of(simulation, seat=0):
    view = View(fight=simulation.fight, seat=seat, control=True, ready=True)
    view.rules = simulation.rules
    return view


def searched(simulation, seed=0, seat=0, **options):
    bot = Mcts.__new__(Mcts)
    bot.rng = Random(seed)
    bot.__init__(**{"faithful": False, **options})
    return bot.act(view_of(simulation, seat)), bot.memory


def children(search, node):
    return search.nodes[node.first_child :][: search.mine.count] if node.first_child else []


def names(choices):
    return {Action(action).name for action in choices.actions[: choices.count]}


def test_the_choices_on_the_ground_and_in_the_air():
    simulation = facing_off()
    simulation.opponent.energy = 0
    _, search = searched(simulation)
    moves = {"BACK_STEP", "FORWARD_WALK", "DASH", "JUMP", "FOR_JUMP", "BACK_JUMP"}
    assert len(names(search.mine)) == 25
    assert names(search.mine) >= moves | {"STAND_GUARD", "CROUCH_GUARD", "STAND_D_DF_FC"}
    motions = simulation.rules.characters[1].motions
    free = {name for name in names(search.mine) if motions[Action[name]].attack.start_energy >= 0}
    assert names(search.theirs) == free != names(search.mine)

    simulation.play(Action.JUMP, frames=3)
    assert simulation.me.state == State.AIR
    _, search = searched(simulation)
    assert len(names(search.mine)) == 15
    assert all(name.startswith("AIR_") for name in names(search.mine))


def test_unvisited_children_come_first():
    _, search = searched(facing_off(), iterations=25)
    assert [child.visits for child in children(search, search.nodes[0])] == [1] * 25


@pytest.mark.parametrize("seed", range(5))
def test_with_no_second_visit_the_best_result_is_played(seed):
    action, search = searched(facing_off(), seed, iterations=23)
    firsts = children(search, search.nodes[0])
    played = firsts[list(search.mine.actions).index(action)]
    assert (played.visits, played.total) == (1, max(each.total for each in firsts if each.visits))


@pytest.mark.parametrize("seed", range(5))
def test_the_tree_grows_to_depth_two_and_the_most_visited_is_played(seed):
    action, search = searched(facing_off(), seed, iterations=3000)
    firsts = children(search, search.nodes[0])
    assert action == search.mine.actions[max(range(25), key=lambda place: firsts[place].visits)]
    for child in firsts:
        assert bool(child.first_child) == (child.visits > VISITS_TO_EXPAND)
        assert not any(each.first_child for each in children(search, child))


@pytest.mark.parametrize("seed", range(20))
def test_it_stops_early_only_when_the_choice_is_made(seed):
    _, search = searched(facing_off(), seed)
    *_, second, most = sorted(child.visits for child in children(search, search.nodes[0]))
    left = 110 - search.nodes[0].visits
    assert left == 0 or 0 < left < most - second


def test_ucb1_with_c_of_3_chooses_each_visit():
    # With one iteration more from the same seed, exactly one child gains a visit.
    checked = 0
    for iterations in range(26, 40):
        before, after = (searched(facing_off(), iterations=iterations + n)[1] for n in (0, 1))
        if (before.nodes[0].visits, after.nodes[0].visits) != (iterations, iterations + 1):
            continue
        old, new = (children(search, search.nodes[0]) for search in (before, after))
        scores = [
            each.total / each.visits + 3 * math.sqrt(2 * math.log(iterations) / each.visits)
            for each in old
        ]
        (visited,) = (place for place in range(25) if new[place].visits > old[place].visits)
        assert scores[visited] == pytest.approx(max(scores))
        checked += 1
    assert checked


@pytest.mark.parametrize("seat", [0, 1])
def test_it_punishes_a_helpless_opponent(seat):
    simulation = facing_off()
    victim = simulation.fight.fighters[1 - seat]
    victim.action, victim.control, victim.remaining = Action.LANDING, False, 200
    simulation.seat = seat
    action, _ = searched(simulation, seat=seat)
    assert simulation.play(action) > 0


def test_a_deadline_replaces_the_budget():
    view, bot = view_of(facing_off()), Mcts()
    view.deadline_ns = time.time_ns() - 1
    bot.act(view)
    assert bot.memory.nodes[0].visits == 1


@pytest.mark.parametrize(
    ("plan", "played"),
    [
        ("STAND_A JUMP THROW_B", "STAND_A JUMP THROW_B"),
        ("STAND_A STAND_D_DF_FB STAND_B", "STAND_A CROUCH"),
        ("DASH STAND_B", "FORWARD_WALK"),
        ("AIR_B BACK_STEP DASH", "AIR_B STAND_GUARD"),
    ],
)
def test_a_faithful_playout_stalls_on_the_first_key_of_a_gesture(plan, played):
    cut = plan_of([Action[name] for name in plan.split()])
    stall_at_gesture(cut)
    assert [Action(action).name for action in cut.actions[: cut.length]] == played.split()


def test_only_the_unfaithful_search_sees_that_a_fireball_would_hit():
    simulation = facing_off(300)
    victim = simulation.opponent
    victim.action, victim.control, victim.remaining = Action.LANDING, False, 200
    for faithful in (True, False):
        _, search = searched(simulation, iterations=25, faithful=faithful)
        place = list(search.mine.actions).index(Action.STAND_D_DF_FC)
        assert (children(search, search.nodes[0])[place].total > 0) != faithful


def test_it_presses_nothing_on_the_frame_of_a_search():
    bot, view = Mcts(), view_of(facing_off())
    for _ in range(20):
        assert bot.act(view) is Key.NONE
        keys = []
        while bot.memory.pad.queue:
            keys.append(bot.act(view))
        assert len(keys) in {1, 3}
        assert all(keys[::2])


def test_it_beats_random_play():
    logs, _ = play_bots(Mcts, RandomFighter, terms_of(rounds=3))
    assert all(log[-1]["hp"][0] > log[-1]["hp"][1] for log in logs)
