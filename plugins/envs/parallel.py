"""FightingICE with both seats open, for PettingZoo."""

from typing import Any

from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import seeding
from pettingzoo import ParallelEnv

from sparring.core import InputError
from sparring.fightingice import Fight
from sparring.plugins.envs.checks import (
    AGENTS,
    checked_choice,
    checked_options,
    checked_render_mode,
)
from sparring.plugins.envs.fight import Info, Learner, Vector
from sparring.plugins.envs.fight_batch import METADATA, FightBatch, feature_space
from sparring.plugins.envs.pictures import Picture


class FightParallelEnv(ParallelEnv):  # type: ignore[misc]
    """An episode is a round. By decision, a step ends as soon as either agent can choose."""

    metadata = {**METADATA, "name": "sparring_fightingice_v0"}

    def __init__(self, render_mode: str | None = None, **options: Any) -> None:
        if "opponent" in options:
            raise InputError("Both seats are yours here. To play against a bot, use FightEnv.")
        self.render_mode = checked_render_mode(render_mode)
        self.batch = FightBatch(1, None, **options)
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        self._learners = {agent: Learner(self.batch, seat) for seat, agent in enumerate(AGENTS)}
        self.observation_spaces, self.action_spaces = {}, {}
        for agent in AGENTS:
            self.observation_spaces[agent], self.action_spaces[agent] = self.batch.spaces()
        self.state_space = feature_space()
        self._rng, _ = seeding.np_random()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """The space of the features."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """The space of indexes into ACTIONS."""
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: Info | None = None
    ) -> tuple[dict[str, Vector], dict[str, Info]]:
        """Start a round. The seed decides only what is drawn for `position` and `vary`."""
        if seed is not None:
            self._rng, _ = seeding.np_random(seed)
        given = options and checked_options(options, self.batch.reset_options, zoo=True)
        self.batch.reset([self._rng], True, given)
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

    def state(self) -> Vector:
        """For a critic: the built-in features of the true state, from the first seat's side."""
        return self.batch.true_features()[0]  # type: ignore[no-any-return]

    def true_fight(self) -> Fight:
        """A copy of the true state."""
        return self.batch.true_fight(0)

    def render(self) -> Picture | None:
        """The fight as it truly is now, not as the agents see it."""
        return self.batch.render(0) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release."""

    def _observations(self) -> tuple[dict[str, Vector], dict[str, Info]]:
        learners = self._learners.items()
        features = {agent: learner.features.copy() for agent, learner in learners}
        return features, {agent: learner.info() for agent, learner in learners}
