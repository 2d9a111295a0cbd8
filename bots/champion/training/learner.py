"""PPO (Schulman et al. 2017), with a value network that sees the true state."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from sparring.bots.champion.features import INPUT_SIZE
from sparring.bots.champion.training.rounds import Samples, advantages_of
from sparring.bots.champion.weights import POLICY_WIDTHS, VALUE_WIDTHS, Weights
from sparring.fightingice.networks import Floats

MINIBATCHES = 8
CLIP = 0.2
WEIGHT_DECAY = 0.02
_CHUNK = 4096
_ILLEGAL = -1e4
_FLOATS = np.dtype((np.float32, INPUT_SIZE))


class PpoParams(NamedTuple):
    """The learning rate and the entropy coefficient of one update."""

    lr: float
    ent_coef: float


class RolloutBatch(NamedTuple):
    """Samples as tensors. `state` and `returns` cover all samples, and the rest only decisions."""

    state: Tensor
    returns: Tensor
    obs: Tensor
    mask: Tensor
    choice: Tensor
    prob: Tensor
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


class _WithoutBfloat16(TorchFunctionMode):  # type: ignore[misc]
    """Keeps Muon in float32. It asks for bfloat16 even where that is many times slower."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return args[0].clone() if func is Tensor.bfloat16 else func(*args, **(kwargs or {}))


class TorchNetwork:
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

    def __call__(self, obs: Tensor) -> Tensor:
        """Run the network. The last layer is computed in float32."""
        with torch.autocast(self.device, torch.bfloat16, self.precision == torch.bfloat16):
            hidden = self._model[:-1](obs)
        return self._model[-1](hidden.float())

    def vector(self) -> Floats:
        """Return a copy of the parameters as one vector."""
        vector: Floats = nn.utils.parameters_to_vector(self._model.parameters()).numpy(force=True)
        return vector

    def train_epoch(self, loss_on: Callable[[Tensor], Tensor], order: Tensor, lr: float) -> None:
        """Train for one epoch over the rows in `order`. `loss_on` sums the loss over some rows."""
        for rows in order.to(self.device).chunk(MINIBATCHES):
            self._model.zero_grad()
            for chunk in rows.split(_CHUNK):
                (loss_on(chunk) / len(rows)).backward()
            nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
            for optimiser in self._optimisers:
                optimiser.param_groups[0]["lr"] = lr
                with _WithoutBfloat16() if self.precision == torch.float32 else nullcontext():
                    optimiser.step()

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


class PpoLearner:
    """The policy and value networks that PPO trains."""

    def __init__(self, weights: Weights, device: str) -> None:
        self.weights = weights
        self.policy = TorchNetwork(weights.policy, POLICY_WIDTHS, device)
        self.value = TorchNetwork(weights.value, VALUE_WIDTHS, device)

    def make_batch(self, samples: Samples) -> RolloutBatch:
        """Compute advantages and returns for whole rounds. The result is a copy of the samples."""
        device, precision = self.value.device, self.value.precision

        def column(name: str) -> Tensor:
            return torch.from_numpy(samples[name])

        def inputs(name: str) -> Tensor:
            return torch.from_numpy(samples[name].view(_FLOATS)).to(device, precision, copy=True)

        state, chosen = inputs("state"), column("chosen").nonzero()[:, 0]
        with torch.no_grad():
            values = torch.cat([self.value(chunk)[:, 0] for chunk in state.split(_CHUNK)])
        advantages = torch.from_numpy(advantages_of(samples, values.numpy(force=True)))
        return RolloutBatch(
            state,
            values + advantages.to(device),
            inputs("obs")[chosen.to(device)],
            column("mask")[chosen].bool().to(device),
            column("choice")[chosen].long().to(device),
            column("prob")[chosen].to(device),
            advantages[chosen].to(device),
        )

    def learn(
        self,
        parts: Sequence[RolloutBatch],
        params: PpoParams,
        rng: np.random.Generator,
        threads: Executor,
    ) -> float:
        """Update both networks in parallel, and return the policy's mean entropy."""
        batch = RolloutBatch(*map(torch.cat, zip(*parts, strict=True)))
        advantages = (batch.advantage - batch.advantage.mean()) / (batch.advantage.std() + 1e-6)
        entropies = []

        def policy_loss(rows: Tensor) -> Tensor:
            logits = self.policy(batch.obs[rows]).masked_fill(~batch.mask[rows], _ILLEGAL)
            logprobs = logits.log_softmax(1)
            probs, advantage = logprobs.exp(), advantages[rows]
            ratio = probs.gather(1, batch.choice[rows, None])[:, 0] / batch.prob[rows]
            gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            entropy = -(probs * logprobs).sum()
            entropies.append(entropy.detach())
            return -gain.sum() - params.ent_coef * entropy

        def value_loss(rows: Tensor) -> Tensor:
            return (self.value(batch.state[rows])[:, 0] - batch.returns[rows]).square().sum()

        policy_rows = torch.from_numpy(rng.permutation(len(batch.obs)))
        value_rows = torch.from_numpy(rng.permutation(len(batch.state)))
        policy_job = threads.submit(self.policy.train_epoch, policy_loss, policy_rows, params.lr)
        value_job = threads.submit(self.value.train_epoch, value_loss, value_rows, params.lr)
        for job in (policy_job, value_job):
            job.result()
        self.weights = Weights(self.policy.vector(), self.value.vector())
        return float(sum(entropies)) / len(batch.obs)
