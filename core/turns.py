"""Turn-based games, made from three plain functions on an array.

Such a game is deterministic and hides nothing. From its `TurnRules`, `TurnGame` supplies the loop,
the views, forfeits and replays, and the generic bots can search and learn it.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy import empty, ndarray  # quicker than `np.` at each ply
from numpy.typing import NDArray

from sparring.core.contracts.analysis import Analysis, Appearance
from sparring.core.contracts.bot import Outcome
from sparring.core.contracts.game import Game, Verdict
from sparring.core.contracts.notes import Timestamp
from sparring.core.contracts.seat import Fault, Seat
from sparring.core.errors import InputError, unknown
from sparring.core.files.toml_files import read_toml, write_toml
from sparring.core.files.versions import FileFormat
from sparring.core.registry.options import convert_options
from sparring.core.turn_analysis import analyse_turns

State = NDArray[np.int64]
Actions = NDArray[np.int64]

REPLAY_FORMAT = FileFormat("turn-based replay")
POSITION_FORMAT = FileFormat("turn-based position")
MAX_PLIES = 100_000
ARGUMENTS = (ndarray, ndarray), (ndarray, int), (ndarray, int)
"""The classes that a game's three functions take."""
_INT64 = np.dtype(np.int64)


class Functions(NamedTuple):
    """A game's three functions."""

    legal: Callable[[State, Actions], int]
    play: Callable[[State, int], int]
    score: Callable[[State, int], int]


class Position(NamedTuple):
    """The view of a turn-based game. It never changes. A game may add properties in a subclass."""

    rules: "TurnRules"
    state: State
    seat: int
    """Whose turn it is."""
    legal_actions: tuple[int, ...]
    """The actions that may be played. It is empty once the game is over."""

    @property
    def scores(self) -> tuple[int, int]:
        """Each seat's score so far."""
        score, state = self.rules.functions.score, self.copy_state()
        return int(score(state, 0)), int(score(state, 1))

    def after(self, action: int) -> Self:
        """The position that a legal action leads to."""
        rules, legal_actions = self.rules, self.legal_actions
        if type(action) is not int:
            action = operator.index(action)
        if action not in legal_actions or not 0 <= action < rules.actions:
            raise ValueError(self.objection(action))
        return self._played(self.copy_state(), action)

    def _played(self, state: State, action: int) -> Self:
        """The position after a checked action, which is played on a copy of the state."""
        rules = self.rules
        legal, play, _ = rules.functions
        found = empty(rules.actions, _INT64)
        seat = int(play(state, action))
        legal_actions = tuple(found[: legal(state, found)].tolist())
        # This is `write`, which is much slower as a keyword.
        state.setflags(False)  # type: ignore[call-arg]
        return tuple.__new__(type(self), (rules, state, seat, legal_actions))

    def copy_state(self) -> State:
        """A state to change. It is checked, as compiled code would trust one made by hand."""
        state, shape = self.state, self.rules.first.state.shape
        if not (isinstance(state, ndarray) and state.shape == shape and state.dtype == _INT64):
            raise ValueError(f"A state of this game is an int64 array of length {shape[0]}.")
        return state.copy()

    def objection(self, action: int) -> str:
        """In words, why an action that is not legal is refused."""
        name = self.rules.name
        given = name(action) if action in range(self.rules.actions) else repr(action)
        choices = ", ".join(
            f"{each} ({name(each)})" if name is not str else str(each)
            for each in self.legal_actions
        )
        return f"{given} is not legal here. Legal actions: {choices or 'none, the game is over'}"

    def __str__(self) -> str:
        return " ".join(map(str, self.state.tolist()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Position) and self._key == other._key

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> tuple[int, bytes]:
        return self.seat, self.state.tobytes()


@dataclass(frozen=True, eq=False)
class TurnRules:
    """All that there is to know about a turn-based game. Seat 0 moves first.

    Put `sparring.core.jit.compiled` on all three functions, and the generic bots run compiled too.
    """

    start: Sequence[int]
    """The first state. A state is an array of int64 that holds all that the functions need."""
    actions: int
    """Actions are the numbers from 0 up to, but not including, this."""
    legal: Callable[[State, Actions], int]
    """`legal(state, out)` writes the legal actions to `out` and counts them: 0 ends the game."""
    play: Callable[[State, int], int]
    """`play(state, action)` changes the state, and returns the seat that moves next."""
    score: Callable[[State, int], int]
    """`score(state, seat)`. The higher final score wins."""
    name: Callable[[int], str] = str
    """An action as people write it."""
    view: type[Position] = Position
    play_out: Callable[[State, Any], int] | None = None
    """For a compiled game that can do it quicker: `play_out(state, rng)` plays uniformly random
    actions to the end, drawing on a `sparring.core.rng.Rng`, and returns the seat to move."""

    def __getstate__(self) -> dict[str, Any]:
        """Pickle only the fields, since compiled entry points cannot be pickled."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def is_compiled(self) -> bool:
        """Whether all its functions on states are numba's."""
        given = self.legal, self.play, self.score, self.play_out
        return all(hasattr(each, "py_func") for each in given if each)

    @cached_property
    def functions(self) -> Functions:
        """The functions, as Python calls them quickest. Compiled ones check no types."""
        given = Functions(self.legal, self.play, self.score)
        if not self.is_compiled:
            return given
        from sparring.core.jit import integer_entry_point  # games in plain Python need no numba

        return Functions(*map(integer_entry_point, given, ARGUMENTS))

    @cached_property
    def first(self) -> Any:
        """The first position, of the class `view`."""
        state, found = np.array(self.start, np.int64).ravel(), np.empty(self.actions, np.int64)
        count = self.functions.legal(state, found)
        state.setflags(write=False)
        return self.view(self, state, 0, tuple(found[:count].tolist()))


class TurnGame(Game):
    """A subclass sets `rules`, and `full_score` if that is not 1, in its `__init__` or body."""

    rules: TurnRules

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.mirrors = cls.play is TurnGame.play  # a loop of its own knows nothing of links

    def play(self, seats: tuple[Seat, Seat], seed: int) -> Outcome:
        """Nothing in the game is random, so the seed is the bots' alone."""
        position: Position = self.rules.first
        played: list[int] = []
        link = seats[0].link or seats[1].link
        try:
            for seat in seats:
                seat.start(self.rules)
                seat.clock = lambda: Timestamp(0, len(played) + 1, "ply")
            for _ in range(MAX_PLIES):
                if not position.legal_actions:
                    scores = position.scores
                    return Outcome(scores, len(played), pack_replay(played, scores))
                seat = seats[position.seat]
                if link and not seat.link:
                    action = link.swap(0)
                else:
                    action = seat.act(position)
                    if type(action) is not int or action not in position.legal_actions:
                        action = checked_answer(action, position, seat)
                    if link:
                        link.swap(action)
                played.append(action)
                position = position._played(position.state.copy(), action)
        except Fault as fault:
            fault.partial = Outcome((0, 0), len(played), pack_replay(played, None))
            raise
        raise InputError(f"{type(self).__name__} did not end within {MAX_PLIES:,} plies.")

    def positions(self, replay: bytes) -> Iterator[tuple[int | None, Any]]:
        """The first position after None, then each action of a replay with where it leads."""
        position = self.rules.first
        yield None, position
        for ply, action in enumerate(unpack_replay(replay)[0], 1):
            if action not in position.legal_actions:
                raise _IllegalReplay(f"ply {ply}: {position.objection(action)}")
            position = position.after(action)
            yield action, position

    def verify(self, replay: bytes) -> Verdict:
        """Check that each action is legal, and that the game ends as it did."""
        seen: list[Position] = []
        try:
            for _, position in self.positions(replay):
                seen.append(position)
        except _IllegalReplay as error:
            return Verdict(len(seen) - 1, str(error))
        plies, last, recorded = len(seen) - 1, seen[-1], unpack_replay(replay)[1]
        if recorded and last.legal_actions:
            return Verdict(plies, f"ply {plies}: the game is not over")
        if recorded and recorded != last.scores:
            return Verdict(plies, f"ply {plies}: the scores are {last.scores}, not {recorded}")
        return Verdict(plies)

    def playthrough(self, replay: bytes) -> Iterator[str]:
        """Describe each ply of a replay in a line."""
        mover = 0
        for ply, (action, position) in enumerate(self.positions(replay)):
            if action is not None:
                yield f"ply {ply}: P{mover + 1} {self.rules.name(action)} -> {position}"
            mover = position.seat

    def analyse(self, games: Iterable[Appearance]) -> Analysis:
        """The moves that go with losing, and how choices and the lead develop."""
        courses = ((it, list(self.positions(it.replay))) for it in games)
        return analyse_turns(courses, self.rules.name)

    def retrace(self, replay: bytes, seat: Seat) -> Iterator[str | None]:
        """Give a seat each position of a replay in which it was to move."""
        actions, positions = zip(*self.positions(replay), strict=True)
        seat.start(self.rules)
        for ply, (position, stored) in enumerate(
            zip(positions, [*actions[1:], None], strict=True), 1
        ):
            if position.seat == seat.index and position.legal_actions:
                seat.clock = partial(Timestamp, 0, ply, "ply")
                action, name = checked_answer(seat.act(position), position, seat), self.rules.name
                old = action if stored is None else stored
                yield None if old == action else f"it plays {name(action)}, not {name(old)}"

    def save_position(self, path: Path, replay: bytes, time: Timestamp, view: Any) -> None:
        """Write the names of the moves that lead to the position."""
        moves = [self.rules.name(it) for it in unpack_replay(replay)[0][: time.step - 1]]
        options = {name: it for name, it in self.settings().items() if it is not None}
        write_toml(path, POSITION_FORMAT, _PositionFile(moves, options))

    @classmethod
    def view_at(cls, position: Path | Sequence[str], seat: int | None, **options: Any) -> Any:
        """The position after some moves, which are given by their names or in a file."""
        if isinstance(position, Path):
            file = read_toml(position, POSITION_FORMAT, _PositionFile)
            position, options = file.moves, file.options | options
        rules = cls(**convert_options(cls, options, cls.__name__)).rules
        view = rules.first
        for ply, move in enumerate(position, 1):
            legal = {rules.name(it).casefold(): it for it in view.legal_actions}
            if str(move).casefold() not in legal:
                raise unknown(f"move at ply {ply}:", str(move), legal)
            view = view.after(legal[str(move).casefold()])
        if seat not in (None, view.seat):
            raise InputError(f"In this position it is the turn of seat {view.seat}, not {seat}.")
        return view

    def sample(self) -> tuple[TurnRules, Position]:
        """The rules and the first position, on which bots warm up."""
        return self.rules, self.rules.first

    def warm_up(self) -> None:
        """Compile the functions, if they are numba's."""
        self.sample()


class _PositionFile(msgspec.Struct):
    moves: list[str]
    options: dict[str, Any] = {}


class _IllegalReplay(InputError):
    """A replay holds an action that these rules do not allow."""


def checked_answer(answer: object, position: Position, seat: Seat) -> int:
    """An answer that is not plainly legal: numpy's integers are welcome, all else forfeits."""
    if isinstance(answer, np.ndarray) and answer.ndim == 0:
        answer = answer[()]
    if isinstance(answer, bool) or not isinstance(answer, int | np.integer):
        raise seat.illegal(answer, "an action is an integer from view.legal_actions")
    if int(answer) not in position.legal_actions:
        raise seat.illegal(answer, position.objection(int(answer)))
    return int(answer)


def pack_replay(actions: list[int], scores: tuple[int, int] | None) -> bytes:
    """A replay of these actions. A game that was cut short has no scores."""
    return msgspec.msgpack.encode((REPLAY_FORMAT.version, actions, scores))


def unpack_replay(replay: bytes) -> tuple[list[int], tuple[int, int] | None]:
    """The actions, and the final scores unless the game was cut short."""
    try:
        version, *rest = msgspec.msgpack.decode(replay, type=list)
        rest = REPLAY_FORMAT.migrate(rest, version, "This replay")
        return msgspec.convert(rest, tuple[list[int], tuple[int, int] | None])
    except (msgspec.DecodeError, ValueError) as error:
        raise InputError(f"This is no replay of a turn-based game: {error}.") from None
