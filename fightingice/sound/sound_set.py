"""A sound set as data: a recording of each sound that can start, and perhaps music."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sparring.fightingice.sound.clips import SOUND_NAMES, Bank, Wave, new_bank

NAMES = tuple(sorted(SOUND_NAMES.values()))


@dataclass(frozen=True, eq=False)
class SoundSet:
    """What a game sounds like."""

    name: str
    """What `--sounds` takes to find it: "own", "official" or a folder."""
    waves: Mapping[str, Wave]
    """The sound effects, by name."""
    music: Wave | None = None

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the effects, whatever the music is and however the files were tagged."""
        return _digest(self.waves[name] for name in NAMES)

    @cached_property
    def digest(self) -> str:
        """Identifies the effects and the music."""
        return self.fingerprint + (_digest([self.music]) if self.music else "")

    @cached_property
    def bank(self) -> Bank:
        """The set as the mixer takes it."""
        return new_bank(self.waves, self.music)

    def with_music(self, music: Wave | None) -> "SoundSet":
        """The same effects, with other music or none."""
        return replace(self, music=music)


def _digest(waves: Iterable[Wave]) -> str:
    digest = hashlib.sha256()
    for samples, rate in waves:
        digest.update(f"{rate} {samples.size}".encode())
        digest.update(np.ascontiguousarray(samples, "<f4").data)
    return digest.hexdigest()[:16]
