"""A sound set as data: a clip for each sound that can start, and perhaps music."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sparring.fightingice.rules.actions import Action

SAMPLE_RATE = 48_000
_MOVEMENTS = range(Action.FORWARD_WALK, Action.AIR)
NAMES = (
    *(action.name for action in Action if action in _MOVEMENTS or action >= Action.LANDING),
    *("HitA", "HitB", "WeakGuard", "BorderAlert", "Heartbeat", "EnergyCharge"),
)
"""The sounds that can start. A folder has a `.wav` file of each name."""


@dataclass(frozen=True, eq=False)
class Clip:
    """One sound."""

    samples: NDArray[np.float32]
    """Values from -1 to 1. Stereo music has a column for each channel; all else is mono."""
    rate: int = SAMPLE_RATE


@dataclass(frozen=True, eq=False)
class SoundSet:
    """What a game sounds like."""

    name: str
    """What `--sounds` takes to find it: "own", "official" or a folder."""
    clips: Mapping[str, Clip]
    """The sound effects, by name."""
    music: Clip | None = None

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the effects, whatever the music is and however the files were tagged."""
        digest = hashlib.sha256()
        for name in NAMES:
            clip = self.clips[name]
            digest.update(f"{name} {clip.rate} {len(clip.samples)}".encode())
            digest.update(clip.samples.astype("<f4").tobytes())
        return digest.hexdigest()[:16]

    def with_music(self, music: Clip | None) -> "SoundSet":
        """The same effects, with other music or none."""
        return replace(self, music=music)


def clip_of(wave: NDArray[np.float64]) -> Clip:
    """A clip with the values that a 16-bit file of this wave would hold."""
    steps = np.rint(wave * 32768).clip(-32768, 32767).astype(np.int16)
    return Clip(steps.astype(np.float32) / np.float32(32768))
