"""A combo's value is a promise that no keys of the opponent can break."""

from random import Random

import pytest
from fights import facing_off, held_keys, play_keys, terms_of

from sparring.bots.action_sequence.archive import SHIPPED, read_archive
from sparring.bots.action_sequence.combo_fitness import draw_openings
from sparring.bots.action_sequence.combos import ENERGY_WORTH, Link, combo_value, reply_after
from sparring.core.jit import entry_point
from sparring.fightingice import RAW, Action, Fight, Plan, Rules, Simulation, plan_of

A, B, DEAR = Action.STAND_A, Action.STAND_B, Action.STAND_D_DF_FC


def value_of(simulation, genes, first=0):
    link, value = Link(), entry_point(combo_value, Rules, Fight, int, Plan, int, Link)
    return value(simulation.rules, simulation.fight, 0, plan_of(genes), first, link), link


def helpless(frames, distance=90, action=Action.LANDING):
    simulation = facing_off(distance)
    victim = simulation.opponent
    victim.action, victim.control, victim.remaining = action, False, frames
    simulation.me.energy = victim.energy = 0
    return simulation


def advantage(simulation):
    me, opponent = simulation.me, simulation.opponent
    return me.hp - opponent.hp + ENERGY_WORTH * (me.energy - opponent.energy)


def test_an_attack_counts_only_if_it_hits_before_the_opponent_can_act():
    attack = facing_off().rules.characters[0].motions[B].attack
    gain = attack.damage + ENERGY_WORTH * (attack.hit_energy - attack.victim_energy)
    assert value_of(helpless(attack.startup + 1), [B])[0] == pytest.approx(gain)
    assert value_of(helpless(attack.startup), [B])[0] == 0
    assert value_of(helpless(30, action=Action.STAND_GUARD_RECOV), [B])[0] == 0


def test_a_dash_lasts_until_the_attack_can_hit():
    far = helpless(40, distance=300)
    assert value_of(far, [B])[0] == value_of(far, [Action.DASH])[0] == 0
    assert value_of(far, [Action.DASH, B])[0] == value_of(helpless(40), [B])[0] > 0


def test_two_genes_may_be_skipped_but_not_the_first():
    one, two = (value_of(helpless(30), genes)[0] for genes in ([A], [A, B]))
    assert two > one > 0
    assert value_of(helpless(30), [A, DEAR, DEAR, B])[0] == two
    assert value_of(helpless(30), [A, DEAR, DEAR, DEAR, B])[0] == one
    assert value_of(helpless(30), [DEAR, A, B])[0] == 0


def test_a_gesture_ends_on_the_first_frame_with_control():
    simulation, special = helpless(60), Action.STAND_D_DB_BB
    me = simulation.me
    me.action, me.control, me.remaining, me.energy = Action.LANDING, False, 10, 300
    _, link = value_of(simulation, [special])
    for _ in range(11):
        play_keys(simulation, reply_after.py_func(link, simulation.fight.frame) - RAW)
    assert me.action == special


def play_out(simulation, genes, their_keys):
    """Play the genes link by link. Return the greatest advantage after a hit, and the hits."""
    advantages, skips = [], 0
    for place, gene in enumerate(genes):
        _, link = value_of(simulation, [gene])
        skips += not link.end
        if skips > 2 or skips > place:
            break
        hp = simulation.opponent.hp
        while simulation.fight.frame < link.end:
            key = reply_after.py_func(link, simulation.fight.frame) - RAW
            play_keys(simulation, key, next(their_keys))
        if link.end and gene >= Action.THROW_A:
            assert simulation.opponent.hp < hp
            advantages.append(advantage(simulation))
            skips = 0
    return max(advantages), len(advantages)


@pytest.mark.parametrize(("name", "long"), [("KESTREL", 6), ("BASALT", 2)])
def test_the_shipped_combos_gain_their_value_against_any_keys(name, long):
    archive, rng = read_archive(SHIPPED / "improved" / f"{name}.json"), Random(0)
    rules, longest = terms_of(name, name).rules(), 0
    for opening in draw_openings(rules, 60, rng):
        for sequence in archive.chosen:
            simulation = Simulation(rules, opening.copy())
            value, before = value_of(simulation, sequence.genes)[0], advantage(simulation)
            if value:
                after, hits = play_out(simulation, sequence.genes, iter(held_keys(rng, 2_000)))
                assert after - before == pytest.approx(value)
                longest = max(longest, hits)
    assert longest >= long
