"""Gradient steps toward the teacher's probabilities, on the latest labelled states."""

import numpy as np
import torch

from sparring.bots.tuned_llm.model import FightingModel, Tensors
from sparring.bots.tuned_llm.prompt import ANSWERS, FIELDS
from sparring.bots.tuned_llm.training.games import Questions
from sparring.bots.tuned_llm.training.settings import TrainingSettings

KEPT_BATCHES = 256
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
        groups = [
            {"params": [it], "scale": max(it.detach().square().mean().sqrt().item(), _LEAST_SCALE)}
            for it in model.trained().values()
        ]
        self._optimiser = torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)

    def remember(self, questions: Questions) -> None:
        """Add labelled states, in place of the oldest."""
        device, count = self._model.device, len(questions.words)
        places = torch.arange(self._added, self._added + count, device=device) % len(self._words)
        self._words[places] = torch.from_numpy(questions.words).to(device)
        self._probs[places] = torch.from_numpy(questions.probs).to(device)
        self._added += count

    def step(self, share_of_rate: float, rng: np.random.Generator) -> torch.Tensor:
        """Learn from one batch, and return its divergence from the teacher, in nats."""
        drawn = rng.integers(min(self._added, len(self._words)), size=self._settings.batch)
        rows = torch.from_numpy(drawn).to(self._model.device)
        # Illegal answers are not masked, so that the model also learns to avoid them.
        logprobs = self._model.logits(self._words[rows]).log_softmax(-1)
        loss = torch.nn.functional.kl_div(logprobs, self._probs[rows], reduction="batchmean")
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self._model.trained().values(), 1.0)
        for group in self._optimiser.param_groups:
            group["lr"] = self._settings.rate * share_of_rate * group["scale"]
        self._optimiser.step()
        self._optimiser.zero_grad()
        return loss.detach()

    def state(self) -> Tensors:
        """The trained weights and the optimiser's moments, by name."""
        tensors = {f"weight {name}": it.detach() for name, it in self._model.trained().items()}
        for place, moments in self._optimiser.state_dict()["state"].items():
            tensors |= {f"moment {place} {name}": it for name, it in moments.items()}
        return tensors

    @torch.no_grad()
    def restore(self, tensors: Tensors) -> None:
        """Go back to a `state`."""
        for name, weight in self._model.trained().items():
            weight.copy_(tensors[f"weight {name}"])
        state = self._optimiser.state_dict()
        for key, moment in tensors.items():
            if key.startswith("moment "):
                _, place, name = key.split()
                state["state"].setdefault(int(place), {})[name] = moment
        self._optimiser.load_state_dict(state)
