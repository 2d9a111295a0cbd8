"""The game's audio: which sounds start on each frame, and how they are mixed."""

from sparring.fightingice.sound.clips import (
    FRAME_SAMPLES,
    LOOPS,
    SAMPLE_RATE,
    SOUND_NAMES,
    Bank,
    Clip,
    Wave,
    new_bank,
)
from sparring.fightingice.sound.generator import Generator, Source, trigger_sounds
from sparring.fightingice.sound.mixer import mix, pan

__all__ = [
    "FRAME_SAMPLES",
    "LOOPS",
    "SAMPLE_RATE",
    "SOUND_NAMES",
    "Bank",
    "Clip",
    "Generator",
    "Source",
    "Wave",
    "mix",
    "new_bank",
    "pan",
    "trigger_sounds",
]
