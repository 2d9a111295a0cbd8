"""Choices become the right action on the right frame, as the simulator judges."""

from random import Random

import numpy as np
import pytest
from fights import facing_off, play_keys, put

from sparring.bots.champion.reach import ATTACKS, Lookahead, look_ahead
from sparring.bots.common.action_space import (
    HOLD_FRAMES,
    WAIT,
    Decision,
    Phase,
    find_decision,
    keys_for,
)
from sparring.fightingice import Action, Key
from sparring.fightingice.features import ACTIONS


def options_in(now):
    decision = Decision()
    return decision if find_decision(now.rules, now.fight, 0, now.me.control, decision) else None


def open_in(decision):
    return [choice for choice in np.flatnonzero(decision.mask).tolist() if choice != WAIT]


def played(now, decision, choice):
    """The fighter's action after each of a choice's keys."""
    queue, actions = keys_for(now.rules.characters[0], now.me.pad, decision, choice), []
    while queue:
        play_keys(now, queue & 0x7F)
        queue >>= 8
        actions.append(now.me.action)
    return actions


def wait_for(now, phase):
    for _ in range(100):
        if (decision := options_in(now)) and decision.phase == phase:
            return decision
        play_keys(now)
    raise AssertionError(f"no {phase.name}")


@pytest.mark.parametrize("name", ["KESTREL", "BASALT"])
def test_with_control_every_choice_comes_out_whatever_went_before(name):
    rng, seen = Random(1), set()
    now = facing_off(500, name, name)
    for _ in range(1500):
        decision = wait_for(now, Phase.FREE)
        put(now.me, 200)
        put(now.opponent, 800)
        now.me.energy, now.fight.projectile_count, now.fight.frame = 300, 0, 0
        if (now.me.body.bottom > 560 and now.me.speed_y > 0) or not now.me.facing_right:
            play_keys(now)  # it would land or turn before the keys are through
            continue
        choice = rng.choice(open_in(decision))
        actions = played(now, decision, choice)
        assert ACTIONS[choice] in actions
        assert len(actions) <= HOLD_FRAMES
        seen.add(choice)
    assert len(seen) > 35


@pytest.mark.parametrize("first", [Key.A, Key.B, Key.DOWN | Key.B])
def test_a_gesture_keyed_in_early_starts_on_the_first_frame_that_it_could(first):
    now = facing_off(400)
    play_keys(now, first)
    idle, frames = now.copy(), 0
    while not idle.me.control:
        play_keys(idle)
        frames += 1
    decision = wait_for(now, Phase.RECOVERING)
    assert Action.STAND_D_DF_FC in [ACTIONS[choice] for choice in open_in(decision)]
    for choice in open_in(decision):
        trial = now.copy()
        assert played(trial, decision, choice)[2] == ACTIONS[choice]
        assert now.fight.frame + 3 == idle.fight.frame + 1


@pytest.mark.parametrize(("distance", "cancels"), [(70, True), (400, False)])
def test_a_cancel_comes_out_after_a_hit_and_costs_nothing_after_a_miss(distance, cancels):
    now = facing_off(distance)
    play_keys(now, Key.A)
    decision = wait_for(now, Phase.CANCELLING)
    assert len(open_in(decision)) > 5
    for choice in open_in(decision):
        expected = ACTIONS[choice] if cancels else Action.STAND_A
        assert played(now.copy(), decision, choice)[-1] == expected


def test_a_fighter_that_was_struck_unseen_has_no_choice():
    now = facing_off()
    assert not find_decision(now.rules, now.fight, 0, False, Decision())


@pytest.mark.parametrize("name", ["KESTREL", "BASALT"])
def test_the_reach_of_an_attack_mostly_agrees_with_playing_it_out(name):
    rng, verdicts = Random(2), []
    for _ in range(60):
        now = facing_off(rng.randrange(60, 300), name, name)
        now.play("random", "random", rng.randrange(30), rng)
        now.me.pad.queue = now.opponent.pad.queue = 0
        if not now.me.control or now.projectiles or not now.opponent.control:
            continue
        mine, now_legal = Lookahead(), [ACTIONS[each] for each in open_in(options_in(now))]
        look_ahead(now.rules, now.fight, 0, mine, Lookahead())
        for action, reach in zip(ATTACKS.tolist(), mine.reaches, strict=True):
            if action in now_legal:
                verdicts.append((reach.promptness > 0, now.copy().play(Action(action), (), 60) > 0))
    said, happened = np.array(verdicts).T
    assert 0.2 < happened.mean() < 0.8
    assert (said == happened).mean() > 0.85
