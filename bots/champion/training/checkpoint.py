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
    VERSION,
    Weights,
    checked_vector,
)
from sparring.core import InputError
from sparring.core.store import FileFormat, load_arrays, save_arrays

KIND = "champion's checkpoint"
FORMAT = FileFormat(KIND, VERSION)
Moments = dict[str, Any]
Metrics = dict[str, float]
"""The mean results of one update, by name."""


@dataclass
class TrainingCheckpoint:
    """Everything that the next update depends on."""

    identity: dict[str, Any]
    """The settings that a run must share in order to go on from here."""
    weights: Weights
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
    save_arrays(path, FORMAT, header, policies=policies, value=state.weights.value, **moments)


def load_checkpoint(path: Path, identity: dict[str, Any]) -> TrainingCheckpoint:
    """Read a checkpoint. Raises InputError if it is damaged, or from a run with other settings."""
    header, _ = load_arrays(path, FORMAT, _CheckpointHeader)
    for name, wanted in identity.items():
        if (found := header.identity.get(name)) != wanted:
            raise InputError(
                f"{path} is the checkpoint of a run whose {name} is {found}, not {wanted}."
                " Give that run's settings to go on with it, or choose another --out."
            )
    _, (policies, value, *stored) = load_arrays(
        path, FORMAT, _CheckpointHeader, "policies", "value", *header.moments
    )
    value = checked_vector(value, VALUE_WIDTHS, path)
    weights, *frozen = (Weights(checked_vector(it, POLICY_WIDTHS, path), value) for it in policies)
    moments: tuple[Moments, Moments] = {}, {}
    for key, moment in zip(header.moments, stored, strict=True):
        network, name = key.split(maxsplit=1)
        moments[int(network)][name] = moment
    opponents = zip(frozen, header.rivals, strict=True)
    pool = OpponentPool([Snapshot(kind, it, win_rate) for it, (kind, win_rate) in opponents])
    return TrainingCheckpoint(identity, weights, moments, pool, header.history)
