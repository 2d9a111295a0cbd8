"""The Python half of the fighting environments: their options, bots, games and rounds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, cast

import numba
import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from sparring.core import Fault, InputError, Outcome, Round, Seat
from sparring.core.errors import unknown
from sparring.core.jit import entry_point
from sparring.core.registry import installed
from sparring.core.registry.options import parameters_of
from sparring.fightingice.bot_api.policy import Policy, policy_of
from sparring.fightingice.bot_api.replies import encode
from sparring.fightingice.bot_api.view import snapshot
from sparring.fightingice.features import ACTIONS, FEATURE_NAMES
from sparring.fightingice.learnt import Stepping, checked_stepping
from sparring.fightingice.rules.state import MAX_PROJECTILES
from sparring.fightingice.rules.tables import Rules
from sparring.plugins.envs.batch_step import (
    NOBODY,
    House,
    Ring,
    StepReport,
    open_ring,
    play_on,
    report,
    step_rings,
)
from sparring.plugins.envs.checks import RENDER_MODES
from sparring.plugins.envs.opponents import Lineup, OpponentError, Opponents
from sparring.plugins.envs.pictures import Picture, draw_fight
from sparring.plugins.fightingice import GAME
from sparring.plugins.fightingice.game import Fighting

METADATA = {"render_modes": RENDER_MODES, "render_fps": 60}
_HIDDEN_OPTIONS = {"fights", "options", "engine", "realtime", "tables"}
_SIDES = ("learner", "opponent")


def fight_spaces() -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    """One learner's observations and actions."""
    return spaces.Box(-1, 1, (len(FEATURE_NAMES),), np.float32), spaces.Discrete(len(ACTIONS))


@dataclass(slots=True)
class _Game:
    """The game that a ring is in."""

    bot: Seat | None = None
    rules: Rules | None = None
    """The bot's own."""
    rounds: list[Round] = field(default_factory=list)


class Arena:
    """Any number of fights. `choices` and `reports` have a row for each, and a column a learner."""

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
        self._lineup = (
            None if opponent is None else Lineup(opponent, seat, GAME, game, game.settings())
        )
        self.terms = game.terms(*_SIDES), game.terms(*reversed(_SIDES))
        self.by = checked_stepping(by)
        rules = tuple(terms.rules() for terms in self.terms)
        self._house = House(rules, rules, by == "frame", hp_reward, win_reward)

        shape = fights, 1 if self._lineup else 2
        self.choices = np.zeros(shape, np.int64)
        self.reports = np.zeros(shape, StepReport.dtype)
        self._array, self._unfinished = np.zeros(fights, Ring.dtype), np.zeros(fights, np.int64)
        self.rings = [Ring.from_buffer(self._array[index:]) for index in range(fights)]  # type: ignore[arg-type]
        self._hp = self.reports["hp"][:, 0]
        self.games = [_Game() for _ in range(fights)]
        self._started = False
        self._step = _compiled_for(step_rings, *self._arguments())
        self._report = _compiled_for(report, self._house, self._array, self.reports, 0, True)

    def columns(self) -> dict[str, NDArray[Any]]:
        """Live views of the reports, with a row for each learner."""
        rows = self.reports.reshape(-1)
        floats = np.dtype((np.float32, len(FEATURE_NAMES)))
        return {
            "features": rows["seen"]["features"].view(floats),
            "action_mask": rows["seen"]["mask"].view(np.int8),
            **{name: rows[name] for name in ("reward", "over", "frames", "hp", "seat")},
        }

    def reset(self, rngs: Sequence[np.random.Generator], afresh: bool) -> None:
        """Start the next round in every ring. `afresh` starts new games too."""
        afresh, self._started = afresh or not self._started, False
        for index, rng in enumerate(rngs):
            self.next_round(index, rng, afresh)
        self._started = True

    def next_round(self, index: int, rng: np.random.Generator, afresh: bool = False) -> None:
        """Start a ring's next round: of a new game, unless the last round left one unfinished."""
        ring, played = self.rings[index], len(self.games[index].rounds)
        try:
            if afresh or not ring.over or played == self.terms[0].rounds:
                self._open_game(index, rng)
            number = len(self.games[index].rounds) + 1
            entry_point(open_ring, House, Ring, int)(self._house, ring, number)
            self._play_on(index, waiting=False)
        except Exception as error:
            raise self._failure(index, error) from None
        self._report(self._house, self._array, self.reports, index, False)

    def step(self) -> list[int]:
        """Play `choices`, write `reports`, and return the rings whose round is over."""
        if not self._started:
            raise ResetNeeded("Call reset() before step().")
        try:
            count = self._step(*self._arguments())
        except Exception as error:
            raise self._failure(self._house.busy, error) from None
        if not count:
            return []
        return [index for index in self._unfinished[:count].tolist() if self._finish_step(index)]

    def close_round(self, index: int) -> None:
        """Score a round that is over, and tell the bot."""
        ring, game = self.rings[index], self.games[index]
        if ring.duel.fight.overflowed:
            raise InputError(f"These tables put over {MAX_PROJECTILES} projectiles in flight.")
        hp = self._hp[index].tolist()
        points = hp[ring.first_seat], hp[1 - ring.first_seat]
        game.rounds.append(Round(points, ring.duel.fight.frame + 1))
        if game.bot is None:
            return
        try:
            game.bot.end_round(game.rounds[-1])
            if len(game.rounds) == self.terms[0].rounds:
                game.bot.finish(_outcome_of(game.rounds))
        except Exception as error:
            raise self._failure(index, error) from None

    def render(self, index: int) -> Picture:
        """A fight as it truly is now."""
        if not self._started:
            raise ResetNeeded("Call reset() before render().")
        ring, bot = self.rings[index], self.games[index].bot
        terms = self.terms[ring.first_seat]
        labels = [tables.name for tables in terms.tables]
        if bot:
            labels[bot.index] += f" ({bot.label})"
        return draw_fight(ring.duel.fight, terms.hp, labels)

    def _arguments(self) -> tuple[Any, ...]:
        return self._house, self._array, self.reports, self.choices, self._unfinished

    def _open_game(self, index: int, rng: np.random.Generator) -> None:
        ring = self.rings[index]
        last, game = self.games[index].bot, _Game()
        self.games[index] = game
        if self._lineup is None:
            ring.bot_seat = NOBODY
            return
        bot = game.bot = self._lineup.deal(rng, last)
        ring.bot_seat, ring.first_seat = bot.index, 1 - bot.index
        game.rules = self.terms[ring.first_seat].rules()
        bot.start(game.rules)
        policy = bot.call(policy_of, getattr(bot, "bot", None))
        ring.policy = policy or Policy()
        ring.bot_by_frame = not (policy and getattr(bot.bot, "only_when_free", False))

    def _finish_step(self, index: int) -> bool:
        ring = self.rings[index]
        try:
            self._play_on(index, waiting=not ring.over)
        except Exception as error:
            raise self._failure(index, error) from None
        self._report(self._house, self._array, self.reports, index, True)
        return ring.over

    def _play_on(self, index: int, waiting: bool) -> None:
        """`play_on`, answering for a Python bot. It may be `waiting` for an answer already."""
        house, ring, game = self._house, self.rings[index], self.games[index]
        play = entry_point(play_on, House, Ring)
        if not (waiting or play(house, ring)):
            return
        bot, rules = cast(Seat, game.bot), cast(Rules, game.rules)
        view = ring.duel.views[bot.index]
        while True:
            reply = bot.act(snapshot(view, rules))
            try:
                ring.reply = encode(reply)
            except ValueError as error:
                raise bot.illegal(reply, str(error)) from None
            if not play(house, ring):
                return

    def _failure(self, index: int, error: Exception) -> BaseException:
        """Only a bot's code can raise while a ring is played."""
        self._started = False
        bot = self.games[index].bot
        if bot is None:
            return error
        fault = error if isinstance(error, Fault) else bot.blame(error)
        return OpponentError(bot.label, fault) if isinstance(fault, Fault) else fault


def _game_with(character: str | Sequence[str] | None, options: dict[str, Any]) -> Fighting:
    known = {*parameters_of(Arena), *parameters_of(Fighting), "render_mode"} - _HIDDEN_OPTIONS
    for name in options.keys() - known - _HIDDEN_OPTIONS:
        raise unknown(f"option of the {GAME} environment", name, known)
    if options.get("engine", "native") != "native" or options.get("realtime"):
        raise InputError("Environments run in lockstep on the native simulator: choose `rules`.")
    pair = isinstance(character, list | tuple)
    if pair and len(character or ()) != 2:
        raise InputError("Give one character, or two: the learner's and then the opponent's.")
    chosen = dict(zip(_SIDES, character or (), strict=True)) if pair else character
    return cast(Fighting, installed().game(GAME, {"character": chosen, **options}))


def _compiled_for(function: Any, *arguments: Any) -> Any:
    """`entry_point`, for arguments that include arrays."""
    return function.compile(tuple(map(numba.typeof, arguments)))


def _outcome_of(rounds: list[Round]) -> Outcome:
    first, second = (sum(each.points[s] > each.points[1 - s] for each in rounds) for s in (0, 1))
    return Outcome((first, second), sum(each.steps for each in rounds), rounds=tuple(rounds))
