"""Gradient steps toward the teacher's probabilities, on the latest labelled states."""

import numpy as np
import torch

from sparring.bots.tuned_llm.model import FightingModel, Tensors
from sparring.bots.tuned_llm.prompt import ANSWERS, FIELDS
from sparring.bots.tuned_llm.training.games import Questions
from sparring.bots.tuned_llm.training.settings import TrainingSettings
from sparring.bots.tuned_llm.training.soap import soap_direction
from sparring.core import InputError

KEPT_BATCHES = 100
"""The replay buffer's size. A game's states come in order, so it spans whole rounds."""
_LEAST_SCALE = 0.02


class Learner:
    """A model with its optimiser and its replay buffer."""

    def __init__(self, model: FightingModel, settings: TrainingSettings) -> None:
        self._model, self._settings, self._added = model, settings, 0
        size, device = KEPT_BATCHES * settings.batch, model.device
        self._words = torch.zeros(size, 1 + len(FIELDS), dtype=torch.int64, device=device)
        self._probs = torch.zeros(size, len(ANSWERS), device=device)
        # Models differ tenfold in the size of their weights, so each weight has a rate to match.
        self._weights = model.trained()
        self._rates = {
            name: settings.rate * max(weight.detach().square().mean().sqrt().item(), _LEAST_SCALE)
            for name, weight in self._weights.items()
        }
        self._states: dict[str, Tensors] = {name: {} for name in self._weights}

    def remember(self, questions: Questions) -> None:
        """Add labelled states, in place of the oldest."""
        device, count = self._model.device, len(questions.words)
        places = torch.arange(self._added, self._added + count, device=device) % len(self._words)
        self._words[places] = torch.from_numpy(questions.words).to(device)
        self._probs[places] = torch.from_numpy(questions.probs).to(device)
        self._added += count

    def step(self, number: int, share_of_rate: float, rng: np.random.Generator) -> torch.Tensor:
        """Learn from one batch, and return its divergence from the teacher, in nats."""
        drawn = rng.integers(min(self._added, len(self._words)), size=self._settings.batch)
        rows = torch.from_numpy(drawn).to(self._model.device)
        # Illegal answers are not masked, so that the model also learns to avoid them.
        logprobs = self._model.logits(self._words[rows]).log_softmax(-1)
        loss = torch.nn.functional.kl_div(logprobs, self._probs[rows], reduction="batchmean")
        loss.backward()
        if not torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0).isfinite():
            raise InputError("Training diverged: lower --rate. What was last saved is whole.")
        for name, weight in self._weights.items():
            if weight.grad is not None:
                direction = soap_direction(weight.grad, self._states[name], number)
                weight.detach().sub_(direction, alpha=share_of_rate * self._rates[name])
                weight.grad = None
        return loss.detach()

    def state(self) -> Tensors:
        """The trained weights and the optimiser's state, by name."""
        return {
            f"{name} {part}": tensor
            for name, weight in self._weights.items()
            for part, tensor in {"weight": weight.detach(), **self._states[name]}.items()
        }

    def restore(self, tensors: Tensors) -> None:
        """Go back to a `state`."""
        for key, tensor in tensors.items():
            name, _, part = key.partition(" ")
            self._states[name][part] = tensor.to(self._model.device)
        for name, weight in self._weights.items():
            weight.detach().copy_(self._states[name].pop("weight"))
