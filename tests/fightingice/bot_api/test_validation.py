"""No value that Python can give the simulator crashes the process."""

import ctypes
import itertools
import subprocess
import sys
from random import Random

import numpy as np
import pytest

from sparring.bots.baselines.rule_fighter import RuleFighter
from sparring.core import GameInfo
from sparring.core.records import Record
from sparring.fightingice import Action, Fight, Key, Simulation, Terms, find_tables
from sparring.fightingice.bot_api.replies import encode
from sparring.fightingice.bot_api.round_loop import first_view
from sparring.fightingice.features import observe

EXTREMES = -(2**31), -(10**8), -2, -1, 0, 2, 4, 33, 56, 65, 255, 10**8, 2**31 - 1


def new_view():
    tables = find_tables("KESTREL")
    view = first_view(Terms((tables, tables)).rules())
    view.fight.projectile_count = 1
    return view


def numbers_in(holder):
    """A setter for each number in a record. Of a long array, it takes the ends."""
    if isinstance(holder, Record):
        items = [(name, getattr(holder, name), holder.__setattr__) for name in holder.dtype.names]
    else:
        items = [(at, holder[at], holder.__setitem__) for at in (0, len(holder) - 1)]
    for key, value, put in items:
        if isinstance(value, Record | ctypes.Array):
            yield from numbers_in(value)
        else:
            yield lambda number, key=key, put=put: put(key, number)


def fuzz(trials):
    """Every number in turn takes each extreme value; then come several at once."""
    rng, view, bot = Random(0), new_view(), RuleFighter()
    bot.rng = rng
    bot.on_game_start(GameInfo(0, view.rules, 10))
    sound = [(record, bytes(record)) for record in (view, view.rules)]
    setters = [*numbers_in(view), *numbers_in(view.rules)]
    alone = ([edit] for edit in itertools.product(setters, EXTREMES))
    mixed = ([(it, rng.choice(EXTREMES)) for it in rng.sample(setters, 6)] for _ in range(trials))
    calls = [
        lambda: view.legal_actions,
        lambda: view.present().rollout(frames=200),
        lambda: view.delayed().play([Action.STAND_D_DF_FA], "random", 200, rng),
        lambda: view.delayed().step(Action.DASH, Key.A),
        lambda: observe(view),
        lambda: bot.act(view),
        lambda: repr(view),
    ]
    refused = 0
    for edits in itertools.chain(alone, mixed):
        for record, data in sound:
            ctypes.memmove(ctypes.addressof(record), data, len(data))
        for put, number in edits:
            put(number)
        for call in calls:
            try:
                call()
            except (ValueError, TypeError):
                refused += 1
    print(refused)


def test_no_edit_of_a_view_or_its_rules_crashes():
    done = subprocess.run([sys.executable, __file__, "2000"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 1000


@pytest.mark.parametrize(
    ("edit", "named"),
    [
        ("me.action = 10**8", "fighter's action"),
        ("opponent.action = -1", "fighter's action"),
        ("me.attack_action = 56", "attack_action"),
        ("me.state = 4", "fighter's state"),
        ("fight.frame = -2", "frame"),
        ("fight.projectile_count = 65", "projectile_count"),
        ("fight.projectile_count = -1", "projectile_count"),
        ("projectiles[0].owner = 2", "owner"),
        ("projectiles[0].action = 56", "projectile's action"),
        ("rules.characters[1].motions[55].state = 4", "motion's state"),
        ("rules.characters[1].repertoires[1].actions[31] = 56", "repertoire's actions"),
        ("rules.characters[0].repertoires[0].affordable[300] = 33", "affordable"),
        ("rules.characters[0].repertoires[0].affordable[0] = -1", "affordable"),
        ("seat = 2", "seat"),
        ("fight = None", "Fight"),
        ("rules = sim.fight", "Rules"),
    ],
)
def test_an_impossible_value_is_named(edit, named):
    sim = new_view().delayed()
    exec(f"sim.{edit}")
    for call in sim.play, sim.rollout:
        with pytest.raises((ValueError, TypeError), match=named):
            call()


def test_objects_of_the_wrong_class_are_refused():
    view = new_view()
    sim = view.present()
    with pytest.raises(TypeError, match="View"):
        observe(sim)
    view.rules, sim.fight = Fight(), b""
    calls = view.present, lambda: view.legal_actions, sim.step, lambda: sim.over
    for call in (*calls, lambda: sim.distance):
        with pytest.raises(TypeError, match="Rules"):
            call()


@pytest.mark.parametrize("name", ["frames", "samples", "rng"])
@pytest.mark.parametrize("value", [-1, 1.5, 10**400, float("nan"), "60", np.random.default_rng(0)])
def test_an_odd_argument_is_named(name, value):
    with pytest.raises((ValueError, TypeError), match=name):
        new_view().present().rollout(**{name: value})


@pytest.mark.parametrize(
    "plan",
    ["randm", 28, Key.A, Action.DOWN, np.int8(-1), np.ones(2), itertools.repeat(Action.DASH)],
)
def test_an_odd_plan_is_refused(plan):
    with pytest.raises(ValueError, match=r"[aA]ction"):
        new_view().present().rollout(plan)


def test_numpys_integers_are_actions_and_counts():
    def after(call):
        sim = new_view().present()
        return call(sim), bytes(sim.fight)

    kick, both = Action.STAND_B, [Action.DASH, Action.JUMP]
    for given in np.int64(kick), np.uint8(kick), np.array(kick):
        assert encode(given) == kick
        assert after(lambda sim, it=given: sim.step(it)) == after(lambda sim: sim.step(kick))
        assert after(lambda sim, it=given: sim.play(it)) == after(lambda sim: sim.play(kick))
    played = after(lambda sim: sim.play(np.array(both), frames=np.int16(40)))
    assert played == after(lambda sim: sim.play(both, frames=40)) != after(Simulation.play)
    sim = new_view().present()
    assert sim.rollout(frames=600.0, samples=np.array(9)) == sim.rollout(frames=600, samples=9) != 0


if __name__ == "__main__":
    fuzz(int(sys.argv[1]))
