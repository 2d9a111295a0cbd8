"""FightingICE against any bot, for Gymnasium."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.utils import EzPickle
from numpy.typing import NDArray

from sparring.core import InputError
from sparring.plugins.envs.batch_step import StepReport
from sparring.plugins.envs.checks import checked_choice, checked_render_mode
from sparring.plugins.envs.fight_batch import METADATA, FightBatch, fight_spaces
from sparring.plugins.envs.opponents import Opponents
from sparring.plugins.envs.pictures import Picture

Vector = NDArray[np.float32]
Info = dict[str, Any]


class Learner:
    """Reads one learner's report in a batch of one fight, quicker than numpy could."""

    def __init__(self, batch: FightBatch, column: int) -> None:
        self.report = StepReport.from_buffer(batch.reports[0, column:])  # type: ignore[arg-type]
        columns = batch.columns()
        self.features: Vector = columns["features"][column]
        self.mask: NDArray[np.int8] = columns["action_mask"][column]
        self._hp = columns["hp"][column]

    def info(self) -> Info:
        """What goes with the features."""
        report = self.report
        mask, hp = self.mask.copy(), self._hp.copy()
        return {"action_mask": mask, "frames": report.frames, "hp": hp, "seat": report.seat}


class FightEnv(gymnasium.Env[Vector, Any], EzPickle):
    """An episode is a round. docs/reference/environments.md has the options."""

    metadata = METADATA

    def __init__(
        self, opponent: Opponents = "random", render_mode: str | None = None, **options: Any
    ) -> None:
        EzPickle.__init__(self, opponent, render_mode, **options)
        if opponent is None:
            raise InputError("To play both seats, use FightParallelEnv or FightVectorEnv.")
        self.render_mode = checked_render_mode(render_mode)
        self.observation_space, self.action_space = fight_spaces()
        self.batch = FightBatch(1, opponent, **options)
        self.by = self.batch.by
        self._learner = Learner(self.batch, 0)
        self._over = False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Vector, Info]:
        """Start the game's next round. A seed, or a round cut short, starts a new game."""
        super().reset(seed=seed)
        self.batch.reset([self.np_random], afresh=seed is not None)
        self._over = False
        return self._learner.features.copy(), self._learner.info()

    def step(self, action: Any) -> tuple[Vector, float, bool, bool, Info]:
        """Play on to the learner's next choice. Running out of time terminates, as a rule does."""
        if self._over:
            raise ResetNeeded("The round is over: call reset().")
        batch, learner = self.batch, self._learner
        batch.choices[0, 0] = checked_choice(action)
        if batch.step():
            self._over = True
            batch.end_round(0)
        return learner.features.copy(), learner.report.reward, self._over, False, learner.info()

    def action_masks(self) -> NDArray[np.int8]:
        """The mask for the next step, where sb3-contrib looks for it."""
        return self._learner.mask.copy()

    def render(self) -> Picture | None:
        """The fight as it truly is now, not as the learner sees it."""
        return self.batch.render(0) if self.render_mode else None
