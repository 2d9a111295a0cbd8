"""Stable-Baselines3 has a vector interface of its own. This gives it the batched fights."""

from pathlib import Path
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from sparring.core import InputError
from sparring.core.errors import require
from sparring.fightingice.learnt import Stepping
from sparring.fightingice.networks import save_network
from sparring.plugins.envs.fight import Info, Vector
from sparring.plugins.envs.opponents import Opponents
from sparring.plugins.envs.vector import FightVectorEnv

require("sb3", "stable_baselines3")

from stable_baselines3.common.vec_env import VecEnv  # noqa: E402


class SB3FightEnv(VecEnv):  # type: ignore[misc]
    """A FightVectorEnv, with the same options, as a `VecEnv` that MaskablePPO can ask for masks."""

    def __init__(self, num_envs: int, **options: Any) -> None:
        env = FightVectorEnv(num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options)
        self.env = env
        super().__init__(num_envs, env.single_observation_space, env.single_action_space)

    def reset(self) -> Vector:
        """Start a round in every fight, with what was last given to `seed` and `set_options`."""
        if any(options != self._options[0] for options in self._options):
            raise InputError("All rows are reset with the same options: give set_options one dict.")
        features, _ = self.env.reset(seed=self._seeds[0], options=self._options[0])
        self._reset_seeds()
        self._reset_options()
        return features

    def step_async(self, actions: Any) -> None:
        """Keep the actions for `step_wait`."""
        self._actions = actions

    def step_wait(self) -> tuple[Vector, Any, Any, list[Info]]:
        """The info of a round's last step has `is_success`, which SB3 logs as the success rate."""
        features, rewards, over, _, info = self.env.step(self._actions)
        infos: list[Info] = [{} for _ in range(self.num_envs)]
        for row in np.flatnonzero(over):
            hp = info["final_info"]["hp"][row]
            last = info["final_obs"][row]
            infos[row] = {"terminal_observation": last, "hp": hp, "is_success": bool(hp[0] > hp[1])}
            if "opponent" in info:
                infos[row]["opponent"] = info["final_info"]["opponent"][row]
        return features, rewards.astype(np.float32), over, infos

    def set_opponents(self, opponents: Opponents) -> None:
        """Change the opponents, or their weights, from each row's next game on."""
        self.env.set_opponents(opponents)

    def close(self) -> None:
        """Close the fights."""
        self.env.close()

    def get_images(self) -> Any:
        """A picture for each row."""
        return self.env.render()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        """All rows share one value."""
        return [getattr(self.env, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """All rows share one value."""
        setattr(self.env, attr_name, value)

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> Any:
        """Call a method that answers for all rows at once, such as `action_masks`."""
        answers = getattr(self.env, method_name)(*args, **kwargs)
        return [None if answers is None else answers[row] for row in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        """No row is wrapped, since the rows are not separate environments."""
        return [False for _ in self._get_indices(indices)]


def save_policy(model: Any, path: str | Path, by: Stepping | None = None) -> None:
    """Write a PPO, MaskablePPO or A2C `MlpPolicy` as a file for `network:weights=PATH`.

    `by` is needed only if the model has no environment to ask.
    """
    policy, env = model.policy, model.get_env()
    extractor = type(getattr(policy, "pi_features_extractor", None)).__name__
    recurrent = hasattr(policy, "lstm_actor")
    if extractor != "FlattenExtractor" or recurrent or model.get_vec_normalize_env():
        raise InputError(
            "Only the MlpPolicy of PPO, MaskablePPO or A2C, without VecNormalize, can be saved."
            " Make a PolicyBot of any other."
        )
    if env and env.has_attr("has_own_observation") and env.get_attr("has_own_observation", 0)[0]:
        raise InputError(
            "The bot `network` gives a policy the built-in features, not your own observation."
            " Make a PolicyBot of this one, or a BlindBot if it listens."
        )
    if by is None and not (env and env.has_attr("by")):
        raise InputError('This model has no fight to ask: give by="decision" or by="frame".')
    modules = [*policy.mlp_extractor.policy_net, policy.action_net]
    layers = [
        (each.weight.detach().cpu().numpy(), each.bias.detach().cpu().numpy())
        for each in modules
        if hasattr(each, "weight")
    ]
    activation = policy.activation_fn.__name__.lower()
    save_network(path, layers, activation, by or env.get_attr("by", 0)[0])
