"""The Python half of the fighting environments: their options, bots, games and rounds."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any, get_args

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from sparring.core import Fault, InputError, Outcome, Seat, unknown
from sparring.core.jit import entry_point_for
from sparring.core.registry.options import parameters_of
from sparring.fightingice import Asking, Fight, RoundLoop, blindfold
from sparring.fightingice.bot_api.round_loop import first_view
from sparring.fightingice.engines.base import scores_of
from sparring.fightingice.features import ACTIONS, FEATURE_NAMES, Features
from sparring.fightingice.learnt import Stepping, checked_stepping
from sparring.plugins.envs.batch_step import (
    BatchState,
    Episode,
    StepReport,
    describe_states,
    report,
    step_batch,
)
from sparring.plugins.envs.bot_copies import pack_seats, unpack_seats
from sparring.plugins.envs.checks import RENDER_MODES, check_function, checked_options
from sparring.plugins.envs.fight_setup import FightSetup, Start
from sparring.plugins.envs.listening import FLAGS, AudioForm, listening_pass
from sparring.plugins.envs.opponents import OpponentError, OpponentPool, Opponents
from sparring.plugins.envs.own_functions import (
    ObservationFunction,
    RewardFunction,
    observing_pass,
    rewarding_pass,
    shape_of,
)
from sparring.plugins.envs.pictures import Picture, draw_fight
from sparring.plugins.fightingice import GAME
from sparring.plugins.fightingice.game import Fighting

METADATA = {"render_modes": RENDER_MODES, "render_fps": 60}
_HIDDEN_OPTIONS = {"fights", "options", "engine", "realtime", "tables", "sound_choice"}
_RESET_OPTIONS = {"hp", "character", "position"}
_FLOATS = np.dtype((np.float32, len(FEATURE_NAMES)))
_NOT_COPIED = {"loops", "columns", "_episodes", "_step", "_report", "_observe", "_pay", "_earlier"}
"""What `_connect` makes: views of the arrays, and compiled functions that know their addresses."""


def feature_space() -> spaces.Box:
    """Where the built-in features lie."""
    return spaces.Box(-1, 1, (len(FEATURE_NAMES),), np.float32)


class FightBatch:
    """Some fights. `choices` and `reports` have a row for each, and a column for each learner."""

    def __init__(
        self,
        fights: int,
        opponent: Opponents | None,
        *,
        by: Stepping | None = None,
        observation: ObservationFunction | AudioForm | None = None,
        reward: RewardFunction | None = None,
        hp_reward: float | None = None,
        win_reward: float | None = None,
        **options: Any,
    ) -> None:
        """Without an opponent both seats are learners'. `options` are those of a FightSetup."""
        _check_names(options)
        self._listens = isinstance(observation, str)
        if self._listens and observation not in get_args(AudioForm):
            raise unknown("form of audio to observe", str(observation), get_args(AudioForm))
        check_function("observation", None if self._listens else observation, "rules", "view")
        check_function("reward", reward, "rules", "before", "after", "seat", "over")
        if opponent is None and options.get("seat") is not None:
            raise InputError("Without an opponent you play both seats, so leave `seat` out.")
        self._batch = BatchState(
            _weight("hp_reward", hp_reward, 0 if reward else 0.01),
            _weight("win_reward", win_reward, 0 if reward else 1),
        )
        self._setup = setup = FightSetup(**options)
        self._pool = None if opponent is None else OpponentPool(opponent, setup.source)
        usual = "frame" if self._listens else "decision"  # a step by decision would skip audio
        self.by = checked_stepping(usual if by is None else by)
        self.observation, self._reward = observation, reward

        shape = fights, 1 if self._pool else 2
        self.choices = np.zeros(shape, np.int64)
        self.reports = np.zeros(shape, StepReport.dtype)
        self.opponents: dict[int, Seat] = {}
        self._labels = np.full(fights, None)
        self._starts: dict[int, Start] = {}
        self._started = False
        self._unfinished = np.zeros(fights, np.int64)
        self._states = np.zeros(fights, Episode.dtype)
        self._before = np.zeros(fights if reward else 0, Fight.dtype)
        self._own_features = None
        self._flags = np.zeros((self.choices.size, len(FLAGS)), bool)
        if observation:
            view = first_view(setup.draw_start(np.random.default_rng(0), 0, 0).rules)
            if isinstance(observation, str):
                row = getattr(blindfold(view), observation).shape
            else:
                row = shape_of(observation, view)
            self._own_features = np.zeros((self.choices.size, *row), np.float32)
        self._connect()

    def __getstate__(self) -> dict[str, Any]:
        state = {name: it for name, it in vars(self).items() if name not in _NOT_COPIED}
        loops = self.loops if self._started else {}
        seats = [self.opponents[index] for index in loops if self._pool]
        kept = {index: (loop.rounds, loop.hearing) for index, loop in loops.items()}
        return state | {"opponents": pack_seats(seats), "loops": kept}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.opponents = dict(zip(state["loops"], unpack_seats(state["opponents"]), strict=False))
        self._connect()
        for index, (rounds, hearing) in state["loops"].items():
            round_state = self._episodes[index].state
            over, waiting = round_state.over, [it.waiting for it in round_state.controllers]
            loop = self._make_loop(index, self.opponents.get(index), started=True)
            loop.rounds = rounds
            if loop.hearing:
                loop.hearing.heard, loop.hearing.generator = hearing.heard, hearing.generator
            round_state.over = over
            round_state.controllers[0].waiting, round_state.controllers[1].waiting = waiting

    def _connect(self) -> None:
        states, rows = self._states, self.reports.reshape(-1)
        self.loops: dict[int, RoundLoop] = {}
        self._episodes = list((Episode * len(states)).from_buffer(states))  # type: ignore[arg-type]
        self._earlier = (Fight * len(self._before)).from_buffer(self._before)  # type: ignore[arg-type]
        self.columns: dict[str, NDArray[Any]] = {
            "features": rows["observation"]["features"].view(_FLOATS),
            "action_mask": rows["observation"]["mask"].view(np.int8),
            **{name: rows[name] for name in ("reward", "over", "frames", "hp", "seat")},
            **({"opponent": self._labels} if self._pool else {}),
        }
        """Live views of the reports, with a row for each learner."""
        shared = self._batch, states, self.reports
        arguments = *shared, self.choices, self._unfinished
        self._step = partial(entry_point_for(step_batch, *arguments), *arguments)
        self._report = partial(entry_point_for(report, *shared, 0, True), *shared)
        self._observe, self._pay, fights = None, None, (self.loops, states, self.reports)
        if self.observation and (out := self._own_features) is not None:
            self.columns["features"] = out
            if isinstance(self.observation, str):
                self.columns |= zip(FLAGS, self._flags.T, strict=True)
                self._observe = listening_pass(self.observation, *fights[1:], out, self._flags)
            else:
                self._observe = observing_pass(self.observation, *fights, out)
        if self._reward:
            self._pay = rewarding_pass(self._reward, *fights, self._before)

    def spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        """One learner's observations and actions."""
        observations, most = feature_space(), float(np.finfo(np.float32).max)
        if self._own_features is not None:
            observations = spaces.Box(-most, most, self._own_features.shape[1:], np.float32)
        return observations, spaces.Discrete(len(ACTIONS))

    def set_opponents(self, opponents: Opponents) -> None:
        """Change the pool from which later games draw."""
        if self._pool is None:
            raise InputError("You play both seats of this environment, so it has no opponents.")
        self._pool = self._pool.replaced(opponents)

    def reset(
        self,
        rngs: Sequence[np.random.Generator],
        afresh: bool,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        """Start the next round in every fight. `afresh`, or any option, starts new games too."""
        setup, pool = self._setup, self._pool
        if options is not None and (given := checked_options(options, self.reset_options)):
            setup, afresh = setup.with_options(given), True
            pool = pool.replaced(given["opponent"]) if pool and "opponent" in given else pool
        afresh, self._started = afresh or not self._started, False
        for index, rng in enumerate(rngs):
            self.next_round(index, rng, (setup, pool) if afresh else None)
        self._started = True

    @property
    def reset_options(self) -> set[str]:
        """The options that `reset` takes."""
        return _RESET_OPTIONS | ({"seat", "opponent"} if self._pool else set())

    def next_round(
        self,
        index: int,
        rng: np.random.Generator,
        new_game: tuple[FightSetup, OpponentPool | None] | None = None,
    ) -> None:
        """Start a fight's next round. A new game follows a last round, or one cut short."""
        try:
            if new_game or not self.loops[index].state.over or self._game_is_over(index):
                self._start_game(index, rng, *(new_game or (self._setup, self._pool)))
            self._start_round(index)
            self.loops[index].run()
            self._report(index, False)
            if self._observe:
                self._observe(index, index + 1)
        except Exception as error:
            raise self._failure(index, error) from None

    def step(self) -> list[int]:
        """Play `choices`, write `reports`, and return the fights whose round is over."""
        if not self._started:
            raise ResetNeeded("Call reset() before step().")
        try:
            count = self._step()
        except Exception as error:
            index = self._batch.current
            raise self._failure(index, self.loops[index].blame(error)) from None
        ended = list(filter(self._finish_step, self._unfinished[:count].tolist())) if count else []
        if self._pay or self._observe:
            self._call_own_functions()
        return ended

    def end_round(self, index: int) -> None:
        """Score a round that is over, and tell the opponent."""
        rounds = self.loops[index].rounds
        try:
            self.loops[index].end_round()
            if self._pool and self._game_is_over(index):
                steps = sum(each.steps for each in rounds)
                self.opponents[index].finish(Outcome(scores_of(rounds), steps, b"", tuple(rounds)))
        except Exception as error:
            raise self._failure(index, error) from None

    def true_features(self) -> NDArray[np.float32]:
        """The built-in features of the true states, with a row for each learner."""
        self._need_reset()
        out = np.zeros(self.reports.shape, Features.dtype)
        describe_states(self._states, self.reports, out)
        return out.view(np.float32).reshape(self.reports.size, -1)

    def true_fight(self, index: int) -> Fight:
        """A copy of a fight's true state."""
        self._need_reset()
        return self._episodes[index].state.fight.copy()  # type: ignore[no-any-return]

    def true_fights(self) -> NDArray[np.void]:
        """A copy of each learner's true state, as an array of Fight records."""
        self._need_reset()
        return self._states["state"]["fight"].repeat(self.reports.shape[1])

    def render(self, index: int) -> Picture:
        """A picture of a fight's true state."""
        fight, terms = self.true_fight(index), self._starts[index].terms
        labels = [tables.name for tables in terms.tables]
        if bot := self.opponents.get(index):
            labels[bot.index] += f" ({bot.label})"
        return draw_fight(fight, terms, labels)

    def _need_reset(self) -> None:
        if not self._started:
            raise ResetNeeded("No round is running: call reset().")

    def _game_is_over(self, index: int) -> bool:
        return len(self.loops[index].rounds) == self._starts[index].terms.rounds

    def _start_game(
        self, index: int, rng: np.random.Generator, setup: FightSetup, pool: OpponentPool | None
    ) -> None:
        position, seat = setup.draw_position(rng)
        bot = pool.draw(rng, seat, self.opponents.pop(index, None)) if pool else None
        seat = self._episodes[index].first_seat = 1 - bot.index if bot else 0
        self._starts[index] = setup.draw_start(rng, position, seat)
        if bot:
            self.opponents[index], self._labels[index] = bot, bot.label
        self._make_loop(index, bot)

    def _make_loop(self, index: int, bot: Seat | None, started: bool = False) -> RoundLoop:
        start, state = self._starts[index], self._episodes[index].state
        asking = Asking.EVERY_FRAME if self.by == "frame" else Asking.WHEN_FREE
        loop = self.loops[index] = RoundLoop(start.rules, asking, state)
        if bot:
            loop.start_bot(bot, shared_rules=start.bots_rules, started=started)
            state.controllers[bot.index].marker = 0  # no supervisor watches it
        for seat in (0, 1) if self._listens else ():
            if not (bot and bot.index == seat):
                loop.listen(seat)
        return loop

    def _start_round(self, index: int) -> None:
        """Set a round up. A lead that a position gives is not the learner's doing."""
        episode, position = self._episodes[index], self._starts[index].position
        self.loops[index].start_round(position)
        episode.total_reward, episode.reported_frame = 0, position.frame if position else -1
        if position:
            mine, theirs = (episode.state.fight.fighters[episode.first_seat ^ it] for it in (0, 1))
            episode.total_reward = self._batch.hp_reward * (mine.hp - theirs.hp)
        if self._reward:
            self._earlier[index] = episode.state.fight

    def _call_own_functions(self) -> None:
        self._started = False  # it stays so if one of them raises
        if self._pay:
            self._pay()
        if self._observe:
            self._observe(0, len(self.reports))
        self._started = True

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


def _check_names(options: dict[str, Any]) -> None:
    kinds = FightBatch, FightSetup, Fighting
    known = {"render_mode"}.union(*map(parameters_of, kinds)) - _HIDDEN_OPTIONS
    for name in options.keys() - known - _HIDDEN_OPTIONS:
        raise unknown(f"option of the {GAME} environment", name, known)


def _weight(name: str, given: float | None, usual: float) -> float:
    if not (given is None or (isinstance(given, Real) and math.isfinite(given))):
        raise InputError(f"{name} must be a number, not {given!r}.")
    return usual if given is None else given
