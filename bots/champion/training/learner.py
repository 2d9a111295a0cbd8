"""PPO (Schulman et al. 2017), with a value network that sees the true state."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from sparring.bots.champion.features import SENSES
from sparring.bots.champion.training.rounds import Samples, advantages_of
from sparring.bots.champion.weights import POLICY_WIDTHS, VALUE_WIDTHS, Weights
from sparring.fightingice.networks import Floats

MINIBATCHES = 8
CLIP = 0.2
WEIGHT_DECAY = 0.02
_CHUNK = 4096
_ILLEGAL = -1e4
_FLOATS = np.dtype((np.float32, SENSES))


class Pace(NamedTuple):
    """The learning rate and the entropy coefficient of one update."""

    rate: float
    entropy_bonus: float


class Lesson(NamedTuple):
    """Samples as tensors. `state` and `returns` cover all samples, and the rest only decisions."""

    truth: Tensor
    returns: Tensor
    seen: Tensor
    mask: Tensor
    choice: Tensor
    chance: Tensor
    advantage: Tensor


def best_device() -> str:
    """Return "cuda" if there is a GPU. Apple's is not used, as two threads cannot share it."""
    return "cuda" if torch.cuda.is_available() else "cpu"


def fresh_weights(rng: np.random.Generator) -> Weights:
    """Return untrained weights, whose policy is close to uniform."""

    def vector(widths: tuple[int, ...]) -> Floats:
        parts = []
        for inputs, outputs in pairwise(widths):
            spread = (2 / inputs) ** 0.5 * (0.01 if outputs == widths[-1] else 1)
            parts += [rng.normal(0, spread, inputs * outputs), np.zeros(outputs)]
        return np.concatenate(parts, dtype=np.float32)

    return Weights(vector(POLICY_WIDTHS), vector(VALUE_WIDTHS))


class Trainee:
    """A network and its optimisers: Muon for the hidden layers' weights, and Adam for the rest."""

    def __init__(self, vector: Floats, widths: tuple[int, ...], device: str) -> None:
        layers = [nn.Linear(*pair) for pair in pairwise(widths)]
        modules = [each for layer in layers for each in (layer, nn.ReLU(inplace=True))]
        self._model = nn.Sequential(*modules[:-1])
        nn.utils.vector_to_parameters(torch.tensor(vector), self._model.parameters())
        self._model.to(device)
        self.device = device
        # bfloat16 is three times as fast where the hardware has it, and far slower where not.
        has_it = device != "cpu" or torch.cpu.get_capabilities().get("avx512_bf16")
        self.precision = torch.bfloat16 if has_it else torch.float32
        hidden = [layer.weight for layer in layers[:-1]]
        others = [layers[-1].weight, *(layer.bias for layer in layers)]
        self._optimisers = (
            torch.optim.Muon(
                hidden, weight_decay=WEIGHT_DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw"
            ),
            torch.optim.Adam(others, betas=(0.9, 0.99)),
        )

    def __call__(self, senses: Tensor) -> Tensor:
        """Run the network. The last layer is computed in float32."""
        with torch.autocast(self.device, torch.bfloat16, self.precision == torch.bfloat16):
            hidden = self._model[:-1](senses)
        return self._model[-1](hidden.float())

    def vector(self) -> Floats:
        """Return a copy of the parameters as one vector."""
        vector: Floats = nn.utils.parameters_to_vector(self._model.parameters()).numpy(force=True)
        return vector

    def descend(self, loss_on: Callable[[Tensor], Tensor], order: Tensor, rate: float) -> None:
        """Train for one epoch over the rows in `order`. `loss_on` sums the loss over some rows."""
        for rows in order.to(self.device).chunk(MINIBATCHES):
            self._model.zero_grad()
            for few in rows.split(_CHUNK):
                (loss_on(few) / len(rows)).backward()
            nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
            for optimiser in self._optimisers:
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()

    def moments(self) -> dict[str, Any]:
        """Return the optimisers' state as named arrays."""
        return {
            f"{number} {place} {name}": value.numpy(force=True)
            for number, optimiser in enumerate(self._optimisers)
            for place, state in optimiser.state_dict()["state"].items()
            for name, value in state.items()
        }

    def recall(self, moments: dict[str, Any]) -> None:
        """Restore the optimisers' state from what `moments` returned."""
        states = [optimiser.state_dict() for optimiser in self._optimisers]
        for key, value in moments.items():
            number, place, name = key.split()
            states[int(number)]["state"].setdefault(int(place), {})[name] = torch.tensor(value)
        for optimiser, state in zip(self._optimisers, states, strict=True):
            optimiser.load_state_dict(state)


class PpoLearner:
    """The policy and value networks that PPO trains."""

    def __init__(self, weights: Weights, device: str) -> None:
        self.weights = weights
        self.policy = Trainee(weights.policy, POLICY_WIDTHS, device)
        self.value = Trainee(weights.value, VALUE_WIDTHS, device)

    def lesson_from(self, samples: Samples) -> Lesson:
        """Compute advantages and returns for whole rounds. The result is a copy of the samples."""
        device, precision = self.value.device, self.value.precision

        def column(name: str) -> Tensor:
            return torch.from_numpy(samples[name])

        def senses(name: str) -> Tensor:
            return torch.from_numpy(samples[name].view(_FLOATS)).to(device, precision, copy=True)

        truth, chosen = senses("truth"), column("chosen").nonzero()[:, 0]
        with torch.no_grad():
            values = torch.cat([self.value(few)[:, 0] for few in truth.split(_CHUNK)])
        advantages = torch.from_numpy(advantages_of(samples, values.numpy(force=True)))
        return Lesson(
            truth,
            values + advantages.to(device),
            senses("seen")[chosen.to(device)],
            column("mask")[chosen].bool().to(device),
            column("choice")[chosen].long().to(device),
            column("chance")[chosen].to(device),
            advantages[chosen].to(device),
        )

    def learn(
        self, parts: Sequence[Lesson], pace: Pace, rng: np.random.Generator, threads: Executor
    ) -> float:
        """Update both networks in parallel, and return the policy's mean entropy."""
        lesson = Lesson(*map(torch.cat, zip(*parts, strict=True)))
        advantages = (lesson.advantage - lesson.advantage.mean()) / (lesson.advantage.std() + 1e-6)
        entropies = []

        def policy_loss(rows: Tensor) -> Tensor:
            logits = self.policy(lesson.seen[rows]).masked_fill(~lesson.mask[rows], _ILLEGAL)
            log_chances = logits.log_softmax(1)
            chances, advantage = log_chances.exp(), advantages[rows]
            ratio = chances.gather(1, lesson.choice[rows, None])[:, 0] / lesson.chance[rows]
            gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            entropy = -(chances * log_chances).sum()
            entropies.append(entropy.detach())
            return -gain.sum() - pace.entropy_bonus * entropy

        def value_loss(rows: Tensor) -> Tensor:
            return (self.value(lesson.truth[rows])[:, 0] - lesson.returns[rows]).square().sum()

        policy_rows = torch.from_numpy(rng.permutation(len(lesson.seen)))
        value_rows = torch.from_numpy(rng.permutation(len(lesson.truth)))
        policy_job = threads.submit(self.policy.descend, policy_loss, policy_rows, pace.rate)
        value_job = threads.submit(self.value.descend, value_loss, value_rows, pace.rate)
        for job in (policy_job, value_job):
            job.result()
        self.weights = Weights(self.policy.vector(), self.value.vector())
        return float(sum(entropies)) / len(lesson.seen)
