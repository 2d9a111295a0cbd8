"""The Python half of the fighting environments: their options, bots, games and rounds."""

import math
from collections.abc import Sequence
from functools import partial
from numbers import Real
from typing import Any, cast

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from sparring.core import Fault, InputError, Outcome, Seat, unknown
from sparring.core.jit import entry_point_for
from sparring.core.registry import installed
from sparring.core.registry.options import parameters_of
from sparring.fightingice import Asking, RoundLoop
from sparring.fightingice.engines.base import scores_of
from sparring.fightingice.features import ACTIONS, FEATURE_NAMES
from sparring.fightingice.learnt import Stepping, checked_stepping
from sparring.plugins.envs.batch_step import BatchState, Episode, StepReport, report, step_batch
from sparring.plugins.envs.checks import RENDER_MODES
from sparring.plugins.envs.opponents import OpponentError, Opponents, OpponentSampler
from sparring.plugins.envs.pictures import Picture, draw_fight
from sparring.plugins.fightingice import GAME
from sparring.plugins.fightingice.game import Fighting

METADATA = {"render_modes": RENDER_MODES, "render_fps": 60}
_HIDDEN_OPTIONS = {"fights", "options", "engine", "realtime", "tables"}
_SIDES = ("learner", "opponent")


def fight_spaces() -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    """One learner's observations and actions."""
    return spaces.Box(-1, 1, (len(FEATURE_NAMES),), np.float32), spaces.Discrete(len(ACTIONS))


class FightBatch:
    """Some fights. `choices` and `reports` have a row for each, and a column for each learner."""

    def __init__(
        self,
        fights: int,
        opponent: Opponents | None,
        *,
        seat: int | None = None,
        by: Stepping = "decision",
        hp_reward: float = 0.01,
        win_reward: float = 1.0,
        character: str | Sequence[str] | None = None,
        **options: Any,
    ) -> None:
        """Without an opponent both seats are learners'. `options` are those of the game."""
        game = _game_with(character, options)
        for name, weight in {"hp_reward": hp_reward, "win_reward": win_reward}.items():
            if not (isinstance(weight, Real) and math.isfinite(weight)):
                raise InputError(f"{name} must be a number, not {weight!r}.")
        if opponent is None and seat is not None:
            raise InputError("Without an opponent you play both seats, so leave `seat` out.")
        self._sampler = None
        if opponent is not None:
            self._sampler = OpponentSampler(opponent, seat, GAME, game, game.settings())
        self.by = checked_stepping(by)
        # These three are indexed by the seat of the first learner, whose character goes with it.
        self.terms = game.terms(*_SIDES), game.terms(*reversed(_SIDES))
        self._rules = [terms.rules() for terms in self.terms]
        self._bots_rules = [terms.rules() for terms in self.terms]

        shape = fights, 1 if self._sampler else 2
        self.choices = np.zeros(shape, np.int64)
        self.reports = np.zeros(shape, StepReport.dtype)
        self.loops: dict[int, RoundLoop] = {}
        self.opponents: dict[int, Seat] = {}
        self._started = False
        self._batch, self._unfinished = (
            BatchState(hp_reward, win_reward),
            np.zeros(fights, np.int64),
        )
        episodes = np.zeros(fights, Episode.dtype)
        self._episodes = [Episode.from_buffer(episodes[index:]) for index in range(fights)]  # type: ignore[arg-type]
        shared = self._batch, episodes, self.reports
        arguments = *shared, self.choices, self._unfinished
        self._step = partial(entry_point_for(step_batch, *arguments), *arguments)
        self._report = partial(entry_point_for(report, *shared, 0, True), *shared)

    def columns(self) -> dict[str, NDArray[Any]]:
        """Live views of the reports, with a row for each learner."""
        rows = self.reports.reshape(-1)
        floats = np.dtype((np.float32, len(FEATURE_NAMES)))
        return {
            "features": rows["observation"]["features"].view(floats),
            "action_mask": rows["observation"]["mask"].view(np.int8),
            **{name: rows[name] for name in ("reward", "over", "frames", "hp", "seat")},
        }

    def reset(self, rngs: Sequence[np.random.Generator], afresh: bool) -> None:
        """Start the next round in every fight. `afresh` starts new games too."""
        afresh, self._started = afresh or not self._started, False
        for index, rng in enumerate(rngs):
            self.next_round(index, rng, afresh)
        self._started = True

    def next_round(self, index: int, rng: np.random.Generator, afresh: bool = False) -> None:
        """Start a fight's next round. A new game follows a last round, or one cut short."""
        try:
            if afresh or not self.loops[index].state.over or self._game_is_over(index):
                self._start_game(index, rng)
            self.loops[index].start_round()
            self.loops[index].run()
        except Exception as error:
            raise self._failure(index, error) from None
        self._report(index, False)

    def step(self) -> list[int]:
        """Play `choices`, write `reports`, and return the fights whose round is over."""
        if not self._started:
            raise ResetNeeded("Call reset() before step().")
        try:
            count = self._step()
        except Exception as error:
            index = self._batch.current
            raise self._failure(index, self.loops[index].blame(error)) from None
        if not count:
            return []
        return [index for index in self._unfinished[:count].tolist() if self._finish_step(index)]

    def end_round(self, index: int) -> None:
        """Score a round that is over, and tell the opponent."""
        rounds = self.loops[index].rounds
        try:
            self.loops[index].end_round()
            if self._sampler and self._game_is_over(index):
                steps = sum(each.steps for each in rounds)
                self.opponents[index].finish(Outcome(scores_of(rounds), steps, b"", tuple(rounds)))
        except Exception as error:
            raise self._failure(index, error) from None

    def render(self, index: int) -> Picture:
        """A picture of a fight's true state."""
        if not self._started:
            raise ResetNeeded("Call reset() before render().")
        episode = self._episodes[index]
        terms = self.terms[episode.first_seat]
        labels = [tables.name for tables in terms.tables]
        if bot := self.opponents.get(index):
            labels[bot.index] += f" ({bot.label})"
        return draw_fight(episode.state.fight, terms.hp, labels)

    def _game_is_over(self, index: int) -> bool:
        return len(self.loops[index].rounds) == self.terms[0].rounds

    def _start_game(self, index: int, rng: np.random.Generator) -> None:
        bot = self._sampler.sample(rng, self.opponents.pop(index, None)) if self._sampler else None
        episode = self._episodes[index]
        seat = episode.first_seat = 1 - bot.index if bot else 0
        asking = Asking.EVERY_FRAME if self.by == "frame" else Asking.WHEN_FREE
        self.loops[index] = RoundLoop(self._rules[seat], asking, episode.state)
        if bot:
            self.opponents[index] = bot
            self.loops[index].start_bot(bot, shared_rules=self._bots_rules[seat])
            episode.state.controllers[bot.index].marker = 0  # no supervisor watches it

    def _finish_step(self, index: int) -> bool:
        """Let a Python bot answer, and return whether the round is over."""
        try:
            over = not self.loops[index].run()
        except Exception as error:
            raise self._failure(index, error) from None
        self._report(index, True)
        return over

    def _failure(self, index: int, error: BaseException) -> BaseException:
        """What to raise for an exception in a fight. The batch then needs a reset."""
        self._started = False
        if isinstance(error, Fault):
            return OpponentError(self.opponents[index].label, error)
        return error


def _game_with(character: str | Sequence[str] | None, options: dict[str, Any]) -> Fighting:
    known = {*parameters_of(FightBatch), *parameters_of(Fighting), "render_mode"} - _HIDDEN_OPTIONS
    for name in options.keys() - known - _HIDDEN_OPTIONS:
        raise unknown(f"option of the {GAME} environment", name, known)
    if options.get("engine", "native") != "native" or options.get("realtime"):
        raise InputError("Environments run in lockstep on the native simulator: choose `rules`.")
    pair = isinstance(character, list | tuple)
    if pair and len(character or ()) != 2:
        raise InputError("Give one character, or two: the learner's and then the opponent's.")
    chosen = dict(zip(_SIDES, character or (), strict=True)) if pair else character
    return cast(Fighting, installed().game(GAME, {"character": chosen, **options}))
