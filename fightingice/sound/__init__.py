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
from sparring.fightingice.sound.echoes import IS_SHOT, arm_slot
from sparring.fightingice.sound.generator import (
    SOURCES,
    FighterSounds,
    Generator,
    Role,
    Source,
    trigger_sounds,
)
from sparring.fightingice.sound.mixer import MUSIC_GAIN, add_clip, mix, pan

__all__ = [
    "FRAME_SAMPLES",
    "IS_SHOT",
    "LOOPS",
    "MUSIC_GAIN",
    "SAMPLE_RATE",
    "SOUND_NAMES",
    "SOURCES",
    "Bank",
    "Clip",
    "FighterSounds",
    "Generator",
    "Role",
    "Source",
    "Wave",
    "add_clip",
    "arm_slot",
    "mix",
    "new_bank",
    "pan",
    "trigger_sounds",
]
