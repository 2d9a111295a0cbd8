"""What a bot is shown, and what it is not."""

from random import Random

import numpy as np
import pytest
from fights import facing_off, held_keys, play_bots

from sparring.bots.baselines.random_fighter import RandomFighter
from sparring.bots.baselines.rule_fighter import RuleFighter
from sparring.core import Bot, Fault
from sparring.core.jit import compiled
from sparring.core.rng import Rng
from sparring.fightingice import DELAY, NOTHING, Action, CompiledBot, Key, Simulation


def scripted(keys):
    """A bot that keeps its views, and sends keys[n] on frame n."""

    class Scripted(Bot):
        def __init__(self):
            self.views = []

        def act(self, view):
            self.views.append(view)
            return Key(keys[view.frame + DELAY + 1])

    return Scripted


def play_scripts(first, second):
    (log,), seats = play_bots(scripted(first), scripted(second))
    return log, [seat.bot.views for seat in seats]


def test_kept_views_show_the_delayed_frame_and_own_keys():
    rng = Random(0)
    log, views = play_scripts(held_keys(rng, 3600), held_keys(rng, 3600))
    assert not log["key"][: DELAY + 1].any()
    for seat in (0, 1):
        assert [view.frame for view in views[seat]] == list(range(len(log) - DELAY - 1))
        for view in views[seat]:
            mine, theirs = log[view.frame, seat], log[view.frame, 1 - seat]
            assert (view.me.hp, view.me.x, view.me.action) == (
                mine["hp"],
                mine["x"],
                mine["action"],
            )
            assert (view.opponent.y, view.opponent.energy) == (theirs["y"], theirs["energy"])
            assert list(view.keys) == log["key"][view.frame + 1 :][:DELAY, seat].tolist()
        live, delayed = views[seat][:-DELAY], views[seat][DELAY:]
        assert [view.control for view in live] == [view.me.control for view in delayed]


@pytest.mark.parametrize("seat", [0, 1])
def test_a_view_does_not_depend_on_what_the_delay_hides(seat):
    rng, caught = Random(seat), 0
    mine, theirs = held_keys(rng, 3600), held_keys(rng, 3600)

    def views_against(other):
        return play_scripts(*((other, mine) if seat else (mine, other)))[1][seat]

    usual = views_against(theirs)
    for change in range(100, 1500, 100):
        changed = views_against(theirs[:change] + held_keys(rng, 3600 - change))
        for one, other in zip(usual[:change], changed, strict=False):
            other = other.copy()
            other.control = one.control  # the one live fact
            assert bytes(one) == bytes(other)
            assert one.present().fight == other.present().fight
        caught += usual[change + 100] != changed[change + 100]
    assert caught > 10


def test_keys_that_do_nothing_stay_hidden_for_good():
    quiet = [0] * 3600
    # Opposite keys cancel, down-forward only stands, and so does C.
    fidgety = [Key.LEFT | Key.RIGHT, Key.DOWN | Key.LEFT, Key.C, 0] * 900
    assert play_scripts(quiet, quiet)[1][0] == play_scripts(quiet, fidgety)[1][0]


@pytest.mark.parametrize("seat", [0, 1])
def test_the_present_is_exact_against_an_idle_opponent(seat):
    scripts = held_keys(Random(3), 3600), [0] * 3600
    log, views = play_scripts(*(scripts[::-1] if seat else scripts))
    assert log["hp"][-1, 1 - seat] < 400
    for view in views[seat]:
        now = view.present()
        mine, theirs = log[view.frame + DELAY, seat], log[view.frame + DELAY, 1 - seat]
        assert (now.me.x, now.me.y, now.me.action) == (mine["x"], mine["y"], mine["action"])
        assert (now.opponent.hp, now.opponent.x) == (theirs["hp"], theirs["x"])


def test_the_present_expects_a_walker_to_walk_on():
    log, views = play_scripts([0] * 3600, [Key.LEFT] * 3600)
    assert views[0][30].present().opponent.x == log["x"][30 + DELAY, 1] < views[0][30].opponent.x


def test_a_bot_that_edits_what_it_is_given_changes_nothing():
    class Vandal(RuleFighter):
        def act(self, view):
            reply = super().act(view)
            view.me.hp = view.fight.fighters[0].hp = 9999
            view.opponent_motions[Action.STAND_A].attack.guard_frames += 1
            return reply

    (honest,), _ = play_bots(RuleFighter, RuleFighter)
    (vandalised,), _ = play_bots(Vandal, RuleFighter)
    assert np.array_equal(honest, vandalised)


def test_a_compiled_policy_plays_as_it_does_through_act():
    class ThroughAct(RandomFighter):
        def act(self, view):
            return super().act(view)

    (direct,), seats = play_bots(RandomFighter, RuleFighter)
    (called,), _ = play_bots(ThroughAct, RuleFighter)
    assert np.array_equal(direct, called)
    assert len(seats[0].think_times) == len(direct) - DELAY - 1


@compiled
def _misbehave(rules, view, memory):
    if view.frame == 50 and view.seat == 0:
        raise RuntimeError("from compiled code")
    return Action.DOWN if view.frame == 50 else NOTHING


class Misbehaving(CompiledBot):
    decide = staticmethod(_misbehave)

    def __init__(self):
        self.memory = Rng()


@pytest.mark.parametrize(("seat", "detail"), [(0, "from compiled code"), (1, "can be ordered")])
def test_a_compiled_policy_answers_for_its_faults(seat, detail):
    bots = (RuleFighter, Misbehaving) if seat else (Misbehaving, RuleFighter)
    with pytest.raises(Fault) as fault:
        play_bots(*bots)
    assert fault.value.seat == seat
    assert detail in fault.value.detail


@pytest.mark.parametrize("answer", ["STAND_A", 27, Action.DOWN, Key(128), [], True])
def test_nonsense_is_illegal(answer):
    class Nonsense(Bot):
        def act(self, view):
            return answer

    with pytest.raises(Fault) as fault:
        play_bots(RuleFighter, Nonsense)
    assert (fault.value.seat, fault.value.ending) == (1, "illegal")


@pytest.mark.parametrize("seat", [0, 1])
def test_a_rollout_scores_a_plan_and_leaves_the_state(seat):
    start = facing_off(80)
    fight = Simulation(start.rules, start.fight, seat)
    before = fight.fight.copy()
    jab = fight.rules.characters[seat].motions[Action.STAND_A].attack.damage
    assert fight.rollout(Action.STAND_A, ()) == jab
    assert fight.rollout([Action.STAND_A] * 2, ()) == 2 * jab
    assert fight.rollout((), Action.STAND_A, samples=3) == -jab
    assert fight.rollout(samples=50) == fight.rollout(samples=50) != fight.rollout(rng=Random(0))
    assert fight.fight == before
    assert fight.play(Action.STAND_A) == jab
    assert fight.opponent.hp == 400 - jab


def test_numpys_choice_among_actions_is_an_action():
    fight = facing_off(80)
    fight.step(np.random.default_rng(0).choice([Action.JUMP]))
    assert fight.me.action == Action.JUMP


def test_a_plan_cancels_as_soon_as_it_may():
    fight = facing_off(80)
    jab = fight.rules.characters[0].motions[Action.STAND_A]
    fight.play([Action.STAND_A, Action.STAND_FA], frames=jab.cancel_frame + 1)
    assert jab.cancel_frame + 1 < jab.frames
    assert fight.me.action == Action.STAND_FA
