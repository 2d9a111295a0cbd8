"""Trains both parts of the weights."""

from collections.abc import Callable

import numpy as np

from sparring.bots.blind.settings import BlindSettings
from sparring.bots.blind.training.fitting import learn_coefficients
from sparring.bots.blind.training.prior import learn_prior
from sparring.bots.blind.training.quizzes import QuizMaker
from sparring.bots.blind.weights import BlindOrigin, Weights
from sparring.fightingice import Rules, SoundSet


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
