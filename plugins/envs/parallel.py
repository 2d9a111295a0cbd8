"""FightingICE with both seats open, for PettingZoo."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import EzPickle
from pettingzoo import ParallelEnv

from sparring.core import InputError
from sparring.plugins.envs.checks import AGENTS, checked_choice, checked_render_mode
from sparring.plugins.envs.fight import Info, Learner, Vector
from sparring.plugins.envs.fight_batch import METADATA, FightBatch, fight_spaces
from sparring.plugins.envs.pictures import Picture


class FightParallelEnv(ParallelEnv, EzPickle):  # type: ignore[misc]
    """An episode is a round. By decision, a step ends as soon as either agent can choose."""

    metadata = {**METADATA, "name": "sparring_fightingice_v0"}

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        EzPickle.__init__(self, render_mode, **options)
        if "opponent" in options:
            raise InputError("Both seats are yours here. To play against a bot, use FightEnv.")
        self.render_mode = checked_render_mode(render_mode)
        self.batch = FightBatch(1, None, **options)
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        self._learners = {agent: Learner(self.batch, seat) for seat, agent in enumerate(AGENTS)}
        self.observation_spaces, self.action_spaces = {}, {}
        for agent in AGENTS:
            self.observation_spaces[agent], self.action_spaces[agent] = fight_spaces()
        self._rngs = [np.random.default_rng(0)]  # never drawn from, as there is no opponent

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """The space of the features."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """The space of indexes into ACTIONS."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Info | None = None
    ) -> tuple[dict[str, Vector], dict[str, Info]]:
        """Start a round. Nothing in a fight is random, so the seed changes nothing."""
        self.batch.reset(self._rngs, afresh=True)
        self.agents = list(AGENTS)
        return self._observations()

    def step(self, actions: dict[str, Any]) -> tuple[dict[str, Any], ...]:
        """An agent that is not asked has only action 0 in its mask, and its action is ignored."""
        if not self.agents:
            raise ResetNeeded("No round is running: call reset().")
        if actions.keys() != self._learners.keys():
            raise InputError(f"Give an action for {' and '.join(AGENTS)}, not for {list(actions)}.")
        for seat, agent in enumerate(AGENTS):
            self.batch.choices[0, seat] = checked_choice(actions[agent])
        if over := bool(self.batch.step()):
            self.agents = []
            self.batch.end_round(0)
        observations, infos = self._observations()
        rewards = {agent: learner.report.reward for agent, learner in self._learners.items()}
        ended, truncated = dict.fromkeys(AGENTS, over), dict.fromkeys(AGENTS, False)
        return observations, rewards, ended, truncated, infos

    def render(self) -> Picture | None:
        """The fight as it truly is now, not as the agents see it."""
        return self.batch.render(0) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release."""

    def _observations(self) -> tuple[dict[str, Vector], dict[str, Info]]:
        learners = self._learners.items()
        features = {agent: learner.features.copy() for agent, learner in learners}
        return features, {agent: learner.info() for agent, learner in learners}
