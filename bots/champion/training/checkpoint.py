"""A training run between two updates, and the file that holds one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from sparring.bots.champion.training.league import OpponentPool, Snapshot
from sparring.bots.champion.weights import (
    POLICY_WIDTHS,
    VALUE_WIDTHS,
    Weights,
    checked_vector,
)
from sparring.core import InputError
from sparring.core.store import FileFormat, load_arrays, save_arrays

KIND = "champion's checkpoint"
_AVERAGE = "average policy", "average value"
Moments = dict[str, Any]
Metrics = dict[str, float]
"""The mean results of one update, by name."""


def _with_average(content: Any) -> Any:
    """Version 1 had no moving average, and no choice of styles."""
    content["average policy"], content["average value"] = content["policies"][0], content["value"]
    identity = content["label"]["identity"]
    identity["style"] = "speedrunning" if identity["against"] == "mcts" else "usual"
    return content


FORMAT = FileFormat(KIND, 2, {2: _with_average})


@dataclass
class TrainingCheckpoint:
    """Everything that the next update depends on."""

    identity: dict[str, Any]
    """The settings that a run must share in order to go on from here."""
    weights: Weights
    average: Weights
    """The moving average of `weights`, which is the run's result."""
    moments: tuple[Moments, Moments]
    """The optimiser states of the policy and of the value network."""
    league: OpponentPool
    history: list[Metrics]

    @property
    def update(self) -> int:
        """The number of updates done."""
        return len(self.history)


class _CheckpointHeader(msgspec.Struct):
    identity: dict[str, Any]
    moments: list[str]
    rivals: list[tuple[str, float]]
    history: list[Metrics]


def save_checkpoint(path: Path, state: TrainingCheckpoint) -> None:
    """Write a checkpoint. The previous one is replaced only once the new one is complete."""
    snapshots = state.league.snapshots
    moments = {
        f"{network} {name}": moment
        for network, each in enumerate(state.moments)
        for name, moment in each.items()
    }
    win_rates = [(each.kind, each.win_rate) for each in snapshots]
    header = _CheckpointHeader(state.identity, list(moments), win_rates, state.history)
    policies = np.stack([state.weights.policy, *(each.weights.policy for each in snapshots)])
    average = dict(zip(_AVERAGE, (state.average.policy, state.average.value), strict=True))
    arrays = {"policies": policies, "value": state.weights.value, **average, **moments}
    save_arrays(path, FORMAT, header, **arrays)


def load_checkpoint(path: Path, identity: dict[str, Any]) -> TrainingCheckpoint:
    """Read a checkpoint. Raises InputError if it is damaged, or from a run with other settings."""
    header, _ = load_arrays(path, FORMAT, _CheckpointHeader)
    for name, wanted in identity.items():
        if (found := header.identity.get(name)) != wanted:
            raise InputError(
                f"{path} is the checkpoint of a run whose {name} is {found}, not {wanted}."
                " Give that run's settings to go on with it, or choose another --out."
            )
    _, (policies, value, mean_policy, mean_value, *stored) = load_arrays(
        path, FORMAT, _CheckpointHeader, "policies", "value", *_AVERAGE, *header.moments
    )
    value = checked_vector(value, VALUE_WIDTHS, path)
    weights, *frozen = (Weights(checked_vector(it, POLICY_WIDTHS, path), value) for it in policies)
    average = Weights(
        checked_vector(mean_policy, POLICY_WIDTHS, path),
        checked_vector(mean_value, VALUE_WIDTHS, path),
    )
    moments: tuple[Moments, Moments] = {}, {}
    for key, moment in zip(header.moments, stored, strict=True):
        network, name = key.split(maxsplit=1)
        moments[int(network)][name] = moment
    opponents = zip(frozen, header.rivals, strict=True)
    pool = OpponentPool([Snapshot(kind, it, win_rate) for it, (kind, win_rate) in opponents])
    return TrainingCheckpoint(identity, weights, average, moments, pool, header.history)
