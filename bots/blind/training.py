"""Learns the noise model for a sound set, and how fighters go from one action to the next."""

from collections.abc import Callable, Sequence
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sparring.bots.blind.beam import DURATIONS, PRIOR_SHAPE
from sparring.bots.blind.noise import (
    BAND_EDGES,
    COEFFICIENTS_SHAPE,
    HISTORY_SHAPE,
    estimates_of,
    precision_of,
    update_history,
)
from sparring.bots.blind.settings import BlindSettings
from sparring.bots.blind.spectra import (
    BINS,
    STEP_BITS,
    Floats,
    Templates,
    mid_and_side,
    render,
    templates_in,
    templates_of,
)
from sparring.bots.blind.weights import BlindOrigin, Weights
from sparring.core import Fault, InputError, Seat
from sparring.core.registry import installed
from sparring.fightingice import STAGE_WIDTH, RoundLoop, Rules, SoundSet, compose_music
from sparring.fightingice.features import ACTION_CODES
from sparring.fightingice.sound import MUSIC_GAIN, SOUND_NAMES, pan

Integers = NDArray[np.int64]
_SONG_SECONDS, _SONG_FRAMES, _PAST_FRAMES = 8, 480, 12
_BATCH, _RATE = 64, 0.08
_OLDEST, _PLACE_ERROR = 6, 6
_SOUNDS = np.array(list(SOUND_NAMES))
_SMOOTHING = 0.05
"""The share of the prior that is spread evenly, for opponents unlike those that it has seen."""


def train(
    rules: Rules, sounds: SoundSet, settings: BlindSettings, advance: Callable[[int], None]
) -> tuple[Weights, list[float]]:
    """Return weights, and the loss of each update. It advances by rounds, songs and updates."""
    log_prior = learn_prior(rules, settings.against, settings.rounds, settings.seed, advance)
    maker = QuizMaker(sounds, np.random.default_rng(settings.seed))
    for _ in range(settings.songs):
        maker.add_song()
        advance(1)
    coefficients, losses = learn_coefficients(maker, settings.updates, advance)
    return Weights(BlindOrigin(sounds.fingerprint, settings), coefficients, log_prior), losses


def learn_prior(
    rules: Rules, bots: Sequence[str], rounds: int, seed: int, advance: Callable[[int], None]
) -> Floats:
    """Count what these bots order next whenever they have control, and return log-probabilities."""
    rng, counts = Random(seed), np.zeros(PRIOR_SHAPE)
    for name in islice(cycle(bots), rounds):
        moments = _play_round(rules, (name, rng.choice(bots)), rng)
        for seat in range(2):
            frames = np.array([it.frames for it in rules.characters[seat].motions])
            actions = moments["action"][:, seat]
            lasted = frames[actions] - moments["remaining"][:, seat]
            # An action that was ordered is a frame old at once. Any other change was not chosen.
            ordered = np.isin(actions[1:], ACTION_CODES) & (lasted[1:] > 0)
            steps = actions[:-1], lasted[:-1].clip(0, DURATIONS - 1), actions[1:]
            np.add.at(counts, tuple(each[ordered] for each in steps), 1)
        advance(1)
    even = _SMOOTHING * counts.sum(axis=-1, keepdims=True) + 1
    counts[..., ACTION_CODES] += even / len(ACTION_CODES)
    return np.log(counts / counts.sum(axis=-1, keepdims=True) + 1e-8).clip(max=0).astype(np.float32)


def _play_round(rules: Rules, names: tuple[str, str], rng: Random) -> NDArray[np.void]:
    loop = RoundLoop(rules)
    log = loop.start_log()
    try:
        for index, name in enumerate(names):
            player = installed().player(name, "fightingice")
            if not player.bot:
                raise InputError(
                    f"{name} runs only inside its engine, so it cannot be learnt from."
                )
            loop.start_bot(Seat(index, name, player, rng.getrandbits(64)))
        loop.start_round()
        loop.run()
    except Fault as fault:
        raise InputError(f"{' or '.join(names)} failed ({fault.ending}): {fault.detail}") from None
    return log.frames.written()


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
        self._versions = [templates_in(sounds, bits) for bits in STEP_BITS]
        self._sounds = sounds
        self._songs: list[Floats] = []

    def add_song(self) -> None:
        """Compose a piece. Its seed is above any that a person would give to `--music`."""
        music = compose_music(int(self._rng.integers(1 << 32, 1 << 62)), _SONG_SECONDS)
        bank = self._sounds.with_music(music).bank
        self._songs.append(mid_and_side(render(bank.music, _SONG_FRAMES, MUSIC_GAIN)))

    def make(self) -> Quiz:
        """Draw a batch."""
        rng, version = self._rng, self._versions[self._rng.integers(len(STEP_BITS))]
        noise, background = self._background(version)
        history = np.zeros((_BATCH, *HISTORY_SHAPE), np.float32)
        for frame in range(_PAST_FRAMES):
            update_history(history, noise[:, frame])
        age = int(rng.integers(_OLDEST) * (rng.random() < 0.6))
        options, played = (_options(each, age) for each in (self._templates, version))
        answers = np.where(
            rng.random(_BATCH) < 0.3, len(_SOUNDS), rng.integers(len(_SOUNDS), size=_BATCH)
        )
        gains, true_gains = self._gains()
        residual = noise[:, -1] + true_gains * played[answers][:, None]
        # The likeliest hypothesis may have the sound already, or a wrong one, or none.
        rivals = np.where(rng.random(_BATCH) < 0.2, rng.permutation(answers), len(_SOUNDS))
        guesses = np.where(rng.random(_BATCH) < (0.7 if age else 0), answers, rivals)
        guessed = gains * options[guesses][:, None]
        estimates = estimates_of(history, residual - guessed, background + guessed)
        return Quiz(estimates, residual, gains, options, answers)

    def _background(self, version: Templates) -> tuple[Floats, Floats]:
        """Some frames of what cannot be explained, and the last frame of a sound that can."""
        rng, frames = self._rng, np.arange(_PAST_FRAMES + 1)
        excerpts = rng.integers([len(self._songs), _SONG_FRAMES - len(frames)], size=(_BATCH, 2))
        music = np.stack([self._songs[song][start + frames] for song, start in excerpts])
        music *= rng.choice(np.float32([0, 0.3, 1, 1, 1, 2]), (_BATCH, 1, 1, 1))
        ages = rng.integers(-_PAST_FRAMES, _PAST_FRAMES, (_BATCH, 1)) + frames
        sounds, (gains, true_gains) = rng.choice(_SOUNDS, (_BATCH, 1)), self._gains()
        expected = gains[:, None] * _frames_of(self._templates, sounds, ages)[:, :, None]
        played = true_gains[:, None] * _frames_of(version, sounds, ages)[:, :, None]
        return music + played - expected, expected[:, -1]

    def _gains(self) -> tuple[Floats, Floats]:
        """The gains of random places, and of the true places, which are a little off."""
        rng = self._rng
        xs, ys = rng.integers(STAGE_WIDTH, size=_BATCH), 540 - rng.exponential(50, _BATCH)
        places = np.array([xs, rng.normal(xs, _PLACE_ERROR)], np.int64).tolist()
        pans = np.array([[*map(pan, each, ys.astype(int).tolist())] for each in places], np.float32)
        gains = np.stack([pans[..., 0] + pans[..., 1], pans[..., 0] - pans[..., 1]], axis=-1)
        return gains[0, ..., None], gains[1, ..., None]


def _frames_of(templates: Templates, sounds: Integers, ages: Integers | int) -> Floats:
    rows = templates.first_rows[sounds] + ages
    plays = (rows >= templates.first_rows[sounds]) & (rows < templates.first_rows[sounds + 1])
    return templates.rows[rows * plays] * plays[..., None]  # type: ignore[no-any-return]


def _options(templates: Templates, age: int) -> Floats:
    return np.pad(_frames_of(templates, _SOUNDS, age), ((0, 1), (0, 0)))


def loss_and_gradient(coefficients: Floats, quiz: Quiz) -> tuple[float, Floats]:
    """The answers' cross-entropy, and its gradient by the coefficients' logarithms."""
    estimates, residual, gains, options, answers = quiz
    precision = precision_of(coefficients, estimates)
    weights, rows = np.tile(precision, 2), np.arange(len(answers))
    logits = (weights * gains * residual).sum(axis=1) @ options.T
    logits -= (weights * gains**2).sum(axis=1) @ (options**2).T / 2
    logits -= logits.max(axis=1, keepdims=True)
    logits -= np.log(np.exp(logits).sum(axis=1, keepdims=True))
    errors = np.exp(logits.clip(-30))
    errors[rows, answers] -= 1
    by_weight = gains * residual * (errors @ options)[:, None]
    by_weight -= gains**2 * (errors @ options**2)[:, None] / 2
    by_variance = -(precision**2) * (by_weight[..., :BINS] + by_weight[..., BINS:])
    by_bin = (by_variance[:, None] * estimates).mean(axis=0)
    gradient = np.add.reduceat(by_bin, BAND_EDGES[:-1], axis=-1) * coefficients
    return -float(logits[rows, answers].mean()), gradient


def learn_coefficients(
    maker: QuizMaker, updates: int, advance: Callable[[int], None]
) -> tuple[Floats, list[float]]:
    """Fit the noise model with Adam, and return it with the loss on each new batch."""
    logs, losses = np.full(COEFFICIENTS_SHAPE, -1.5, np.float32), []
    mean, square = np.zeros_like(logs), np.zeros_like(logs)
    for update in range(1, updates + 1):
        loss, gradient = loss_and_gradient(np.exp(logs), maker.make())
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        direction = mean / (1 - 0.9**update) / np.sqrt(square / (1 - 0.99**update) + 1e-12)
        logs = (logs - _RATE * (1 - update / updates) * direction).clip(-10, 10)
        losses.append(loss)
        advance(1)
    return np.exp(logs), losses
