"""The simulator, for Python code."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from sparring.core.intrinsics import uninitialised
from sparring.core.jit import compiled, entry_point, inlined
from sparring.core.rng import Rng
from sparring.fightingice.actions import Action
from sparring.fightingice.geometry import centre
from sparring.fightingice.macros import next_key
from sparring.fightingice.replies import RAW, Reply, accept, encode
from sparring.fightingice.rollouts import MAX_PLAN, Plan, rollout
from sparring.fightingice.simulator import round_over, start_round, step
from sparring.fightingice.state import Fight, Fighter, Projectile, copy_fight
from sparring.fightingice.tables import Rules

Actions = Action | Sequence[Action] | Literal["random"]
"""What a fighter does in a rollout: these actions in turn, and then nothing; or random ones."""


@dataclass(slots=True)
class Simulation:
    """A state of its own to play forward, seen from one seat and with no delay."""

    rules: Rules
    fight: Fight
    seat: int = 0

    def __post_init__(self) -> None:
        # Compiled code would trust these, and crash.
        if (
            type(self.rules) is not Rules
            or type(self.fight) is not Fight
            or self.seat not in (0, 1)
        ):
            raise TypeError("A Simulation takes Rules, a Fight, and seat 0 or 1.")

    @staticmethod
    def new_round(rules: Rules, seat: int = 0) -> "Simulation":
        """The start of a round."""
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
        """Both fighters', oldest first."""
        return self.fight.projectiles[: self.fight.projectile_count]

    @property
    def distance(self) -> int:
        """Between the centres of the bodies, horizontally."""
        return entry_point(distance_in, Fight)(self.fight)

    @property
    def over(self) -> bool:
        """Whether the round has ended."""
        return entry_point(round_over, Rules, Fight)(self.rules, self.fight)

    def copy(self) -> "Simulation":
        """One that can be played on without changing this."""
        return Simulation(self.rules, Fight.from_buffer_copy(self.fight), self.seat)

    def step(self, mine: Reply = None, theirs: Reply = None) -> None:
        """Play one frame. Each answer is taken as a bot's would be."""
        first, second = (theirs, mine) if self.seat else (mine, theirs)
        play = entry_point(_step_with_replies, Rules, Fight, int, int)
        play(self.rules, self.fight, encode(first), encode(second))

    def play(
        self, mine: Actions = (), theirs: Actions = (), frames: int = 60, rng: Random | None = None
    ) -> int:
        """Play some frames, and return how much this seat's lead in HP grew."""
        run = entry_point(rollout, Rules, Fight, int, Plan, Plan, int, Rng)
        plans = plan_of(mine), plan_of(theirs)
        return run(self.rules, self.fight, self.seat, *plans, frames, self._generator(rng))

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
        if samples < 1:
            raise ValueError(f"A rollout needs at least 1 sample, not {samples}.")
        run = entry_point(mean_rollout, Rules, Fight, int, Plan, Plan, int, int, Rng)
        plans = plan_of(mine), plan_of(theirs)
        return run(self.rules, self.fight, self.seat, *plans, frames, samples, self._generator(rng))

    def _generator(self, rng: Random | None) -> Rng:
        return Rng(rng.getrandbits(64) if rng else self.fight.frame * 0x9E3779B97F4A7C15)


_RANDOM = Plan(then_random=True)


def plan_of(actions: Actions) -> Plan:
    """The Plan that compiled code takes."""
    if actions == "random":
        return _RANDOM
    codes = tuple(map(encode, (actions,) if isinstance(actions, Action) else actions))
    if len(codes) > MAX_PLAN or max(codes, default=0) >= RAW:
        raise ValueError(f"A plan holds up to {MAX_PLAN} actions, and no raw keys.")
    return Plan(codes, len(codes))


@inlined
def distance_in(fight: Fight) -> int:
    """Between the centres of the bodies, horizontally."""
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
def _step_with_replies(rules: Rules, fight: Fight, first_reply: int, second_reply: int) -> None:
    first, second = fight.fighters[0], fight.fighters[1]
    accept(first.pad, first_reply, first.facing_right)
    accept(second.pad, second_reply, second.facing_right)
    step(rules, fight, next_key(first.pad), next_key(second.pad))
