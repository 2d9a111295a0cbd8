"""FightingICE against any bot, for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from sparring.core import InputError
from sparring.fightingice import Fight
from sparring.plugins.envs.batch_step import StepReport
from sparring.plugins.envs.checks import checked_choice, checked_render_mode
from sparring.plugins.envs.fight_batch import METADATA, FightBatch, feature_space
from sparring.plugins.envs.listening import FLAGS
from sparring.plugins.envs.opponents import Opponents
from sparring.plugins.envs.pictures import Picture

Vector = NDArray[np.float32]
Info = dict[str, Any]


class Learner:
    """Reads one learner's report in a batch of one fight, quicker than numpy could."""

    def __init__(self, batch: FightBatch, column: int) -> None:
        self._place = batch, column
        self.report = StepReport.from_buffer(batch.reports[0, column:])  # type: ignore[arg-type]
        columns = batch.columns
        self.features: Vector = columns["features"][column]
        self.mask: NDArray[np.int8] = columns["action_mask"][column]
        self._hp = columns["hp"][column]
        self._flags = [(name, columns[name][column:]) for name in FLAGS if name in columns]

    def __reduce__(self) -> tuple[Any, ...]:
        return Learner, self._place

    def info(self) -> Info:
        """What goes with the features."""
        report = self.report
        mask, hp = self.mask.copy(), self._hp.copy()
        info = {"action_mask": mask, "frames": report.frames, "hp": hp, "seat": report.seat}
        for name, flag in self._flags:
            info[name] = bool(flag[0])
        return info


class FightEnv(gymnasium.Env[Vector, Any]):
    """An episode is a round. docs/reference/environments.md has the options."""

    metadata = METADATA

    def __init__(
        self, opponent: Opponents = "random", render_mode: str | None = None, **options: Any
    ) -> None:
        if opponent is None:
            raise InputError("To play both seats, use FightParallelEnv or FightVectorEnv.")
        self.render_mode = checked_render_mode(render_mode)
        self.batch = FightBatch(1, opponent, **options)
        self.observation_space, self.action_space = self.batch.spaces()
        self.state_space = feature_space()
        self.by, self.has_own_observation = self.batch.by, bool(self.batch.observation)
        self._learner = Learner(self.batch, 0)
        self._over, self._opponent = False, ""

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Vector, Info]:
        """Start the game's next round. A seed, an option or a round cut short starts a new game."""
        super().reset(seed=seed)
        self.batch.reset([self.np_random], seed is not None, options)
        self._over, self._opponent = False, self.batch.opponents[0].label
        return self._learner.features.copy(), self._learner.info() | {"opponent": self._opponent}

    def step(self, action: Any) -> tuple[Vector, float, bool, bool, Info]:
        """Play on to the learner's next choice. Running out of time terminates, as a rule does."""
        if self._over:
            raise ResetNeeded("The round is over: call reset().")
        batch, learner = self.batch, self._learner
        batch.choices[0, 0] = checked_choice(action)
        if batch.step():
            self._over = True
            batch.end_round(0)
        info = learner.info()
        info["opponent"] = self._opponent
        return learner.features.copy(), learner.report.reward, self._over, False, info

    def set_opponents(self, opponents: Opponents) -> None:
        """Change the opponents, or their weights, from the next game on."""
        self.batch.set_opponents(opponents)

    def state(self) -> Vector:
        """For a critic: the built-in features of the true state, which has no delay."""
        return self.batch.true_features()[0]  # type: ignore[no-any-return]

    def true_fight(self) -> Fight:
        """A copy of the true state."""
        return self.batch.true_fight(0)

    def action_masks(self) -> NDArray[np.int8]:
        """The mask for the next step, where sb3-contrib looks for it."""
        return self._learner.mask.copy()

    def render(self) -> Picture | None:
        """The fight as it truly is now, not as the learner sees it."""
        return self.batch.render(0) if self.render_mode else None
