"""The simulator, for Python code."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sparring.core.intrinsics import uninitialised
from sparring.core.jit import compiled, deferred, entry_point, inlined
from sparring.core.rng import Rng
from sparring.fightingice.bot_api.macros import ORDERS, next_key
from sparring.fightingice.bot_api.replies import RAW, Reply, accept, encode
from sparring.fightingice.bot_api.rollouts import MAX_PLAN, Plan, rollout
from sparring.fightingice.rules.actions import Action
from sparring.fightingice.rules.geometry import centre
from sparring.fightingice.rules.state import Fight, Fighter, Projectile, copy_fight
from sparring.fightingice.rules.step import round_over, start_round, step
from sparring.fightingice.rules.tables import Rules
from sparring.fightingice.rules.validation import check_fight, check_rules

Actions = Action | np.integer | Sequence[Action] | NDArray[np.integer] | Literal["random"]
"""What a fighter does in a rollout: these actions in turn, and then nothing; or random ones."""

MAX_SAMPLES = 10**8
"""That many samples take minutes, during which compiled code cannot be interrupted."""
_MAX_FRAMES = 2**63 - 1


@dataclass(slots=True)
class Simulation:
    """A state of its own to play forward, seen from one seat and with no delay."""

    rules: Rules
    fight: Fight
    seat: int = 0

    def __post_init__(self) -> None:
        self._check_types()

    def _check_types(self) -> None:
        """A field of another type would crash compiled code, and users may replace the fields."""
        if (
            type(self.rules) is not Rules
            or type(self.fight) is not Fight
            or self.seat not in (0, 1)
        ):
            raise TypeError("A Simulation takes Rules, a Fight, and seat 0 or 1.")

    @staticmethod
    def new_round(rules: Rules, seat: int = 0) -> "Simulation":
        """A simulation at the start of a round."""
        simulation = Simulation(rules, Fight(), seat)
        entry_point(start_round, Rules, Fight)(rules, simulation.fight)
        return simulation

    @property
    def me(self) -> Fighter:
        """This seat's fighter. It changes as the simulation runs, and may be edited."""
        return self.fight.fighters[self.seat]

    @property
    def opponent(self) -> Fighter:
        """The other seat's fighter."""
        return self.fight.fighters[1 - self.seat]

    @property
    def projectiles(self) -> list[Projectile]:
        """Both fighters' projectiles, oldest first."""
        return self.fight.projectiles[: self.fight.projectile_count]

    @property
    def distance(self) -> int:
        """The horizontal distance between the centres of the bodies."""
        self._check_types()
        return _distance()(self.fight)

    @property
    def over(self) -> bool:
        """Whether the round has ended."""
        self._check_types()
        return _over()(self.rules, self.fight)

    def copy(self) -> "Simulation":
        """A copy that can be played on without changing this simulation."""
        return Simulation(self.rules, Fight.from_buffer_copy(self.fight), self.seat)

    def step(self, mine: Reply = None, theirs: Reply = None) -> None:
        """Play one frame. Each answer is taken as a bot's would be."""
        self._check_types()
        first, second = (theirs, mine) if self.seat else (mine, theirs)
        _step()(self.rules, self.fight, encode(first), encode(second))

    def play(
        self, mine: Actions = (), theirs: Actions = (), frames: int = 60, rng: Random | None = None
    ) -> int:
        """Play some frames, and return how much this seat's lead in HP grew."""
        self._check_types()
        if type(frames) is not int or not 0 <= frames <= _MAX_FRAMES:
            frames = _count("frames", frames, 0, _MAX_FRAMES)
        plans = plan_of(mine), plan_of(theirs)
        return _play()(self.rules, self.fight, self.seat, *plans, frames, self._generator(rng))

    def rollout(
        self,
        mine: Actions = "random",
        theirs: Actions = "random",
        frames: int = 60,
        samples: int = 1,
        rng: Random | None = None,
    ) -> float:
        """The mean of `play` over some copies. This state stays as it is.

        Without `rng`, every call on a frame draws the same numbers, so actions compare fairly.
        """
        self._check_types()
        if type(frames) is not int or not 0 <= frames <= _MAX_FRAMES:
            frames = _count("frames", frames, 0, _MAX_FRAMES)
        if type(samples) is not int or not 1 <= samples <= MAX_SAMPLES:
            samples = _count("samples", samples, 1, MAX_SAMPLES)
        plans = plan_of(mine), plan_of(theirs)
        generator = self._generator(rng)
        return _rollout()(self.rules, self.fight, self.seat, *plans, frames, samples, generator)

    def _generator(self, rng: Random | None) -> Rng:
        if rng is None:
            return Rng(self.fight.frame * 0x9E3779B97F4A7C15)
        if not hasattr(rng, "getrandbits"):
            raise TypeError(f"rng must be a random.Random, such as a bot's self.rng, not {rng!r}.")
        return Rng(rng.getrandbits(64))


def _count(name: str, given: Any, least: int, most: int) -> int:
    """A whole number of any numeric type, as an int."""
    number = given[()] if isinstance(given, np.ndarray) else given
    is_number = isinstance(number, int | float | np.integer | np.floating)
    if is_number and least <= number <= most and number % 1 == 0:
        return int(number)
    raise ValueError(
        f"{name} must be a whole number, at least {least} and at most {most:,}, not {given!r}."
    )


_RANDOM = Plan(then_random=True)
_SINGLE = {action: Plan((action,), 1) for action in ORDERS}


def plan_of(actions: Actions) -> Plan:
    """The Plan that compiled code takes. It may be shared, so copy it before changing it."""
    if type(actions) is Action and actions in _SINGLE:
        return _SINGLE[actions]
    if isinstance(actions, str):
        if actions != "random":
            raise ValueError(f'Expected an Action, several or "random", not {actions!r}.')
        return _RANDOM
    is_one = isinstance(actions, int) or getattr(actions, "ndim", 1) == 0 or actions is None
    several: Iterable[object] = (actions,) if is_one else actions  # type: ignore[assignment]
    codes = tuple(map(encode, islice(several, MAX_PLAN + 1)))
    if len(codes) > MAX_PLAN or max(codes, default=0) >= RAW:
        raise ValueError(f"A plan holds up to {MAX_PLAN} actions, and no raw keys.")
    return Plan(codes, len(codes))


@inlined
def distance_in(fight: Fight) -> int:
    """The horizontal distance between the centres of the bodies."""
    return abs(centre(fight.fighters[0].body) - centre(fight.fighters[1].body))


@compiled
def mean_rollout(
    rules: Rules,
    fight: Fight,
    seat: int,
    mine: Plan,
    theirs: Plan,
    frames: int,
    samples: int,
    rng: Rng,
) -> float:
    """The mean of `rollout` over copies of `fight`."""
    trial = uninitialised(Fight)
    total = 0
    for _ in range(samples):
        copy_fight(trial, fight)
        total += rollout(rules, trial, seat, mine, theirs, frames, rng)
    return total / samples


@compiled
def _checked_rollout(
    rules: Rules, fight: Fight, seat: int, mine: Plan, theirs: Plan, frames: int, rng: Rng
) -> int:
    check_rules(rules)
    check_fight(fight)
    return rollout(rules, fight, seat, mine, theirs, frames, rng)


@compiled
def _checked_mean_rollout(
    rules: Rules,
    fight: Fight,
    seat: int,
    mine: Plan,
    theirs: Plan,
    frames: int,
    samples: int,
    rng: Rng,
) -> float:
    check_rules(rules)
    check_fight(fight)
    return mean_rollout(rules, fight, seat, mine, theirs, frames, samples, rng)


@compiled
def _step_with_replies(rules: Rules, fight: Fight, first_reply: int, second_reply: int) -> None:
    check_fight(fight)  # a step takes no index from the rules
    first, second = fight.fighters[0], fight.fighters[1]
    accept(first.pad, first_reply, first.facing_right)
    accept(second.pad, second_reply, second.facing_right)
    step(rules, fight, next_key(first.pad), next_key(second.pad))


_distance = deferred(distance_in, Fight)
_over = deferred(round_over, Rules, Fight)
_step = deferred(_step_with_replies, Rules, Fight, int, int)
_play = deferred(_checked_rollout, Rules, Fight, int, Plan, Plan, int, Rng)
_rollout = deferred(_checked_mean_rollout, Rules, Fight, int, Plan, Plan, int, int, Rng)
