"""Fits the noise model so that the likelihood picks the sound that was really played."""

from collections.abc import Callable

import numpy as np

from sparring.bots.blind.noise import (
    BAND_EDGES,
    COEFFICIENTS_SHAPE,
    precision_of,
)
from sparring.bots.blind.spectra import (
    BINS,
    Floats,
)
from sparring.bots.blind.training.quizzes import Quiz, QuizMaker

_RATE, _FIRST_LOG, _LARGEST_LOG = 0.08, -1.5, 10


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
    logs, losses = np.full(COEFFICIENTS_SHAPE, _FIRST_LOG, np.float32), []
    mean, square = np.zeros_like(logs), np.zeros_like(logs)
    for update in range(1, updates + 1):
        loss, gradient = loss_and_gradient(np.exp(logs), maker.make())
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient**2 - square)
        direction = mean / (1 - 0.9**update) / np.sqrt(square / (1 - 0.99**update) + 1e-12)
        logs = (logs - _RATE * (1 - update / updates) * direction).clip(-_LARGEST_LOG, _LARGEST_LOG)
        losses.append(loss)
        advance(1)
    return np.exp(logs), losses
