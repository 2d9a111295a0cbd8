"""Keys to actions, and actions to keys."""

from itertools import groupby, product
from random import Random

import pytest
from fights import facing_off, held_keys, play_bots, terms_of

from sparring.core import Bot
from sparring.core.jit import entry_point
from sparring.fightingice import Action, Key, State
from sparring.fightingice.bot_api.macros import AIR_ACTIONS, GROUND_ACTIONS, keys_after
from sparring.fightingice.rules.commands import press, wanted_action
from sparring.fightingice.rules.state import Pad

HARMLESS = {
    *(Action.STAND, Action.CROUCH, Action.FORWARD_WALK, Action.STAND_GUARD, Action.CROUCH_GUARD),
    *(Action.AIR, Action.AIR_GUARD),
}


def read(pad, key, facing_right, in_air):
    pressed = entry_point(press, Pad, int)(pad, key)
    decode = entry_point(wanted_action, Pad, int, bool, bool)
    return Action(decode(pad, pressed, facing_right, in_air))


def type_in(pad, action, facing_right, in_air):
    """What each of an action's keys is read as."""
    queue = entry_point(keys_after, Pad, int, bool)(pad, action, facing_right)
    keys = queue.to_bytes(8, "little").rstrip(b"\0")
    return [read(pad, key & 0x7F, facing_right, in_air) for key in keys]


def plain_gesture(keys, facing_right):
    """The history as the rules word it, with lists in place of bits."""
    levers = []
    for key in reversed(keys[-30:]):
        right = bool(key & Key.RIGHT) - bool(key & Key.LEFT)
        up = bool(key & Key.UP) - bool(key & Key.DOWN)
        levers.append(5 + (right if facing_right else -right) + 3 * up)
    runs = [lever for lever, _ in groupby(levers)]
    places = [place for place, lever in enumerate(runs) if lever != 5][:3]
    history = "".join(str(runs[place]) for place in places).ljust(3, "5")
    h3 = runs[places[2] + 1 :][:1] if len(places) == 3 else []
    late_dragon = history == "323" and h3 == [6]
    gesture = {"632": "D_DF_F", "326": "F_D_DF", "412": "D_DB_B"}.get(history)
    return "F_D_DF" if late_dragon else gesture, levers[0], int(history[1])


def test_the_packed_history_reads_as_the_plain_one():
    rng, pad, keys, seen = Random(1), Pad(), [0], set()
    directions = [0, 8, 40, 32, 24, 16, 8, 40, 32, 72, 48]
    while len(keys) < 20_000:
        lever = rng.choice(directions)
        for _ in range(rng.choice([1, 1, 1, 2, 5, 13, 27])):
            keys.append(lever | rng.choice([0, Key.A.value]))
            facing_right = rng.random() < 0.5
            action = read(pad, keys[-1], facing_right, False)
            gesture, lever_now, h1 = plain_gesture(keys, facing_right)
            if keys[-1] & ~keys[-2] & Key.A:
                assert action.name == f"STAND_{gesture}A" if gesture else "_D_" not in action.name
            else:
                assert (action == Action.DASH) == (lever_now == h1 == 6)
                assert (action == Action.BACK_STEP) == (lever_now == h1 == 4)
            seen.add(action)
    assert {Action.STAND_F_D_DFA, Action.STAND_D_DB_BA, Action.STAND_D_DF_FA, Action.DASH} <= seen


def comes_out(pad, action, facing_right):
    *before, last = type_in(pad, action, facing_right, action in AIR_ACTIONS)
    return last == action and set(before) <= HARMLESS


@pytest.mark.parametrize("gap", [0, 1, 27, 29])
@pytest.mark.parametrize(("faced_right", "facing_right"), [*product([True, False], repeat=2)])
def test_every_action_comes_out_after_every_other(gap, faced_right, facing_right):
    for earlier in (*GROUND_ACTIONS, *AIR_ACTIONS):
        pad = Pad()
        type_in(pad, earlier, faced_right, earlier in AIR_ACTIONS)
        for _ in range(gap):
            read(pad, 0, facing_right, False)
        for action in (*GROUND_ACTIONS, *AIR_ACTIONS):
            assert comes_out(pad.copy(), action, facing_right), (earlier, action)


def test_every_action_comes_out_after_any_keys():
    rng, pad = Random(2), Pad()
    for key in held_keys(rng, 1500):
        read(pad, key, True, False)
        facing_right = rng.random() < 0.5
        for action in (*GROUND_ACTIONS, *AIR_ACTIONS):
            assert comes_out(pad.copy(), action, facing_right), (pad, action)


def test_a_second_guard_is_no_back_step():
    fight = facing_off(400)
    for reply in (Action.STAND_GUARD, None, Action.STAND_GUARD, None):
        fight.step(reply)
    assert fight.me.action == Action.STAND_GUARD


def test_keys_that_an_action_queued_go_first_and_raw_keys_override():
    fight = facing_off(400)
    for reply in (Action.STAND_D_DF_FA, Action.JUMP, Action.JUMP):
        fight.step(reply)
    assert fight.me.action == Action.STAND_D_DF_FA
    fight = facing_off(400)
    for reply in (Action.STAND_D_DF_FA, Key.UP, None):
        fight.step(reply)
    assert (fight.me.action, fight.me.pad.queue) == (Action.JUMP, 0)


class Idle(Bot):
    def act(self, view):
        return None


class Tourist(Bot):
    """Orders legal actions at random, and notes the frame by which each should have started."""

    def __init__(self):
        self.orders = []

    def act(self, view):
        if not (view.control and view.ready):
            return None
        now = view.present()
        about_to_land = now.me.state == State.AIR and now.me.body.bottom + 5 * now.me.speed_y > 600
        if about_to_land or now.distance < 60:  # the documented exceptions
            return Action.BACK_JUMP if now.me.state != State.AIR else None
        action = self.rng.choice(view.legal_actions)
        self.orders.append((view.round, now.fight.frame, action, now.me.facing_right))
        return action


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("character", ["KESTREL", "BASALT"])
def test_legal_actions_come_out_in_a_match_despite_the_delay(seat, character):
    bots = (Idle, Tourist) if seat else (Tourist, Idle)
    logs, seats = play_bots(*bots, terms_of(character, character, hp=(9999, 9999), rounds=8))
    orders = [order for order in seats[seat].bot.orders if order[1] < 3595]
    for number, frame, action, _ in orders:
        assert action in logs[number - 1]["action"][frame + 1 : frame + 5, seat], (number, frame)
    assert len({action for _, _, action, _ in orders}) > 35
    if character == "KESTREL":  # BASALT is too tall to jump over
        assert {facing for *_, facing in orders} == {True, False}
