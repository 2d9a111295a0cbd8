"""A seat whose bot is in another process. Views and answers are pickled on their way."""

import io
import pickle
import reprlib
import threading
from contextlib import suppress
from itertools import count
from typing import Any

import cloudpickle

from sparring.core.contracts.bot import Bot, Outcome, Round
from sparring.core.contracts.game import Game
from sparring.core.contracts.player import Player
from sparring.core.contracts.result import FileRead
from sparring.core.contracts.seat import Fault, LoadError, Seat
from sparring.core.errors import EngineError, InputError, SetupError
from sparring.core.pool.process.child import Child, Died

_keys = count()


class RemoteSeat(Seat):
    """A seat whose bot is in a child process. A call blocks only the thread that makes it."""

    def __init__(
        self,
        child: Child,
        game: Game,
        index: int,
        label: str,
        seed: int,
        global_seed: int,
        final: bool = True,
        game_number: int | None = None,
    ) -> None:
        """Unless it is `final`, a death that a new process might not repeat is an EngineError."""
        super().__init__(index, label, Player(Bot), seed)
        self._child, self._game, self._final = child, game, final
        self._key, self._rules = next(_keys), None
        self._one_call = threading.Lock()
        self._failure: Exception | None = None
        self.files: tuple[FileRead, ...] = ()
        self.call_seconds = child.limits.call_seconds
        self._ask("open_seat", index, seed, global_seed, game_number)

    def offer(self, option: str, value: object) -> bool:
        """Offer an option to the bot in its process."""
        return bool(self._ask("offer_seat", option, value))

    def declared(self, name: str) -> Any:
        """Ask the bot's process for an attribute of its class."""
        return self._ask("declared_by_seat", name)

    def start(self, rules: Any) -> None:
        """Make the bot in its process, and tell it that the game begins."""
        self._rules, self._started = rules, True
        self._ask("start_seat", _pack(rules, self._game, None))

    def act(self, view: Any) -> Any:
        """Send the view to the bot's process, and return its answer unchecked."""
        packed_view = _pack(view, self._game, self._rules)
        (answer, packed), taken = self._ask("act_seat", packed_view, *self.time)
        self.think_times.append(taken)
        with suppress(Exception):  # its class may exist only in the bot's process
            return answer if packed is None else pickle.loads(packed)
        return answer

    def end_round(self, result: Round) -> None:
        """Tell the bot how a round went."""
        self._ask("end_seat_round", result)

    def finish(self, outcome: Outcome) -> None:
        """Tell the bot how the game went."""
        if self._started:
            self.shares = self._ask("finish_seat", outcome)

    def dismiss(self) -> None:
        """Let the bot go, and keep its notes and the files that it read."""
        if self._failure is None:
            self.files, self.notes[:] = self._ask("close_seat")
            self._failure = EngineError("The game is over.")

    def _ask(self, method: str, *arguments: Any) -> Any:
        with self._one_call:
            if self._failure:
                raise self._failure
            try:
                return self._child.ask(
                    method, self._key, *arguments, seconds=self._child.limits.idle_seconds
                )
            except Died as death:
                self._failure = self._confirmed(death)
            except SetupError:
                raise
            except EngineError as error:  # the bot has broken our code in its process
                self._failure = Fault(self.index, "error", str(error))
            except KeyboardInterrupt as interrupt:
                self._failure = EngineError("The game was interrupted.")
                self._child.kill()
                raise interrupt
            self._child.kill()
            raise self._failure

    def _confirmed(self, death: Died) -> Exception:
        if not self._final and (death.killed or death.ending == "memory"):
            return EngineError(f"{self.label}: {death}")
        if death.loading and death.ending != "memory":
            return LoadError(self.label, death.ending, death.detail)
        return Fault(self.index, death.ending, death.detail)


class _Unsendable:
    """Stands for an answer that cannot leave the bot's process. No game accepts it."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text


def pack_answer(answer: object) -> tuple[object, bytes | None]:
    """A plain stand-in for an answer, and the answer's pickle if it has one."""
    if answer is None or type(answer) is int:
        return answer, None
    plain: object = _Unsendable(reprlib.repr(answer))
    if isinstance(answer, int):
        plain = int(answer)
    elif isinstance(answer, str):
        plain = str.__str__(answer)
    with suppress(Exception):
        return plain, pickle.dumps(answer)
    return plain, None


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles a view without the rules, which are large and which the other process has."""

    shared: dict[int, int]

    def persistent_id(self, value: object) -> int | None:
        return self.shared.get(id(value))


def _shared(game: Game, rules: object) -> list[object]:
    return [game, getattr(game, "rules", None), rules]


def _pack(value: object, game: Game, rules: object) -> bytes:
    stream = io.BytesIO()
    packer = _Packer(stream)
    packer.shared = {id(it): at for at, it in enumerate(_shared(game, rules)) if it is not None}
    try:
        packer.dump(value)
    except (pickle.PicklingError, TypeError, ValueError) as error:
        raise InputError(
            f"The views and rules of {type(game).__name__} must be picklable, so that each bot"
            f" can have a process of its own: {error}."
        ) from None
    return stream.getvalue()


def unpack(packed: bytes, game: Game, rules: object) -> Any:
    """Unpickle rules or a view in the bot's process."""
    unpickler = _Unpacker(io.BytesIO(packed))
    unpickler.shared = _shared(game, rules)
    return unpickler.load()


class _Unpacker(pickle.Unpickler):
    shared: list[object]

    def persistent_load(self, place: int) -> object:
        return self.shared[place]
