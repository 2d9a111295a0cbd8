"""Any turn-based game: against a bot for Gymnasium, and with both seats open for PettingZoo."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.utils import EzPickle
from numpy.typing import NDArray
from pettingzoo import AECEnv

from sparring.core import Fault, InputError, Outcome, Seat
from sparring.core.registry import installed
from sparring.core.turns import MAX_PLIES, Position, TurnGame, checked_answer
from sparring.plugins.envs.checks import AGENTS, RENDER_MODES, checked_action, checked_render_mode
from sparring.plugins.envs.opponents import OpponentError, Opponents, OpponentSampler
from sparring.plugins.envs.pictures import Picture, draw_position
from sparring.plugins.envs.positions import Array, action_mask, numbers, space_of

METADATA = {"render_modes": RENDER_MODES, "render_fps": 2}
Info = dict[str, Any]


class TurnEpisode:
    """The state of a turn-based environment's current game."""

    def __init__(self, kind: str | type[TurnGame], options: dict[str, Any]) -> None:
        """`kind` is an installed game's name, or a class."""
        name = kind if isinstance(kind, str) else kind.__name__
        game = installed().game(name, options) if isinstance(kind, str) else kind(**options)
        if not isinstance(game, TurnGame):
            raise InputError(f"{name} is no TurnGame. For FightingICE, use the Fight environments.")
        self.name, self.game = name, game
        self.start()

    def start(self) -> None:
        """Set a new game up."""
        self.position: Position = self.game.rules.first
        self.plies = 0
        self.forfeiter: int | None = None

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self.forfeiter is not None or not self.position.legal_actions

    def play(self, action: Any) -> None:
        """As in a tournament, an action that is not legal forfeits."""
        action = checked_action(action, self.game.rules.actions, self.name)
        if self.plies == MAX_PLIES:
            raise InputError(f"{self.name} did not end within {MAX_PLIES:,} plies.")
        if action in self.position.legal_actions:
            self.position = self.position.after(action)
            self.plies += 1
        else:
            self.forfeiter = self.position.seat

    def reward(self, seat: int) -> float:
        """1 for a win, -1 for a loss, and 0 for a draw or a game that goes on."""
        if self.forfeiter is not None:
            return -1.0 if seat == self.forfeiter else 1.0
        scores = self.position.scores if self.over else (0, 0)
        return float((scores[seat] > scores[1 - seat]) - (scores[seat] < scores[1 - seat]))

    def mask(self, seat: int) -> NDArray[np.int8]:
        """A seat's action mask, which is all 0 when it is not that seat's turn."""
        mask = action_mask(self.position)
        return mask if seat == self.position.seat and not self.over else np.zeros_like(mask)

    def ending(self) -> Info:
        """How the game ended, once it has."""
        if not self.over:
            return {}
        ending = "normal" if self.forfeiter is None else "illegal"
        return {"ending": ending, "scores": self.position.scores}


class TurnEnv(gymnasium.Env[Array, Any], EzPickle):
    """An episode is a game. A step plays your action, and then the opponent's."""

    metadata = METADATA

    def __init__(
        self,
        game: str | type[TurnGame] = "reversi",
        opponent: Opponents = "random",
        seat: int | None = None,
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        EzPickle.__init__(self, game, opponent, seat, render_mode, **options)
        self.render_mode = checked_render_mode(render_mode)
        self.episode = TurnEpisode(game, options)
        self._sampler = OpponentSampler(
            opponent, seat, self.episode.name, self.episode.game, options
        )
        self._last_opponent: Seat | None = None
        self.observation_space = space_of(self.episode.position)
        self.action_space = spaces.Discrete(self.episode.game.rules.actions)
        self.opponent: Seat | None = None
        """The opponent's seat while a game is running, and otherwise None."""
        self._seat = 0

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Start a game, and play the opponent's actions if it begins."""
        super().reset(seed=seed)
        bot = self._last_opponent = self._sampler.sample(self.np_random, self._last_opponent)
        self._seat = 1 - bot.index
        self.episode.start()
        self._play_opponent(bot, starting=True)
        return numbers(self.episode.position, self._seat), self._info()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        """An action that the mask rules out loses the game."""
        episode, bot = self.episode, self.opponent
        if bot is None:
            raise ResetNeeded("No game is running: call reset().")
        if not episode.over:  # the opponent may have ended it before your first turn
            episode.play(action)
            self._play_opponent(bot)
        if episode.over:
            self.opponent = None
        features = numbers(episode.position, self._seat)
        return features, episode.reward(self._seat), episode.over, False, self._info()

    def action_masks(self) -> NDArray[np.int8]:
        """The mask for the next step, where sb3-contrib looks for it."""
        return self.episode.mask(self._seat)

    def render(self) -> Picture | None:
        """A picture of the position."""
        return draw_position(self.episode.position) if self.render_mode else None

    def _play_opponent(self, bot: Seat, starting: bool = False) -> None:
        episode, self.opponent = self.episode, None
        try:
            if starting:
                bot.start(episode.game.rules)
            while not episode.over and episode.position.seat == bot.index:
                episode.play(checked_answer(bot.act(episode.position), episode.position, bot))
            if not episode.position.legal_actions:
                bot.finish(Outcome(episode.position.scores, episode.plies))
        except Fault as fault:
            raise OpponentError(bot.label, fault) from None
        self.opponent = bot

    def _info(self) -> Info:
        return {"action_mask": self.action_masks(), "seat": self._seat, **self.episode.ending()}


class TurnAECEnv(AECEnv, EzPickle):  # type: ignore[misc]
    """An episode is a game. Observations are laid out as in PettingZoo's own board games."""

    def __init__(
        self, game: str | type[TurnGame] = "reversi", render_mode: str | None = None, **options: Any
    ) -> None:
        EzPickle.__init__(self, game, render_mode, **options)
        self.render_mode = checked_render_mode(render_mode)
        self.episode = TurnEpisode(game, options)
        name = f"sparring_{self.episode.name}_v0"
        self.metadata = {**METADATA, "name": name, "is_parallelizable": False}
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        count = self.episode.game.rules.actions
        self.action_spaces = {agent: spaces.Discrete(count) for agent in AGENTS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=space_of(self.episode.position),
                action_mask=spaces.Box(0, 1, (count,), np.int8),
            )
            for agent in AGENTS
        }

    def observation_space(self, agent: str) -> spaces.Dict:
        """The features as `observation`, and `action_mask`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        """The game's own action numbers."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Info | None = None) -> None:
        """Start a game. Nothing in it is random, so the seed changes nothing."""
        self.episode.start()
        self.agents = list(AGENTS)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.truncations = dict.fromkeys(AGENTS, False)
        self._update_agents()

    def observe(self, agent: str) -> dict[str, Array]:
        """The position from an agent's side."""
        seat, episode = AGENTS.index(agent), self.episode
        return {"observation": numbers(episode.position, seat), "action_mask": episode.mask(seat)}

    def step(self, action: Any) -> None:
        """An action that the mask rules out loses the game."""
        if not self.agents:
            raise ResetNeeded("No game is running: call reset().")
        if self.episode.over:
            self._was_dead_step(action)
        else:
            self.episode.play(action)
            self._update_agents()

    def render(self) -> Picture | None:
        """A picture of the position."""
        return draw_position(self.episode.position) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release."""

    def _update_agents(self) -> None:
        episode = self.episode
        self.agent_selection = AGENTS[episode.position.seat]
        self.rewards = {agent: episode.reward(seat) for seat, agent in enumerate(AGENTS)}
        self.terminations = dict.fromkeys(AGENTS, episode.over)
        self.infos = {agent: episode.ending() for agent in AGENTS}
        self._accumulate_rewards()
