"""Many fights in one compiled call, for Gymnasium."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from sparring.core import InputError
from sparring.core.errors import unknown
from sparring.fightingice import Fight
from sparring.fightingice.features import ACTIONS
from sparring.plugins.envs.checks import checked_choice, checked_render_mode
from sparring.plugins.envs.fight import Info, Vector
from sparring.plugins.envs.fight_batch import METADATA, FightBatch, feature_space
from sparring.plugins.envs.listening import FLAGS
from sparring.plugins.envs.opponents import Opponents
from sparring.plugins.envs.pictures import Picture

MAX_ENVS = 16_384
_MODES = [AutoresetMode.NEXT_STEP.value, AutoresetMode.SAME_STEP.value]
_INFO = "action_mask", "frames", "hp", "seat", "opponent", *FLAGS

Flags = NDArray[np.bool_]


class FightVectorEnv(VectorEnv[Vector, Any, Any]):
    """Row i plays as a FightEnv seeded with seed + i would.

    With `opponent=None` you play both seats: rows 2k and 2k + 1 are those of fight k.
    """

    metadata = {**METADATA, "autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        opponent: Opponents | None = "random",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self._learners = 2 if opponent is None else 1
        if not (isinstance(num_envs, int | np.integer) and 1 <= num_envs <= MAX_ENVS):
            raise InputError(
                f"num_envs is a whole number from 1 to {MAX_ENVS:,}, not {num_envs!r}."
            )
        if num_envs % self._learners:
            raise InputError(
                f"Each fight takes two rows, so num_envs must be even, not {num_envs}."
            )
        mode = str(getattr(autoreset_mode, "value", autoreset_mode))
        if mode not in _MODES:
            raise unknown("autoreset mode", mode, _MODES)
        self.metadata = {**self.metadata, "autoreset_mode": AutoresetMode(mode)}
        self.num_envs, self.render_mode = int(num_envs), checked_render_mode(render_mode)
        self.batch = FightBatch(self.num_envs // self._learners, opponent, **options)
        self.single_observation_space, self.single_action_space = self.batch.spaces()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.state_space = batch_space(feature_space(), self.num_envs)
        self.by, self.has_own_observation = self.batch.by, bool(self.batch.observation)
        self._keys = [(name, f"_{name}") for name in _INFO if name in self.batch.columns]
        self._rngs = self.np_random.spawn(len(self.batch.reports))
        self._all = np.ones(self.num_envs, bool)
        self._ended: list[int] = []

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Info | None = None
    ) -> tuple[Vector, Info]:
        """Start a round in every fight. `seed` is the first row's, or a list with each row's."""
        if isinstance(options, dict) and "reset_mask" in options:
            raise InputError("Rows reset by themselves, so there is no `reset_mask`.")
        if seed is not None:
            listed = isinstance(seed, Sequence)
            seeds: Any = seed if listed else range(seed, seed + self.num_envs)  # type: ignore[arg-type, operator]
            if len(seeds) != self.num_envs:
                raise InputError(f"Give one seed, or {self.num_envs}, not {len(seeds)}.")
            super().reset(seed=seeds[0])
            self._rngs = [seeding.np_random(each)[0] for each in seeds[:: self._learners]]
        self.batch.reset(self._rngs, seed is not None, options)
        self._ended = []
        return self.batch.columns["features"].copy(), self._info(self._all)

    def step(self, actions: Any) -> tuple[Vector, NDArray[np.float64], Flags, Flags, Info]:
        """Play each fight on to its own next choice."""
        batch, columns = self.batch, self.batch.columns
        batch.choices.reshape(-1)[:] = self._checked(actions)
        restarting = set(self._ended)
        ended = self._ended = [index for index in batch.step() if index not in restarting]
        for index in ended:
            batch.end_round(index)
        self._restart(restarting)
        rewards, over, final = columns["reward"].copy(), columns["over"].copy(), {}
        if ended and self.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP:
            final, self._ended = self._final(over), []
            self._restart(ended)
        info = self._info(self._all) | final
        return columns["features"].copy(), rewards, over, ~self._all, info

    def action_masks(self) -> NDArray[np.int8]:
        """The masks for the next step."""
        return self.batch.columns["action_mask"].copy()

    def set_opponents(self, opponents: Opponents) -> None:
        """Change the opponents, or their weights, from each row's next game on."""
        self.batch.set_opponents(opponents)

    def state(self) -> Vector:
        """For a critic: the built-in features of each row's true state, which has no delay."""
        return self.batch.true_features()

    def true_fight(self, row: int) -> Fight:
        """A copy of a row's true state."""
        return self.batch.true_fight(row // self._learners)

    def true_fights(self) -> NDArray[np.void]:
        """Every row's true state, as an array with the fields of a Fight: a target for training."""
        return self.batch.true_fights()

    def render(self) -> tuple[Picture, ...] | None:
        """Each row's fight as it truly is now."""
        if self.render_mode is None:
            return None
        return tuple(self.batch.render(row // self._learners) for row in range(self.num_envs))

    def _checked(self, given: Any) -> NDArray[np.integer]:
        actions = np.asarray(given)
        if actions.shape != (self.num_envs,):
            raise InputError(
                f"Give {self.num_envs} actions, not an array of shape {actions.shape}."
            )
        listed = isinstance(given, list | tuple)
        # As unsigned numbers, negative ones are too large.
        if listed or actions.dtype.kind not in "iu" or actions.astype("u8").max() >= len(ACTIONS):
            for action in given if listed else actions.tolist():
                checked_choice(action)
        return actions

    def _restart(self, fights: Iterable[int]) -> None:
        for index in fights:
            self.batch.next_round(index, self._rngs[index])

    def _info(self, rows: Flags) -> Info:
        """Gymnasium pairs each key with a `_key` that says which rows have it."""
        info, columns = {}, self.batch.columns
        for name, twin in self._keys:
            info[name], info[twin] = columns[name].copy(), rows.copy()
        return info

    def _final(self, over: Flags) -> Info:
        features = np.full(self.num_envs, None)
        for row in np.flatnonzero(over):
            features[row] = self.batch.columns["features"][row].copy()
        final = {"final_obs": features, "final_info": self._info(over)}
        return final | {f"_{name}": over.copy() for name in final}
