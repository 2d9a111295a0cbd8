"""Rules that recordings do not tell apart, and properties that hold under any keys."""

from random import Random

import pytest
from fights import facing_off, held_keys, play_keys, put, terms_of

from sparring.fightingice import Action, Key, Projectile, Simulation, State
from sparring.fightingice.rules.geometry import centre, half
from sparring.fightingice.rules.state import MAX_PROJECTILES
from sparring.fightingice.rules.tables import Box


def attack_of(fight, action, seat=0):
    return fight.rules.characters[seat].motions[action].attack


def aim(attacker, victim, action):
    """Give the attacker a live attack that lies on the victim."""
    attacker.attacking, attacker.attack_action, attacker.attack_box = True, action, victim.body


def hold(fighter, action, state=State.STAND):
    fighter.action, fighter.state, fighter.control, fighter.remaining = action, state, False, 20


def launch(fight, *actions):
    for index, action in enumerate(actions):
        fight.fight.projectiles[index] = Projectile(fight.opponent.body, 0, action)
    fight.fight.projectile_count = len(actions)


def test_the_oldest_projectile_hits_first():
    knock_down, light = Action.STAND_F_D_DFA, Action.STAND_D_DF_FA
    first = facing_off(second="KESTREL")
    launch(first, knock_down, light)
    first.step()
    # The second finds its victim down already, and flies on.
    assert first.opponent.hp == 400 - attack_of(first, knock_down).damage
    assert [each.action for each in first.projectiles] == [light]

    second = facing_off()
    launch(second, light, knock_down)
    second.step()
    both = attack_of(second, light).damage + attack_of(second, knock_down).damage
    assert (second.opponent.hp, second.projectiles) == (400 - both, [])


@pytest.mark.parametrize(
    "recovery", [Action.STAND_GUARD_RECOV, Action.CROUCH_GUARD_RECOV, Action.AIR_GUARD_RECOV]
)
def test_guard_recovery_stops_a_throw(recovery):
    fight = facing_off()
    hold(fight.opponent, recovery)
    aim(fight.me, fight.opponent, Action.THROW_A)
    fight.step()
    assert fight.opponent.hp == 400
    assert fight.opponent.action in {recovery, Action.LANDING}
    assert fight.me.action != Action.THROW_HIT


@pytest.mark.parametrize(
    ("guard", "attack", "stopped"),
    [
        (Key.RIGHT, Action.STAND_A, True),
        (Key.RIGHT, Action.STAND_FB, True),
        (Key.RIGHT, Action.CROUCH_A, False),
        (Key.RIGHT, Action.THROW_A, False),
        (Key.RIGHT | Key.DOWN, Action.STAND_A, True),
        (Key.RIGHT | Key.DOWN, Action.STAND_FB, False),
        (Key.RIGHT | Key.DOWN, Action.CROUCH_A, True),
    ],
)
def test_which_guard_stops_what(guard, attack, stopped):
    fight = facing_off()
    aim(fight.me, fight.opponent, attack)
    fight.step(None, guard)
    assert fight.opponent.hp == 400 - (0 if stopped else attack_of(fight, attack).damage)


def test_a_thrower_who_is_thrown_stays_thrown():
    fight = facing_off()
    # So that the first thrower's victim can still be thrown in turn.
    for character in fight.rules.characters:
        character.motions[Action.THROW_SUFFER].state = State.STAND
        character.motions[Action.THROW_HIT].body = character.motions[Action.STAND].body
    aim(fight.me, fight.opponent, Action.THROW_A)
    aim(fight.opponent, fight.me, Action.THROW_A)
    fight.step()
    assert (fight.me.action, fight.opponent.action) == (Action.THROW_SUFFER, Action.THROW_SUFFER)
    assert fight.me.hp == fight.opponent.hp == 400 - attack_of(fight, Action.THROW_A).damage


def test_division_truncates_toward_zero():
    assert [half(n) for n in (-3, -2, -1, 0, 1, 3)] == [-1, -1, 0, 0, 0, 1]
    assert centre(Box(left=-20, right=19)) == 0


@pytest.mark.parametrize(
    ("rule_set", "flag", "landed"),
    [("4.5", False, Action.LANDING), ("7.1", False, Action.STAND), ("7.1", True, Action.LANDING)],
)
def test_landing(rule_set, flag, landed):
    fight = facing_off(400, rule_set=rule_set)
    fight.rules.characters[0].motions[Action.LANDING].lands = flag
    fight.step(Action.JUMP)
    while fight.me.state == State.AIR:
        fight.step()
    assert (fight.me.action, fight.me.speed_y, fight.me.body.bottom) == (landed, 0, 640)


@pytest.mark.parametrize(("rule_set", "recoils"), [("4.5", False), ("7.1", True)])
def test_a_cornered_victim_pushes_its_attacker_back_in_7_1(rule_set, recoils):
    fight = facing_off(rule_set=rule_set)
    put(fight.opponent, 930)
    aim(fight.me, fight.opponent, Action.STAND_B)
    fight.step()
    assert (fight.me.speed_x < 0, fight.opponent.speed_x == 0) == (recoils, recoils)


def test_the_combo_bonus_starts_at_the_fourth_hit():
    fight, losses = facing_off(), []
    for _ in range(6):
        before = fight.opponent.hp
        aim(fight.me, fight.opponent, Action.STAND_A)
        fight.step()
        losses.append(before - fight.opponent.hp - attack_of(fight, Action.STAND_A).damage)
    assert losses == [0, 0, 0, 5, 4, 3]


def test_time_mode_goes_below_zero_and_ends_only_on_time():
    fight = Simulation.new_round(terms_of(hp=(0, 0)).rules())
    fight.play("random", "random", frames=5000)
    assert fight.fight.frame == 3599
    assert max(fight.me.hp, fight.opponent.hp) < 0


def test_a_projectile_without_room_is_flagged():
    fight = facing_off(400)
    attack = attack_of(fight, Action.STAND)
    attack.speed_y, attack.active = -1, 10_000
    fight.rules.characters[0].motions[Action.STAND].frames = 0
    for _ in range(2 * MAX_PROJECTILES + 2):
        fight.me.remaining = 1
        fight.step()
    assert fight.fight.overflowed
    assert len(fight.projectiles) == MAX_PROJECTILES


@pytest.mark.parametrize("rule_set", ["4.5", "7.1"])
@pytest.mark.parametrize("seed", range(3))
def test_invariants_under_random_keys(rule_set, seed):
    rng = Random(seed)
    fight = Simulation.new_round(terms_of(rule_set=rule_set, hp=(9999, 9999)).rules())
    hp = 9999, 9999
    for keys in zip(held_keys(rng, 3600), held_keys(rng, 3600), strict=True):
        play_keys(fight, *keys)
        for fighter, character, before in zip(
            fight.fight.fighters, fight.rules.characters, hp, strict=True
        ):
            shape = character.motions[fighter.action].body
            left = shape.left if fighter.facing_right else character.width - shape.right
            assert (fighter.body.left, fighter.body.top) == (
                fighter.x + left,
                fighter.y + shape.top,
            )
            assert 0 <= fighter.body.left < fighter.body.right <= 960
            assert 0 <= fighter.energy <= 300
            assert fighter.hp <= before
        hp = fight.me.hp, fight.opponent.hp
    assert fight.over
    assert max(hp) < 9999
