"""PPO (Schulman et al. 2017), with a value network that sees the true state.

In self-play, a penalty holds the policy near its own moving average, which damps the cycles of
plain PPO around an equilibrium. That is magnetic mirror descent (Sokota et al. 2023).
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from copy import deepcopy
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from sparring.bots.champion.features import INPUT_SIZE
from sparring.bots.champion.training.rounds import Samples, advantages_of
from sparring.bots.champion.weights import POLICY_WIDTHS, VALUE_WIDTHS, Weights
from sparring.bots.common.devices import quickest_dtype
from sparring.fightingice.networks import Floats

MINIBATCHES = 4
CLIP = 0.2
WEIGHT_DECAY = 0.02
POLICY_SHARE, VALUE_SHARE = 0.4, 0.3
"""About these shares of the samples are learnt from. The rest would add little to the gradient."""
_LEAST_PRIORITY = 0.25
"""It is added to each sample's priority, in units of the mean, to bound the importance weights."""
_CPU_CHUNK, _GPU_CHUNK = 1024, 1 << 20
"""The rows in one pass. On a processor, they must fit in its cache."""
_ILLEGAL = -1e4
_FLOATS = np.dtype((np.float32, INPUT_SIZE))


class PpoParams(NamedTuple):
    """The hyperparameters of one update."""

    lr: float
    ent_coef: float
    magnet_coef: float = 0.0
    """The weight of the policy's KL divergence from its moving average."""
    barrier_coef: float = 0.0
    """The weight of each legal action's log-probability. Unlike entropy, it lets none die out."""
    average_rate: float = 1.0
    """How far the moving average then moves toward the new weights."""


class RolloutBatch(NamedTuple):
    """The samples that are learnt from, as tensors, each with an importance weight."""

    state: Tensor
    returns: Tensor
    state_weight: Tensor
    """These three are for the value network, and the rest for the policy."""
    obs: Tensor
    mask: Tensor
    choice: Tensor
    prob: Tensor
    advantage: Tensor
    weight: Tensor


def fresh_weights(rng: np.random.Generator) -> Weights:
    """Return untrained weights, whose policy is close to uniform."""

    def vector(widths: tuple[int, ...]) -> Floats:
        parts = []
        for inputs, outputs in pairwise(widths):
            spread = (2 / inputs) ** 0.5 * (0.01 if outputs == widths[-1] else 1)
            parts += [rng.normal(0, spread, inputs * outputs), np.zeros(outputs)]
        return np.concatenate(parts, dtype=np.float32)

    return Weights(vector(POLICY_WIDTHS), vector(VALUE_WIDTHS))


class _WithoutBfloat16(TorchFunctionMode):  # type: ignore[misc]
    """Keeps Muon in float32. It asks for bfloat16 even where that is many times slower."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return args[0].clone() if func is Tensor.bfloat16 else func(*args, **(kwargs or {}))


class TorchNetwork:
    """A network, its moving average, and its optimisers: Muon for hidden weights, else Adam."""

    def __init__(
        self, vector: Floats, average: Floats, widths: tuple[int, ...], device: str
    ) -> None:
        layers = [nn.Linear(*pair) for pair in pairwise(widths)]
        modules = [each for layer in layers for each in (layer, nn.ReLU(inplace=True))]
        self._model = nn.Sequential(*modules[:-1])
        self._average = deepcopy(self._model).requires_grad_(False)
        for model, numbers in (self._model, vector), (self._average, average):
            nn.utils.vector_to_parameters(torch.tensor(numbers), model.parameters())
            model.to(device)
        self.device, self.chunk = device, _CPU_CHUNK if device == "cpu" else _GPU_CHUNK
        self.precision = quickest_dtype(device)
        hidden = [layer.weight for layer in layers[:-1]]
        others = [layers[-1].weight, *(layer.bias for layer in layers)]
        self._optimisers = (
            torch.optim.Muon(
                hidden, weight_decay=WEIGHT_DECAY, momentum=0.9, adjust_lr_fn="match_rms_adamw"
            ),
            torch.optim.Adam(others, betas=(0.9, 0.99)),
        )

    def __call__(self, obs: Tensor, averaged: bool = False) -> Tensor:
        """Run the network, or its moving average. The last layer is computed in float32."""
        *layers, last = self._average if averaged else self._model
        with torch.autocast(self.device, torch.bfloat16, self.precision == torch.bfloat16):
            for layer in layers:
                obs = layer(obs)
        return last(obs.float())

    def vector(self, averaged: bool = False) -> Floats:
        """Return a copy of the parameters, or of their moving average, as one vector."""
        model = self._average if averaged else self._model
        vector: Floats = nn.utils.parameters_to_vector(model.parameters()).numpy(force=True)
        return vector

    def train_epoch(
        self, loss_on: Callable[[Tensor], Tensor], order: Tensor, params: PpoParams
    ) -> None:
        """Train for one epoch over the rows in `order`. `loss_on` sums the loss over some rows."""
        for rows in order.to(self.device).chunk(MINIBATCHES):
            self._model.zero_grad()
            for chunk in rows.split(self.chunk):
                (loss_on(chunk) / len(rows)).backward()
            nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
            for optimiser in self._optimisers:
                optimiser.param_groups[0]["lr"] = params.lr
                with _WithoutBfloat16() if self.precision == torch.float32 else nullcontext():
                    optimiser.step()
        for average, now in zip(self._average.parameters(), self._model.parameters(), strict=True):
            average.lerp_(now.detach(), params.average_rate)

    def moments(self) -> dict[str, Any]:
        """Return the optimisers' state as named arrays."""
        return {
            f"{number} {place} {name}": value.numpy(force=True)
            for number, optimiser in enumerate(self._optimisers)
            for place, state in optimiser.state_dict()["state"].items()
            for name, value in state.items()
        }

    def load_moments(self, moments: dict[str, Any]) -> None:
        """Restore the optimisers' state from what `moments` returned."""
        states = [optimiser.state_dict() for optimiser in self._optimisers]
        for key, value in moments.items():
            number, place, name = key.split()
            states[int(number)]["state"].setdefault(int(place), {})[name] = torch.tensor(value)
        for optimiser, state in zip(self._optimisers, states, strict=True):
            optimiser.load_state_dict(state)


def subsample(priorities: Floats, share: float, rng: np.random.Generator) -> tuple[Any, Floats]:
    """Draw about a share of the rows by priority, with weights that keep their sums unbiased."""
    relative = priorities / (priorities.mean() + 1e-12) + _LEAST_PRIORITY
    chances = np.minimum(share * relative / relative.mean(), 1)
    rows = np.flatnonzero(rng.random(len(chances)) < chances)
    return rows, 1 / chances[rows]


def _scaled_by_game(advantages: Floats, games: Any) -> Floats:
    """Even out the games' spreads, or characters with endless combos would drown out the others."""
    squares = np.square(advantages)
    variances = np.bincount(games, squares) / np.bincount(games) + squares.mean() / 4 + 1e-12
    scaled: Floats = advantages / np.sqrt(variances, dtype=np.float32)[games]
    return scaled


class PpoLearner:
    """The policy and value networks that PPO trains, and their moving averages."""

    def __init__(self, weights: Weights, average: Weights, device: str) -> None:
        self.weights = weights
        self.policy = TorchNetwork(weights.policy, average.policy, POLICY_WIDTHS, device)
        self.value = TorchNetwork(weights.value, average.value, VALUE_WIDTHS, device)

    def average(self) -> Weights:
        """Return the moving average of the weights, which plays better than the latest."""
        return Weights(self.policy.vector(averaged=True), self.value.vector(averaged=True))

    def make_batch(self, samples: Samples, rng: np.random.Generator) -> RolloutBatch:
        """Compute the rounds' advantages, and copy out the samples with the largest gradients."""
        states = samples["state"].view(_FLOATS)
        with torch.no_grad():
            chunks = torch.from_numpy(states).split(self.value.chunk)
            values = torch.cat([self.value(it.to(self.value.device))[:, 0] for it in chunks])
        values = values.numpy(force=True)
        advantages = advantages_of(samples, values)
        returns, advantages = values + advantages, _scaled_by_game(advantages, samples["game"])
        kept, state_weights = subsample(abs(advantages), VALUE_SHARE, rng)
        chosen = np.flatnonzero(samples["chosen"])
        gradients = abs(advantages[chosen]) * (1 - samples["prob"][chosen])
        rows, weights = subsample(gradients, POLICY_SHARE, rng)
        rows = chosen[rows]
        columns = (
            *(states[kept], returns[kept], state_weights),
            *(samples["obs"].view(_FLOATS)[rows], samples["mask"][rows].astype(bool)),
            *(samples["choice"][rows].astype(np.int64), samples["prob"][rows]),
            *(advantages[rows], weights),
        )
        return RolloutBatch(*(torch.from_numpy(it).to(self.value.device) for it in columns))

    def learn(
        self,
        parts: Sequence[RolloutBatch],
        params: PpoParams,
        rng: np.random.Generator,
        threads: Executor,
    ) -> float:
        """Update both networks in parallel, and return the policy's mean entropy."""
        batch = RolloutBatch(*map(torch.cat, zip(*parts, strict=True)))
        weights, state_weights = (it / it.mean() for it in (batch.weight, batch.state_weight))
        advantages = batch.advantage - (weights * batch.advantage).mean()
        advantages /= (weights * advantages.square()).mean().sqrt() + 1e-6
        entropies = []

        def policy_loss(rows: Tensor) -> Tensor:
            obs, illegal, advantage = batch.obs[rows], ~batch.mask[rows], advantages[rows]
            logprobs = self.policy(obs).masked_fill(illegal, _ILLEGAL).log_softmax(1)
            probs = logprobs.exp()
            ratio = probs.gather(1, batch.choice[rows, None])[:, 0] / batch.prob[rows]
            gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            entropy = -(probs * logprobs).sum(1)
            entropies.append(weights[rows] @ entropy.detach())
            gain += params.ent_coef * entropy
            gain += params.barrier_coef * logprobs.masked_fill(illegal, 0).sum(1)
            if params.magnet_coef:
                magnet = self.policy(obs, averaged=True).masked_fill(illegal, _ILLEGAL)
                gain -= params.magnet_coef * (probs * (logprobs - magnet.log_softmax(1))).sum(1)
            return -weights[rows] @ gain

        def value_loss(rows: Tensor) -> Tensor:
            errors = self.value(batch.state[rows])[:, 0] - batch.returns[rows]
            return state_weights[rows] @ errors.square()

        policy_rows = torch.from_numpy(rng.permutation(len(batch.obs)))
        value_rows = torch.from_numpy(rng.permutation(len(batch.state)))
        policy_job = threads.submit(self.policy.train_epoch, policy_loss, policy_rows, params)
        value_job = threads.submit(self.value.train_epoch, value_loss, value_rows, params)
        for job in (policy_job, value_job):
            job.result()
        self.weights = Weights(self.policy.vector(), self.value.vector())
        return float(sum(entropies)) / len(batch.obs)
