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
from sparring.plugins.envs.checks import (
    AGENTS,
    RENDER_MODES,
    checked_action,
    checked_render_mode,
)
from sparring.plugins.envs.opponents import Lineup, OpponentError, Opponents
from sparring.plugins.envs.pictures import Picture, draw_position
from sparring.plugins.envs.positions import Array, action_mask, numbers, space_of

METADATA = {"render_modes": RENDER_MODES, "render_fps": 2}
Info = dict[str, Any]


class TurnEpisode:
    """One game after another, an action at a time."""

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
        """All 0 when it is not the seat's turn."""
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
        self.table = TurnEpisode(game, options)
        self._lineup = Lineup(opponent, seat, self.table.name, self.table.game, options)
        self._dealt: Seat | None = None
        self.observation_space = space_of(self.table.position)
        self.action_space = spaces.Discrete(self.table.game.rules.actions)
        self.opponent: Seat | None = None
        """While a game is running."""
        self._seat = 0

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Start a game, and play the opponent's actions if it begins."""
        super().reset(seed=seed)
        bot = self._dealt = self._lineup.deal(self.np_random, self._dealt)
        self._seat = 1 - bot.index
        self.table.start()
        self._let_play(bot, starting=True)
        return numbers(self.table.position, self._seat), self._info()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        """An action that the mask rules out loses the game."""
        table, bot = self.table, self.opponent
        if bot is None:
            raise ResetNeeded("No game is running: call reset().")
        if not table.over:  # the opponent may have ended it before your first turn
            table.play(action)
            self._let_play(bot)
        if table.over:
            self.opponent = None
        features = numbers(table.position, self._seat)
        return features, table.reward(self._seat), table.over, False, self._info()

    def action_masks(self) -> NDArray[np.int8]:
        """The mask for the next step, where sb3-contrib looks for it."""
        return self.table.mask(self._seat)

    def render(self) -> Picture | None:
        """The position."""
        return draw_position(self.table.position) if self.render_mode else None

    def _let_play(self, bot: Seat, starting: bool = False) -> None:
        table, self.opponent = self.table, None
        try:
            if starting:
                bot.start(table.game.rules)
            while not table.over and table.position.seat == bot.index:
                table.play(checked_answer(bot.act(table.position), table.position, bot))
            if not table.position.legal_actions:
                bot.finish(Outcome(table.position.scores, table.plies))
        except Fault as fault:
            raise OpponentError(bot.label, fault) from None
        self.opponent = bot

    def _info(self) -> Info:
        return {"action_mask": self.action_masks(), "seat": self._seat, **self.table.ending()}


class TurnAECEnv(AECEnv, EzPickle):  # type: ignore[misc]
    """An episode is a game. Observations are laid out as in PettingZoo's own board games."""

    def __init__(
        self, game: str | type[TurnGame] = "reversi", render_mode: str | None = None, **options: Any
    ) -> None:
        EzPickle.__init__(self, game, render_mode, **options)
        self.render_mode = checked_render_mode(render_mode)
        self.table = TurnEpisode(game, options)
        name = f"sparring_{self.table.name}_v0"
        self.metadata = {**METADATA, "name": name, "is_parallelizable": False}
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        count = self.table.game.rules.actions
        self.action_spaces = {agent: spaces.Discrete(count) for agent in AGENTS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=space_of(self.table.position),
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
        self.table.start()
        self.agents = list(AGENTS)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.truncations = dict.fromkeys(AGENTS, False)
        self._take_stock()

    def observe(self, agent: str) -> dict[str, Array]:
        """The position from an agent's side."""
        seat, table = AGENTS.index(agent), self.table
        return {"observation": numbers(table.position, seat), "action_mask": table.mask(seat)}

    def step(self, action: Any) -> None:
        """An action that the mask rules out loses the game."""
        if not self.agents:
            raise ResetNeeded("No game is running: call reset().")
        if self.table.over:
            self._was_dead_step(action)
        else:
            self.table.play(action)
            self._take_stock()

    def render(self) -> Picture | None:
        """The position."""
        return draw_position(self.table.position) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release."""

    def _take_stock(self) -> None:
        table = self.table
        self.agent_selection = AGENTS[table.position.seat]
        self.rewards = {agent: table.reward(seat) for seat, agent in enumerate(AGENTS)}
        self.terminations = dict.fromkeys(AGENTS, table.over)
        self.infos = {agent: table.ending() for agent in AGENTS}
        self._accumulate_rewards()
