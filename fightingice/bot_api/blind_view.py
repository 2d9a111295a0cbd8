"""Bots that play by ear, and what they may know."""

from abc import abstractmethod
from collections.abc import Callable
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from sparring.core import Bot, Seat
from sparring.core.intrinsics import assign
from sparring.core.jit import compiled, deferred, entry_point_for, inlined
from sparring.core.records import Byte, Float32, Int64, Record, record
from sparring.fightingice.bot_api.macros import AIR_ACTIONS, GROUND_ACTIONS
from sparring.fightingice.bot_api.policy import CompiledBot
from sparring.fightingice.bot_api.replies import Reply
from sparring.fightingice.bot_api.view import DELAY, View, rules_of, snapshot
from sparring.fightingice.rules.actions import Action
from sparring.fightingice.rules.state import Pad
from sparring.fightingice.rules.tables import Rules
from sparring.fightingice.sound import FRAME_SAMPLES
from sparring.fightingice.sound.wire import (
    RAW_SHAPE,
    STEREO_SHAPE,
    Floats,
    fft_of,
    mel_of,
    write_raw,
)

FRAMES, SOUND, SOUND_AND_FRAMES = "frames", "sound", "sound and frames"
"""What a class's `plays_by` may say. The last is for pyftg bots: their View has `heard`."""

_FLOAT32 = np.dtype(np.float32)
_ANY_ACTION = tuple(sorted(GROUND_ACTIONS + AIR_ACTIONS))


@record
class BlindView(Record):
    """A blind bot's own copy of what it may know. Compiled code reads only the fields."""

    samples: Annotated[list[Annotated[list[Float32], FRAME_SAMPLES]], 2]
    """`stereo`, for compiled code."""
    frame: int
    """The number of the frame that was played last. The audio is of the frame before it."""
    round: int
    """The number of the round, from 1."""
    seat: int
    control: bool
    """Whether this fighter has control now."""
    ready: bool
    """Whether the last action's keys have all been sent, so that another would be accepted."""
    facing_right: bool
    opponent_facing_right: bool
    """The facings are those of DELAY frames ago."""
    deadline_ns: Int64
    """In real time, the `clock_ns()` or `time.time_ns()` by which to answer; otherwise 0."""
    keys: Annotated[list[Byte], DELAY]
    """This seat's keys on the last DELAY frames, oldest first."""
    pad: Pad
    """This seat's key history."""

    if TYPE_CHECKING:
        rules: Rules

    @property
    def stereo(self) -> Floats:
        """The left and right channels, at 48 kHz: 2 x 800."""
        return np.ndarray(STEREO_SHAPE, _FLOAT32, self)  # type: ignore[arg-type]

    @property
    def raw(self) -> Floats:
        """The engine's raw field, whose two rows are not left and right: 2 x 1024."""
        raw = np.empty(RAW_SHAPE, _FLOAT32)
        _raw_writer()(self, raw)
        return raw

    @cached_property
    def fft(self) -> Floats:
        """The engine's FFT field, by row, real or imaginary part, and bin: 2 x 2 x 1024."""
        return fft_of(self.raw)

    @cached_property
    def mel(self) -> Floats:
        """The engine's mel field, by row, band and window: 2 x 80 x 3."""
        return mel_of(self.raw)

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        """Every action that can be ordered, since it knows neither its energy nor its posture."""
        return _ANY_ACTION

    seconds_left = View.seconds_left


class BlindBot(Bot):
    """A bot that plays by ear. Its actions are keyed in for the facing that its view shows."""

    plays_by: ClassVar[str] = SOUND

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if issubclass(cls, CompiledBot):  # whose `decide` would be given the frames
            raise TypeError(
                "A BlindBot cannot be a CompiledBot. Pass its view to a compiled function in `act`."
            )

    @abstractmethod
    def act(self, view: BlindView) -> Reply:
        """Choose what to do. It is called on every frame on which a bot that sees is."""

    def warm_up(self, view: BlindView) -> None:
        """Compile or load what `act` needs. The view is silent."""

    @classmethod
    def _warm_up_view(cls, view: View) -> BlindView:
        _ = blindfold(view).mel  # so that no frame is charged for loading what it needs
        return blindfold(view)


def blindfold(view: View, stereo: ArrayLike = 0) -> BlindView:
    """What a blind bot has in place of a view, if it hears these 2 x 800 samples."""
    blind = BlindView(rules=rules_of(view))
    _cut_down()(view, blind)
    blind.stereo[:] = stereo
    return blind


@inlined
def cut_down(view: View, blind: BlindView) -> None:
    """Copy all that the rules let a blind bot know of a view."""
    blind.frame, blind.round, blind.seat = view.frame + DELAY, view.round, view.seat
    blind.control, blind.ready, blind.deadline_ns = view.control, view.ready, view.deadline_ns
    blind.facing_right = view.me.facing_right
    blind.opponent_facing_right = view.opponent.facing_right
    for age in range(DELAY):
        blind.keys[age] = view.keys[age]
    assign(blind.pad, view.pad)


def senses_of(bot: type[Bot] | None) -> str:
    """What a kind of bot plays by."""
    return getattr(bot, "plays_by", FRAMES)


def listens(seat: Seat) -> bool:
    """Whether a seat's bot is given audio."""
    return seat.declared("plays_by") in (SOUND, SOUND_AND_FRAMES)


def copier_for(seat: Seat, view: View) -> Callable[[BlindView, Rules], BlindView | View]:
    """What makes a listening bot's own copy of the engine's blind view. `view` is the seat's."""
    sees_too = seat.declared("plays_by") == SOUND_AND_FRAMES
    return partial(_snapshot_with_frame, view) if sees_too else _snapshot


def _snapshot(blind: BlindView, rules: Rules) -> BlindView:
    own = BlindView.from_buffer_copy(blind)
    own.rules = rules
    return own


def _snapshot_with_frame(view: View, blind: BlindView, rules: Rules) -> View:
    own = snapshot(view, rules)
    own.heard = _snapshot(blind, rules)
    return own


@compiled
def _write_raw_of(blind: BlindView, raw: Any) -> None:
    write_raw(blind.samples, raw)


@cache
def _raw_writer() -> Callable[[BlindView, Floats], None]:
    return entry_point_for(_write_raw_of, BlindView(), np.empty(RAW_SHAPE, _FLOAT32))


_cut_down = deferred(cut_down, View, BlindView)
