"""Many games at once. Each plays on in compiled code until the student has a question."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.bots.common.teacher import CompiledTeacher, Label, write_label
from sparring.bots.tuned_llm.description import Facts, describe
from sparring.bots.tuned_llm.prompt import Words, words_of
from sparring.bots.tuned_llm.sampling import sample_legal
from sparring.bots.tuned_llm.timing import Timing, has_question, key_to_send
from sparring.bots.tuned_llm.training.teachers import BotTeacher
from sparring.core import Player, Seat
from sparring.core.intrinsics import record_at
from sparring.core.jit import threaded
from sparring.core.records import Record, record
from sparring.fightingice import (
    MAX_ENERGY,
    OVER,
    PAUSED,
    RAW,
    Asking,
    RoundLoop,
    RoundState,
    Rules,
    advance,
    answer,
)

HANDICAP_SHARE = 0.15
"""The share of training rounds that start with random HP and energy, to reach rare states."""
_QUESTION, _IDLE = -3, -4
_PART = 32
"""The most games in one task of a thread."""


class Role(NamedTuple):
    """A character and style to learn, with the game's rules and the teacher."""

    name: str
    rules: Rules
    teacher: CompiledTeacher | Player


class Questions(NamedTuple):
    """A row for each game that waits for an answer."""

    words: Words
    legal: NDArray[np.uint8]
    probs: NDArray[np.float32]
    """The teacher's probabilities, or zeros in games that are only scored."""

    def teachers_choices(self, rng: np.random.Generator) -> NDArray[np.intp]:
        """Draw an answer to each from the teacher's probabilities."""
        return sample_legal(np.log(self.probs.clip(1e-30)), self.legal, 1.0, rng)


class RoundResult(NamedTuple):
    """How a round went for the student."""

    role: str
    opponent: str
    lead: int


@record
class Game(Record):
    """One game of the batch."""

    status: int
    """_QUESTION, _IDLE, OVER, PAUSED or the seat of a Python bot that must answer."""
    seat: int
    role: int
    teacher: CompiledTeacher
    facts: Facts
    label: Label
    timing: Timing
    state: RoundState


class Games:
    """A batch of games, shared evenly among the roles and opponents."""

    def __init__(
        self,
        count: int,
        roles: Sequence[Role],
        opponents: Sequence[tuple[str, Player]],
        latency: int,
        rng: Random,
        scored: bool = False,
    ) -> None:
        """Games that are `scored` have one fair round each. Others go on for ever, with labels."""
        self.results: list[RoundResult] = []
        self._rng, self._scored, self._array = rng, scored, np.zeros(count, Game.dtype)
        self._games = (Game * count).from_buffer(self._array)  # type: ignore[arg-type]
        self._role_count = len(roles)
        self._loops: list[RoundLoop] = []
        self._names: list[tuple[str, str]] = []
        self._bot_teachers: dict[int, BotTeacher] = {}
        for index, game in enumerate(self._games):
            turn, game.role = divmod(index, len(roles))
            role, (name, opponent) = roles[game.role], opponents[turn % len(opponents)]
            game.seat, game.timing.latency = rng.randrange(2), latency
            loop = RoundLoop(role.rules, state=game.state)
            # `mcts` keeps nothing between searches, so it need not see every frame.
            asking = Asking.WHEN_NEARLY_FREE if name.partition(":")[0] == "mcts" else None
            seat = Seat(1 - game.seat, name, opponent, rng.getrandbits(64))
            loop.start_bot(seat, asking, shared_rules=role.rules)
            self._loops.append(loop)
            self._names.append((role.name, name))
            if not scored:
                self._start_teacher(index, role)
            self._start_round(index)

    def play(self, threads: Executor) -> Callable[[], Questions]:
        """Start playing on to the next questions, and return a function that waits for them."""
        starts = range(0, len(self._array), _PART)
        tasks = [threads.submit(_play_on, self._array[it : it + _PART]) for it in starts]

        def questions() -> Questions:
            for task in tasks:
                task.result()
            return self._questions()

        return questions

    def answer(self, choices: NDArray[Any]) -> None:
        """Answer the latest questions."""
        self._array["timing"]["choice"][self._array["status"] == _QUESTION] = choices

    def _questions(self) -> Questions:
        array = self._array
        for index in np.flatnonzero(array["status"] >= OVER).tolist():
            self._play_to_question(index)
        for index, teacher in self._bot_teachers.items():
            teacher.write_label(self._games[index].timing, self._games[index].label)
        asking = array["status"] == _QUESTION
        probs = array["label"]["probs"][asking]
        return Questions(
            words_of(array["facts"][asking], array["role"][asking], self._role_count),
            array["timing"]["inputs"]["decision"]["mask"][asking],
            probs / probs.sum(1, keepdims=True).clip(1e-9),
        )

    def _play_to_question(self, index: int) -> None:
        """Do what compiled code cannot: call Python bots, and start new rounds."""
        game, loop = self._games[index], self._loops[index]
        while game.status != _QUESTION:
            if game.status == OVER:
                hp = loop.end_round().points
                lead = hp[game.seat] - hp[1 - game.seat]
                self.results.append(RoundResult(*self._names[index], lead))
                if self._scored:
                    game.status = _IDLE
                    return
                self._start_round(index)
            loop.run()
            _play_on(self._array[index : index + 1])

    def _start_teacher(self, index: int, role: Role) -> None:
        game = self._games[index]
        if isinstance(role.teacher, Player):
            seat = Seat(game.seat, "the teacher", role.teacher, self._rng.getrandbits(64))
            self._bot_teachers[index] = BotTeacher(seat, role.rules)
        else:
            game.teacher = role.teacher

    def _start_round(self, index: int) -> None:
        loop, rng = self._loops[index], self._rng
        loop.start_round()
        if not self._scored and rng.random() < HANDICAP_SHARE:
            for fighter in loop.state.fight.fighters:
                fighter.hp, fighter.energy = rng.randint(1, fighter.hp), rng.randint(0, MAX_ENERGY)


@threaded
def _play_on(games: NDArray[np.void]) -> None:
    for index in range(len(games)):
        game = games[index]
        state, timing = game.state, game.timing
        rules, view = record_at(Rules, state.rules), state.views[game.seat]
        while game.status != _IDLE:
            if state.controllers[game.seat].waiting:
                if game.status != _QUESTION and has_question(rules, view, timing):
                    describe(rules, timing, game.facts)
                    if game.teacher.function:
                        write_label(
                            game.teacher,
                            rules,
                            timing.expected,
                            timing.inputs,
                            timing.now,
                            game.label,
                        )
                    game.status = _QUESTION
                    break
                answer(state, game.seat, RAW + key_to_send(rules, view, timing))
            game.status = advance(state)
            if game.status != PAUSED:
                break
