"""The audio of a game whose keys are known: a recording, or a game on a Java engine."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sparring.core.intrinsics import uninitialised
from sparring.core.jit import compiled, entry_point_for
from sparring.fightingice.positions import FightPosition, first_state
from sparring.fightingice.replays.recording import Recording
from sparring.fightingice.rules.state import Fight, copy_fight
from sparring.fightingice.rules.step import round_over, step
from sparring.fightingice.rules.tables import Rules
from sparring.fightingice.sound import (
    FRAME_SAMPLES,
    SOUND_NAMES,
    Bank,
    Generator,
    mix,
    trigger_sounds,
)
from sparring.fightingice.sound.generator import Role
from sparring.fightingice.sound.sets import sounds_of
from sparring.fightingice.sound.sound_set import SoundSet
from sparring.fightingice.sound.wire import STEREO_SHAPE, Floats


class SoundStart(NamedTuple):
    """A sound that a fighter's source starts, at a place on the stage."""

    round: int
    frame: int
    player: int
    source: str
    sound: str
    x: int
    y: int


class Soundtrack:
    """Plays a game again on the simulator, to hear it. Frames must be asked for in order."""

    generator: Generator
    _fight: Fight
    _over: bool
    _arguments: tuple[Any, ...]

    def __init__(
        self,
        rules: Rules,
        keys: Iterator[Sequence[int]],
        sounds: SoundSet | None = None,
        position: FightPosition | None = None,
    ) -> None:
        """`keys` gives both seats' keys for one frame after another, through all the rounds."""
        self._rules, self._keys, self._position = rules, keys, position
        self._bank = (sounds or sounds_of(rules)).bank
        self._stereo, self._round = np.zeros(STEREO_SHAPE, np.float32), 0
        self._start_round()
        self._play = entry_point_for(_play_frame, *self._arguments, 0, 0)

    def of_frame(self, number: int, frame: int) -> Floats:
        """The 2 x 800 samples of a frame of the round of this number, until the next call."""
        while (self._round, self._fight.frame) < (number, frame):
            if self._over and self._round < number:
                self._start_round()
            else:
                self._over = self._play(*self._arguments, *next(self._keys))
        return self._stereo

    def _start_round(self) -> None:
        self._round, self._over = self._round + 1, False
        self._fight, self.generator = first_state(self._rules, self._position), Generator()
        self._arguments = self._rules, self._bank, self._fight, self.generator, self._stereo


def soundtrack(recording: Recording, sounds: SoundSet | None = None) -> Iterator[Floats]:
    """For each round, what the bots heard: 800 rows of left and right for each frame, at 48 kHz.

    That is the audio of the frame before, so the first frame is silent.
    """
    for track, frames in _rounds_of(recording, sounds):
        heard = np.zeros((len(frames), FRAME_SAMPLES, 2), np.float32)
        for out, frame in zip(heard[1:], frames, strict=False):
            out[:] = track.of_frame(1, frame).T
        yield heard.reshape(-1, 2)


def sound_starts(recording: Recording) -> Iterator[SoundStart]:
    """Each sound that starts, in order, even if another cuts it off at once."""
    for number, (track, frames) in enumerate(_rounds_of(recording, None), 1):
        for frame in frames:
            track.of_frame(1, frame)
            for it in track.generator.starts[: track.generator.start_count]:
                source = Role(min(it.role, Role.PROJECTILE)).name.lower()
                yield SoundStart(
                    number, frame, it.seat + 1, source, SOUND_NAMES[it.sound], it.x, it.y
                )


def _rounds_of(recording: Recording, sounds: SoundSet | None) -> Iterator[tuple[Soundtrack, range]]:
    terms = recording.terms
    rules, played = terms.rules(), terms.position.frame if terms.position else -1
    for recorded in recording.rounds:
        keys = recorded.keys.tolist()
        track = Soundtrack(rules, iter(keys[played + 1 :]), sounds, terms.position)
        yield track, range(terms.first_frame, len(keys))


@compiled
def _play_frame(
    rules: Rules,
    bank: Bank,
    fight: Fight,
    generator: Generator,
    stereo: Any,
    first_key: int,
    second_key: int,
) -> bool:
    before = uninitialised(Fight)
    copy_fight(before, fight)
    step(rules, fight, first_key, second_key)
    trigger_sounds(rules, bank, before, fight, generator)
    mix(bank, generator, stereo[0], stereo[1])
    return round_over(rules, fight)
