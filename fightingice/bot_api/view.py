"""What a bot sees. Every engine keeps a View for each seat with the functions here."""

from ctypes import addressof
from functools import cache
from typing import TYPE_CHECKING, Annotated

import numpy as np

from sparring.core.intrinsics import assign, blank, clock_ns, record_at, uninitialised
from sparring.core.jit import compiled, deferred, inlined
from sparring.core.records import Byte, Int64, Record, record
from sparring.fightingice.bot_api.macros import KEYS, keys_after, queued_keys
from sparring.fightingice.bot_api.replies import accept, starts_action
from sparring.fightingice.bot_api.rollouts import count_legal
from sparring.fightingice.bot_api.simulation import Simulation, distance_in
from sparring.fightingice.positions import FightPosition, position_of
from sparring.fightingice.rules.actions import Action, Key, State
from sparring.fightingice.rules.commands import press
from sparring.fightingice.rules.state import Fight, Fighter, Pad, Projectile, copy_fight
from sparring.fightingice.rules.step import step_as
from sparring.fightingice.rules.tables import Box, Motion, Rules
from sparring.fightingice.rules.validation import check_fight, check_fighter, check_repertoire

DELAY = 14
"""After frame N a bot sees frame N - DELAY, and its keys apply on frame N + 1."""


@record
class View(Record):
    """A bot's own copy of what it may know. Compiled code reads the fields, not the properties."""

    me: Fighter
    opponent: Fighter
    """`me` and `opponent` are the fighters as they were on the delayed frame."""
    distance: int
    """The horizontal distance between the centres of the bodies, on the delayed frame."""
    frame: int
    """The number of the delayed frame."""
    round: int
    """The number of the round, from 1."""
    seat: int
    control: bool
    """Whether this fighter has control now. It is the only thing that is not delayed."""
    ready: bool
    """Whether the last action's keys have all been sent, so that another would be accepted."""
    deadline_ns: Int64
    """In real time, the `clock_ns()` or `time.time_ns()` by which to answer; otherwise 0."""
    keys: Annotated[list[Byte], DELAY]
    """This seat's keys since the delayed frame, oldest first."""
    pad: Pad
    """This seat's key history, with no delay."""
    delayed_pad: Pad
    fight: Fight
    """The whole delayed frame, without the opponent's keys."""

    if TYPE_CHECKING:
        rules: Rules

    @property
    def projectiles(self) -> list[Projectile]:
        """Both fighters' projectiles on the delayed frame, oldest first."""
        return self.fight.projectiles[: self.fight.projectile_count]

    @property
    def my_motions(self) -> list[Motion]:
        """This fighter's table, indexed by Action."""
        return self.rules.characters[self.seat].motions

    @property
    def opponent_motions(self) -> list[Motion]:
        """The opponent's table, indexed by Action."""
        return self.rules.characters[1 - self.seat].motions

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        """What this fighter can pay for, on the ground or in the air, in the estimated present."""
        return _actions_in(_legal_bits()(addressof(rules_of(self)), addressof(self)))

    @property
    def seconds_left(self) -> float:
        """The seconds until the deadline in real time, and infinity in lockstep."""
        return (self.deadline_ns - clock_ns()) / 1e9 if self.deadline_ns else float("inf")

    def present(self) -> Simulation:
        """A fresh estimate of the present, to read or to search from."""
        fight = Fight()
        _present()(rules_of(self), self, fight)
        return Simulation(self.rules, fight, self.seat)

    def delayed(self) -> Simulation:
        """A fresh copy of the delayed frame, to play forward with guesses of your own."""
        return Simulation(self.rules, Fight.from_buffer_copy(self.fight), self.seat)

    def position(self) -> FightPosition:
        """This view as a position, to save. The opponent's keys are hidden, so it presses none."""
        keys: list[list[int]] = [[], []]
        keys[self.seat] = [*self.keys, *queued_keys(self.pad)]
        return position_of(self.rules, self.fight, self.seat, keys)


def snapshot(view: View, rules: Rules) -> View:
    """The copy of an engine's view that a bot is given."""
    own = View.from_buffer_copy(view)
    own.rules = rules
    return own


def rules_of(view: View) -> Rules:
    """A view's rules, for an entry point, which would crash on an object of any other class."""
    if not (isinstance(view, View) and type(rules := view.rules) is Rules):
        raise TypeError("Expected a View, whose rules are Rules.")
    return rules


@compiled
def check_view(view: View) -> None:
    """Raise ValueError, naming the field, if a view was edited into one that cannot exist."""
    if not 0 <= view.seat <= 1:
        raise ValueError("A view's seat must be 0 or 1.")
    check_fighter(view.me)
    check_fighter(view.opponent)
    check_fight(view.fight)


@cache
def _actions_in(bits: int) -> tuple[Action, ...]:
    return tuple(action for action in Action if bits >> action & 1)


def _held_keys() -> np.ndarray:
    """By action and facing, the keys that keep a fighter doing what it does."""
    table = np.zeros((len(Action), 2), np.uint8)
    for facing, (forward, back) in enumerate([(Key.LEFT, Key.RIGHT), (Key.RIGHT, Key.LEFT)]):
        table[[Action.FORWARD_WALK, Action.DASH], facing] = forward
        table[[Action.STAND_GUARD, Action.AIR_GUARD], facing] = back
        table[Action.CROUCH, facing] = Key.DOWN
        table[Action.CROUCH_GUARD, facing] = Key.DOWN | back
    return table


_HELD_KEYS = _held_keys()


@compiled
def estimate_present(rules: Rules, view: View, fight: Fight) -> None:
    """Fill `fight`: the delayed frame, played on with this seat's keys since.

    The opponent is taken to keep walking, crouching or guarding, and to start nothing.
    """
    copy_fight(fight, view.fight)
    theirs = int(_HELD_KEYS[view.opponent.action, int(view.opponent.facing_right)])
    for age in range(DELAY):
        step_as(rules, fight, view.seat, view.keys[age], theirs)
    assign(fight.fighters[view.seat].pad, view.pad)


@compiled
def predict_view(rules: Rules, view: View, key: int) -> None:
    """Move a copy of a view on to the one expected a frame later, if this seat sends `key`.

    The opponent is taken to act as in `estimate_present`. `control` is left as it is.
    """
    delayed = uninitialised(Fight)
    copy_fight(delayed, view.fight)
    theirs = int(_HELD_KEYS[view.opponent.action, int(view.opponent.facing_right)])
    step_as(rules, delayed, view.seat, view.keys[0], theirs)
    record_key(view, key)
    show(view, delayed, view.control)


@compiled
def legal_bits(rules: Rules, view: View) -> int:
    """The legal actions: bit n stands for action n."""
    check_view(view)
    present = uninitialised(Fight)
    estimate_present(rules, view, present)
    character, me = rules.characters[view.seat], present.fighters[view.seat]
    repertoire = character.repertoires[int(me.state == State.AIR)]
    check_repertoire(repertoire)
    bits = 0
    for index in range(count_legal(character, me)):
        bits |= 1 << int(repertoire.actions[index])
    return bits


@compiled
def _checked_present(rules: Rules, view: View, fight: Fight) -> None:
    check_view(view)  # a step takes no index from the rules
    estimate_present(rules, view, fight)


@compiled
def _legal_bits_at(rules: int, view: int) -> int:
    """`legal_bits`, given addresses, which are quicker to pass from Python than records."""
    return legal_bits(record_at(Rules, rules), record_at(View, view))


@compiled
def reset_view(view: View, seat: int, number: int) -> None:
    """Clear a view for the round of this number."""
    assign(view, blank(View))
    view.seat = seat
    view.round = number


@compiled
def show(view: View, delayed: Fight, control: bool) -> None:
    """Put a delayed frame in the view, less whatever the engines do not tell."""
    fight = view.fight
    for index in range(delayed.projectile_count, fight.projectile_count):
        assign(fight.projectiles[index], blank(Projectile))
    copy_fight(fight, delayed)
    me, opponent = fight.fighters[view.seat], fight.fighters[1 - view.seat]
    assign(me.pad, view.delayed_pad)
    assign(opponent.pad, blank(Pad))
    _forget_spent_attack(me)
    _forget_spent_attack(opponent)
    assign(view.me, me)
    assign(view.opponent, opponent)
    view.distance = distance_in(fight)
    view.frame = fight.frame
    view.control = control
    view.ready = view.pad.queue == 0


@compiled
def queue_reply(rules: Rules, view: View, reply: int) -> int:
    """Queue the keys of a bot's answer, for its estimated facing, and return the queue."""
    facing_right = True
    if starts_action(view.pad, reply) and _facing_matters(view.pad, reply):
        present = uninitialised(Fight)
        estimate_present(rules, view, present)
        facing_right = present.fighters[view.seat].facing_right
    accept(view.pad, reply, facing_right)
    return view.pad.queue


@inlined
def _facing_matters(pad: Pad, action: int) -> bool:
    """Whether the action's keys depend on the facing. If not, it need not be estimated."""
    return keys_after(pad, action, True) != keys_after(pad, action, False)


@inlined
def record_key(view: View, key: int) -> None:
    """Record the keys that a frame was played with. Call it once for each frame, from frame 0."""
    press(view.delayed_pad, view.keys[0])
    for age in range(DELAY - 1):
        view.keys[age] = view.keys[age + 1]
    view.keys[DELAY - 1] = key & KEYS
    press(view.pad, key & KEYS)


@inlined
def _forget_spent_attack(fighter: Fighter) -> None:
    if not fighter.attacking:
        fighter.attack_action = Action.NEUTRAL
        fighter.attack_age = 0
        assign(fighter.attack_box, blank(Box))


_legal_bits = deferred(_legal_bits_at, int, int)
_present = deferred(_checked_present, Rules, View, Fight)
