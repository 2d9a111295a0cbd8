"""The engine's Simulator. Hits and movement are the game's, but keys are read in another way:

- A fighter with no plan reads no keys, so it walks or guards on until its action runs out.
- A planned action that it cannot start is dropped if it has control, and otherwise waits.
- Commands are entered for the side that it faced at the start.
- After the first key of a longer command, it reads its old keys again for ever, two a frame.
- Frames are numbered from the given one, not from the next, and a knockout ends nothing.
"""

from typing import Any

import numpy as np

from sparring.core.intrinsics import assign, blank
from sparring.core.jit import compiled, deferred, inlined
from sparring.fightingice import Action, Fight, Fighter, Rules, State
from sparring.fightingice.bot_api.macros import KEYS, QUEUED, next_key
from sparring.fightingice.rules.commands import BUTTONS, HISTORY_FRAMES, press, wanted_action
from sparring.fightingice.rules.geometry import place
from sparring.fightingice.rules.hits import resolve_attacks
from sparring.fightingice.rules.motions import can_start, may_act, start
from sparring.fightingice.rules.movement import move, separate
from sparring.fightingice.rules.state import MAX_PROJECTILES, Pad
from sparring.fightingice.rules.tables import Box, Character
from sparring.fightingice.rules.validation import check_fight
from sparring.plugins.py4j_bots.command_center import keys_of
from sparring.plugins.py4j_bots.frames import (
    LIST,
    PROCESSED,
    WAITING,
    FrameData,
    KeyLists,
    frame_of,
)
from sparring.plugins.py4j_bots.java_util import items_of
from sparring.plugins.py4j_bots.objects import JavaAction, JavaError, JavaObject, refuse

_NO_PLAN = b"\xff"


def _queue_of(action: Action, facing_right: bool) -> int:
    return int.from_bytes((QUEUED | key for key in keys_of(action.name, facing_right)), "little")


_QUEUES = np.array([[_queue_of(it, False), _queue_of(it, True)] for it in Action], np.int64)


class Simulator(JavaObject):
    """simulator.Simulator"""

    def __init__(self, game: Any) -> None:
        self._rules: Rules = game.rules

    def simulate(
        self, frame: FrameData, first: bool, mine: Any, theirs: Any, frames: int
    ) -> FrameData:
        fight = Fight.from_buffer_copy(frame.filled())
        mine = _NO_PLAN if mine is None else _plan_of(mine)
        theirs = _NO_PLAN if theirs is None else _plan_of(theirs)
        plans = (mine, theirs) if first else (theirs, mine)
        keys = load_simulator()(self._rules, fight, frame.key_lists(), *plans, frames)
        if fight.overflowed:
            refuse(f"a simulation with over {MAX_PROJECTILES} projectiles")
        later = frame_of(self._rules, fight, frame.round)
        later.simulated_keys = keys
        return later


def _plan_of(actions: Any) -> bytes:
    items = items_of(actions)
    if not all(type(it) is JavaAction for it in items):
        raise JavaError("ClassCastException: simulate takes constants of enumerate.Action.")
    return bytes(map(JavaAction.ordinal, items))


@compiled
def _simulate(
    rules: Rules, fight: Fight, keys: KeyLists, first_plan: bytes, second_plan: bytes, frames: int
) -> KeyLists:
    """Play a fight on, and return the key lists that go with its new state."""
    check_fight(fight)  # an AI may have used the setters
    first, second = fight.fighters[0], fight.fighters[1]
    waiting = _list_in(keys, WAITING), _list_in(keys, WAITING + 1)
    processed = _list_in(keys, PROCESSED), _list_in(keys, PROCESSED + 1)
    history = _list_in(keys, PROCESSED), _list_in(keys, PROCESSED + 1)
    plans, facings = (first_plan, second_plan), (first.facing_right, second.facing_right)
    done = [0, 0]
    _prepare(rules.characters[0], first)
    _prepare(rules.characters[1], second)
    for _ in range(frames):
        for seat in range(2):
            character, fighter, plan = rules.characters[seat], fight.fighters[seat], plans[seat]
            if len(history[seat]) >= HISTORY_FRAMES:
                history[seat].pop(0)
            if waiting[seat]:
                _read_old_keys(waiting[seat], processed[seat], history[seat])
                _obey(character, fighter, history[seat])
            elif not len(plan) or plan[0] < len(_QUEUES):
                if done[seat] < len(plan):
                    done[seat] += _order(character, fighter, plan[done[seat]], facings[seat])
                _read_command(fighter.pad, waiting[seat], history[seat])
                _obey(character, fighter, history[seat])
            processed[seat].append(waiting[seat].pop(0) if waiting[seat] else 0)
            if len(processed[seat]) > HISTORY_FRAMES:
                processed[seat].pop(0)
        resolve_attacks(rules, fight)
        move(rules, fight, 0)
        move(rules, fight, 1)
        separate(first, second)
        fight.frame += 1
    return _joined(waiting + history)


@compiled
def _list_in(keys: KeyLists, number: int) -> list[int]:
    return [item % LIST for item in keys if item // LIST == number]


@compiled
def _joined(lists: tuple[list[int], ...]) -> KeyLists:
    keys, at = np.empty(len(lists[0]) + len(lists[1]) + len(lists[2]) + len(lists[3]), np.int64), 0
    for number, each in enumerate(lists):
        for key in each:
            keys[at] = key + LIST * number
            at += 1
    return keys


@inlined
def _prepare(character: Character, fighter: Fighter) -> None:
    """The body follows from x and y. An absent attack becomes an empty one at the origin."""
    place(fighter.body, character.motions[fighter.action].body, fighter, character.width)
    assign(fighter.pad, blank(Pad))
    if not fighter.attacking:
        fighter.attacking, fighter.attack_action, fighter.attack_age = True, Action.NEUTRAL, 0
        assign(fighter.attack_box, blank(Box))


@inlined
def _order(character: Character, fighter: Fighter, action: int, facing_right: bool) -> bool:
    """Queue a planned action's keys if it can start. Returns whether the plan moves on."""
    if fighter.pad.queue:
        return False
    if may_act(character, fighter) and can_start(character, fighter, action):
        fighter.pad.queue = _QUEUES[action, int(facing_right)]
        return True
    return fighter.control


@compiled
def _read_command(pad: Pad, waiting: list[int], history: list[int]) -> None:
    history.append(next_key(pad))
    rest = pad.queue
    while rest:
        waiting.append(rest & KEYS)
        rest >>= 8


@compiled
def _read_old_keys(waiting: list[int], processed: list[int], history: list[int]) -> None:
    if len(processed) < 2:
        raise JavaError("NoSuchElementException: a fighter has too few processed keys.")
    history.append(processed[0])
    history.append(processed[1])
    waiting.clear()
    for at in range(1, len(processed)):
        waiting.append(processed[at])


@compiled
def _obey(character: Character, fighter: Fighter, history: list[int]) -> None:
    """Start the action that the keys ask for. Here no key is too old to be part of a gesture."""
    if may_act(character, fighter):
        pad = blank(Pad)
        for key in history:
            if (key ^ pad.held) & ~BUTTONS:
                press(pad, key)
        pressed = history[-1] & ~(history[-2] if len(history) > 1 else 0) & BUTTONS
        action = wanted_action(pad, pressed, fighter.facing_right, fighter.state == State.AIR)
        if can_start(character, fighter, action):
            start(character, fighter, action)


load_simulator = deferred(_simulate, Rules, Fight, np.ndarray, bytes, bytes, int)
