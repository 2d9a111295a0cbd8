"""Any turn-based game: against a bot for Gymnasium, and with both seats open for PettingZoo."""

from collections.abc import Callable, Iterable
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pettingzoo import AECEnv

from sparring.core import Fault, InputError, Outcome, Seat
from sparring.core.turns import MAX_PLIES, Position, TurnGame, checked_answer
from sparring.plugins.envs.bot_copies import pack_seats, unpack_seats
from sparring.plugins.envs.checks import (
    AGENTS,
    RENDER_MODES,
    check_function,
    checked_action,
    checked_options,
    checked_render_mode,
    checked_reward,
    checked_seat,
)
from sparring.plugins.envs.game_source import GameSource
from sparring.plugins.envs.opponents import OpponentError, OpponentPool, Opponents
from sparring.plugins.envs.pictures import Picture, draw_position
from sparring.plugins.envs.positions import Array, TurnObservation, action_mask, numbers, space_of

METADATA = {"render_modes": RENDER_MODES, "render_fps": 2}
Info = dict[str, Any]


class TurnEpisode:
    """The state of a turn-based environment's current game."""

    def __init__(
        self,
        kind: str | type[TurnGame],
        /,
        observation: TurnObservation | None = None,
        reward: Callable[[Position, Position, int], float] | None = None,
        **options: Any,
    ) -> None:
        """`kind` is an installed game's name, or a class. `options` are the game's."""
        check_function("observation", observation, "position", "seat")
        check_function("reward", reward, "before", "after", "seat")
        self.source = source = GameSource(kind, options)
        if not isinstance(source.game, TurnGame):
            raise InputError(
                f"{source.name} is no TurnGame. For FightingICE, use the Fight environments."
            )
        self.name, self.game = source.name, source.game
        self.observation, self._reward = observation, reward
        self.start(self.game.rules.first)

    def __getstate__(self) -> dict[str, Any]:
        """All but the game and its rules, whose compiled code the source makes again."""
        return vars(self) | {"game": None, "position": self.position[1:]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, game=state["source"].game)
        self.position = self._own_position(*state["position"])

    def start(self, position: Position) -> None:
        """Set a new game up."""
        self.position, self.plies = position, 0
        self.forfeiter: int | None = None

    def checked_start(self, given: Any) -> Position:
        """The first position, or one that is given, or the one that a list of actions leads to."""
        position: Position = self.game.rules.first
        if isinstance(given, Position):
            if not np.array_equal(given.rules.first.state, position.state):
                raise InputError(f"This position is not one of {self.name} with these options.")
            position = self._own_position(given.copy_state(), given.seat, given.legal_actions)
        elif given is not None:
            for action in given if isinstance(given, Iterable) else [given]:
                number = checked_action(action, position.rules.actions, self.name)
                if number not in position.legal_actions:
                    raise InputError(f"In `position`, {position.objection(number)}.")
                position = position.after(number)
        if given is not None and not position.legal_actions:
            raise InputError("In this position, the game is over.")
        return position

    def _own_position(self, state: Array, seat: int, legal_actions: tuple[int, ...]) -> Position:
        state.setflags(write=False)
        return self.game.rules.view(self.game.rules, state, seat, legal_actions)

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

    def reward(self, seat: int, before: Position) -> float:
        """By default 1 for a win, -1 for a loss, and 0 for a draw or a game that goes on."""
        if self.forfeiter is not None:
            return -1.0 if seat == self.forfeiter else 1.0
        if self._reward:
            return checked_reward(self._reward(before, self.position, seat))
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


class TurnEnv(gymnasium.Env[Array, Any]):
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
        self.render_mode = checked_render_mode(render_mode)
        self.episode = episode = TurnEpisode(game, **options)
        self._pool, self._usual_seat = OpponentPool(opponent, episode.source), checked_seat(seat)
        self._last_opponent: Seat | None = None
        self.observation_space = space_of(episode.position, episode.observation)
        self.action_space = spaces.Discrete(episode.game.rules.actions)
        self.opponent: Seat | None = None
        """The opponent's seat while a game is running, and otherwise None."""
        self._seat = 0

    def __getstate__(self) -> dict[str, Any]:
        packed = pack_seats([self.opponent] if self.opponent else [], [self.episode.game.rules])
        return vars(self) | {"opponent": packed, "_last_opponent": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        seats = unpack_seats(state["opponent"], [self.episode.game.rules])
        self.opponent = seats[0] if seats else None

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Start a game, and play the opponent's actions if it begins."""
        episode, given = self.episode, checked_options(options, ("seat", "opponent", "position"))
        position = episode.checked_start(given.get("position"))
        seat = checked_seat(given.get("seat", self._usual_seat))
        if seat is None and given.get("position") is not None:
            seat = position.seat
        pool = self._pool.replaced(given["opponent"]) if "opponent" in given else self._pool
        super().reset(seed=seed)
        bot = self._last_opponent = pool.draw(self.np_random, seat, self._last_opponent)
        self._seat = 1 - bot.index
        episode.start(position)
        self._play_opponent(bot, starting=True)
        return numbers(episode.position, self._seat, episode.observation), self._info(bot)

    def step(self, action: Any) -> tuple[Array, float, bool, bool, Info]:
        """An action that the mask rules out loses the game."""
        episode, bot, before = self.episode, self.opponent, self.episode.position
        if bot is None:
            raise ResetNeeded("No game is running: call reset().")
        if not episode.over:  # the opponent may have ended it before your first turn
            episode.play(action)
            self._play_opponent(bot)
        if episode.over:
            self.opponent = None
        features = numbers(episode.position, self._seat, episode.observation)
        return features, episode.reward(self._seat, before), episode.over, False, self._info(bot)

    def set_opponents(self, opponents: Opponents) -> None:
        """Change the opponents, or their weights, from the next game on."""
        self._pool = self._pool.replaced(opponents)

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

    def _info(self, bot: Seat) -> Info:
        mask, ending = self.action_masks(), self.episode.ending()
        return {"action_mask": mask, "seat": self._seat, "opponent": bot.label, **ending}


class TurnAECEnv(AECEnv):  # type: ignore[misc]
    """An episode is a game. Observations are laid out as in PettingZoo's own board games."""

    def __init__(
        self, game: str | type[TurnGame] = "reversi", render_mode: str | None = None, **options: Any
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self.episode = TurnEpisode(game, **options)
        name = f"sparring_{self.episode.name}_v0"
        self.metadata = {**METADATA, "name": name, "is_parallelizable": False}
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        count = self.episode.game.rules.actions
        self.action_spaces = {agent: spaces.Discrete(count) for agent in AGENTS}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=space_of(self.episode.position, self.episode.observation),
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
        given = checked_options(options, ["position"], zoo=True)
        self.episode.start(self.episode.checked_start(given.get("position")))
        self.agents = list(AGENTS)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.truncations = dict.fromkeys(AGENTS, False)
        self._update_agents(dict.fromkeys(AGENTS, 0.0))

    def observe(self, agent: str) -> dict[str, Array]:
        """The position from an agent's side."""
        seat, episode = AGENTS.index(agent), self.episode
        features = numbers(episode.position, seat, episode.observation)
        return {"observation": features, "action_mask": episode.mask(seat)}

    def step(self, action: Any) -> None:
        """An action that the mask rules out loses the game."""
        if not self.agents:
            raise ResetNeeded("No game is running: call reset().")
        if self.episode.over:
            self._was_dead_step(action)
        else:
            episode, before = self.episode, self.episode.position
            episode.play(action)
            self._cumulative_rewards[self.agent_selection] = 0  # `last` has given it out
            self._update_agents(
                {it: episode.reward(seat, before) for seat, it in enumerate(AGENTS)}
            )

    def render(self) -> Picture | None:
        """A picture of the position."""
        return draw_position(self.episode.position) if self.render_mode else None

    def close(self) -> None:
        """There is nothing to release."""

    def _update_agents(self, rewards: dict[str, float]) -> None:
        episode = self.episode
        self.agent_selection = AGENTS[episode.position.seat]
        self.rewards = rewards
        self.terminations = dict.fromkeys(AGENTS, episode.over)
        self.infos = {agent: episode.ending() for agent in AGENTS}
        self._accumulate_rewards()
