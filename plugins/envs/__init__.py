"""Gymnasium and PettingZoo environments. Importing this registers them with Gymnasium."""

from sparring.core.errors import require

require("rl", "gymnasium", "pettingzoo", "PIL")

import gymnasium  # noqa: E402

from sparring.plugins.envs.fight import FightEnv  # noqa: E402
from sparring.plugins.envs.parallel import FightParallelEnv  # noqa: E402
from sparring.plugins.envs.turns import TurnAECEnv, TurnEnv  # noqa: E402
from sparring.plugins.envs.vector import FightVectorEnv  # noqa: E402

__all__ = ["FightEnv", "FightParallelEnv", "FightVectorEnv", "TurnAECEnv", "TurnEnv"]

gymnasium.register(
    "sparring/FightingICE-v0",
    f"{__name__}:FightEnv",
    vector_entry_point=f"{__name__}:FightVectorEnv",
)
gymnasium.register("sparring/Reversi-v0", f"{__name__}:TurnEnv", kwargs={"game": "reversi"})
