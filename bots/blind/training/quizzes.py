"""Makes frames of audio in which a sound is to be recognised through music."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.bots.blind.noise import (
    HISTORY_SHAPE,
    estimates_of,
    update_history,
)
from sparring.bots.blind.spectra import (
    Floats,
    Templates,
    mid_and_side,
    render,
    templates_of,
    versions_of,
)
from sparring.fightingice import STAGE_WIDTH, SoundSet, compose_music
from sparring.fightingice.sound import MUSIC_GAIN, SOUND_NAMES, pan

Integers = NDArray[np.int64]
_SONG_SECONDS, _SONG_FRAMES, _PAST_FRAMES = 8, 480, 12
_BATCH = 64
_SOUNDS = np.array(list(SOUND_NAMES))
_NO_SOUND = len(_SOUNDS)
_MUSIC_LEVELS = np.array([0, 0.3, 1, 1, 1, 2], np.float32)
_AGES = 0, 0, 0, 0, 0, 1, 2, 3, 4, 5
"""The first frame of a sound matters most."""
_SILENT_SHARE, _RIGHT_SHARE, _WRONG_SHARE = 0.3, 0.7, 0.2
_STANDING_Y, _MEAN_HEIGHT, _PLACE_ERROR = 540, 50, 6


class Quiz(NamedTuple):
    """A batch of frames, in each of which one sound or none is to be told from the others."""

    estimates: Floats
    residual: Floats
    """What was heard, less the sounds that are not in question."""
    gains: Floats
    """Those of the place where the sound would be, by channel."""
    options: Floats
    """The templates of every sound at one age, and then silence."""
    answers: Integers


class QuizMaker:
    """Mixes a set's sounds with music of our own, as either version of OpenAL would play them."""

    def __init__(self, sounds: SoundSet, rng: np.random.Generator) -> None:
        self._rng, self._templates = rng, templates_of(sounds)
        self._versions = versions_of(sounds)
        self._sounds = sounds
        self._songs: list[Floats] = []

    def add_song(self) -> None:
        """Compose a piece. Its seed is above any that a person would give to `--music`."""
        music = compose_music(int(self._rng.integers(1 << 32, 1 << 62)), _SONG_SECONDS)
        bank = self._sounds.with_music(music).bank
        self._songs.append(mid_and_side(render(bank.music, _SONG_FRAMES, MUSIC_GAIN)))

    def make(self) -> Quiz:
        """Draw a batch."""
        rng, version = self._rng, self._versions[self._rng.integers(len(self._versions))]
        noise, background = self._background(version)
        history = np.zeros((_BATCH, *HISTORY_SHAPE), np.float32)
        for frame in range(_PAST_FRAMES):
            update_history(history, noise[:, frame])
        age = int(rng.choice(_AGES))
        options, played = (_options(each, age) for each in (self._templates, version))
        answers = rng.integers(len(_SOUNDS), size=_BATCH)
        answers[rng.random(_BATCH) < _SILENT_SHARE] = _NO_SOUND
        gains, true_gains = self._gains()
        residual = noise[:, -1] + true_gains * played[answers][:, None]
        # The likeliest hypothesis may have the sound already, or a wrong one, or none.
        rivals = np.where(rng.random(_BATCH) < _WRONG_SHARE, rng.permutation(answers), _NO_SOUND)
        guesses = np.where(rng.random(_BATCH) < (_RIGHT_SHARE if age else 0), answers, rivals)
        guessed = gains * options[guesses][:, None]
        estimates = estimates_of(history, residual - guessed, background + guessed)
        return Quiz(estimates, residual, gains, options, answers)

    def _background(self, version: Templates) -> tuple[Floats, Floats]:
        """Some frames of what cannot be explained, and the last frame of a sound that can."""
        rng, frames = self._rng, np.arange(_PAST_FRAMES + 1)
        excerpts = rng.integers([len(self._songs), _SONG_FRAMES - len(frames)], size=(_BATCH, 2))
        music = np.stack([self._songs[song][start + frames] for song, start in excerpts])
        music *= rng.choice(_MUSIC_LEVELS, (_BATCH, 1, 1, 1))
        ages = rng.integers(-_PAST_FRAMES, _PAST_FRAMES, (_BATCH, 1)) + frames
        sounds, (gains, true_gains) = rng.choice(_SOUNDS, (_BATCH, 1)), self._gains()
        expected = gains[:, None] * _frames_of(self._templates, sounds, ages)[:, :, None]
        played = true_gains[:, None] * _frames_of(version, sounds, ages)[:, :, None]
        return music + played - expected, expected[:, -1]

    def _gains(self) -> tuple[Floats, Floats]:
        """The gains of random places, and of the true places, which are a little off."""
        rng = self._rng
        xs = rng.integers(STAGE_WIDTH, size=_BATCH)
        ys = _STANDING_Y - rng.exponential(_MEAN_HEIGHT, _BATCH)
        places = np.array([xs, rng.normal(xs, _PLACE_ERROR)], np.int64).tolist()
        pans = np.array([[*map(pan, each, ys.astype(int).tolist())] for each in places], np.float32)
        gains = np.stack([pans[..., 0] + pans[..., 1], pans[..., 0] - pans[..., 1]], axis=-1)
        return gains[0, ..., None], gains[1, ..., None]


def _frames_of(templates: Templates, sounds: Integers, ages: Integers | int) -> Floats:
    rows = templates.first_rows[sounds] + ages
    plays = (rows >= templates.first_rows[sounds]) & (rows < templates.first_rows[sounds + 1])
    return templates.rows[rows * plays] * plays[..., None]


def _options(templates: Templates, age: int) -> Floats:
    return np.pad(_frames_of(templates, _SOUNDS, age), ((0, 1), (0, 0)))
