"""The modules and names of pyftg up to 2.0, made from the classes of 2.3."""

import sys
from enum import Enum
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from typing import Any, NoReturn

import numpy as np
import pyftg
from pyftg.models.attack_data import AttackData
from pyftg.models.character_data import CharacterData
from pyftg.models.fft_data import FFTData
from pyftg.models.hit_area import HitArea

from sparring import fightingice


def _numbered(ours: type[Enum]) -> Any:
    """Their values are numbers, where those of later versions are text."""
    members, module = {it.name: it.value for it in ours}, f"pyftg.enum.{ours.__name__.lower()}"
    return Enum(ours.__name__, members, module=module)


OldAction, OldState = _numbered(fightingice.Action), _numbered(fightingice.State)
BLACK_SCREEN = pyftg.ScreenData(bytes(96 * 64))
"""Engine 6 sent a small grey picture with each frame, so its AIs do not ask whether one came."""


class OldKey(pyftg.Key):  # type: ignore[misc]
    """Its argument is a key to copy."""

    def __init__(self, key: Any = None) -> None:
        super().__init__(*(getattr(key, name) for name in ("ABCURDL" if key else "")))


class OldCommandCenter(pyftg.CommandCenter):  # type: ignore[misc]
    """It takes commands before it has been given a frame."""

    def __init__(self) -> None:
        super().__init__()
        self.set_frame_data(pyftg.FrameData(), True)


class OldFftData:
    """A spectrum, under the old names."""

    def __init__(self, spectrum: FFTData) -> None:
        self.real_data_as_bytes = spectrum.real_data_bytes
        self.imaginary_data_as_bytes = spectrum.imaginary_data_bytes


class OldAudioData:
    """A frame's sound, under the old names."""

    def __init__(self, audio: pyftg.AudioData) -> None:
        self._audio = audio

    raw_data_as_bytes = property(lambda self: self._audio.raw_data_bytes)
    fft_data = property(lambda self: list(map(OldFftData, self._audio.fft_data)))
    spectrogram_data_as_bytes = property(lambda self: self._audio.spectrogram_data_bytes)

    def transform_data(self) -> None:
        """Set `raw_data` to the samples of each channel."""
        self.raw_data = np.frombuffer(self.raw_data_as_bytes, np.float32).reshape(2, -1)


class _Gateway:
    """An AI's file may import this for its launcher, which does not run here."""

    def __init__(self, *arguments: object, **named: object) -> NoReturn:
        raise RuntimeError('Start the Gateway only under `if __name__ == "__main__":`.')


_ENUMS = {"action": {"Action": OldAction}, "state": {"State": OldState}}
_STRUCTS = {
    "attack_data": {"AttackData": AttackData},
    "audio_data": {"AudioData": OldAudioData},
    "character_data": {"CharacterData": CharacterData},
    "command_center": {"CommandCenter": OldCommandCenter},
    "fft_data": {"FftData": OldFftData},
    "frame_data": {"FrameData": pyftg.FrameData},
    "game_data": {"GameData": pyftg.GameData},
    "hit_area": {"HitArea": HitArea},
    "key": {"Key": OldKey},
    "round_result": {"RoundResult": pyftg.RoundResult},
    "screen_data": {"ScreenData": pyftg.ScreenData},
}
_PACKAGES: dict[str, dict[str, dict[str, Any]]] = {
    "pyftg.struct": _STRUCTS,
    "pyftg.struct.enumerate": _ENUMS,
    "pyftg.enum": _ENUMS,
    "pyftg": {
        "ai_interface": {"AIInterface": pyftg.AIInterface},
        "gateway": {"Gateway": _Gateway},
    },
}
OLD_NAMES = {
    f"pyftg.{it}" for it in ("struct", "enum", "ai_interface", "gateway", "Action", "State")
}
"""What only an AI for these versions imports."""


@cache
def add_first_api() -> None:
    """Add the old names to pyftg, and make its methods optional. Newer AIs notice neither."""
    pyftg.AIInterface.__abstractmethods__ = frozenset()
    for package, modules in _PACKAGES.items():
        _add_module(package, {})
        for module, members in modules.items():
            _add_module(f"{package}.{module}", members)
            for exporter in package, "pyftg":
                _add_module(exporter, members)
    # Or `import *` would replace the built-in `enumerate` with the package of that name.
    _add_module("pyftg.struct", {"__all__": [name for it in _STRUCTS.values() for name in it]})
    import_module("pyftg.aiinterface")
    interface = {"AIInterface": pyftg.AIInterface, "CommandCenter": OldCommandCenter}
    _add_module("pyftg.aiinterface", interface)


def _add_module(name: str, members: dict[str, Any]) -> None:
    """Make a module if there is none, and give it those of the members that it lacks."""
    if name not in sys.modules:
        sys.modules[name] = module_from_spec(ModuleSpec(name, None, is_package=True))
        parent, _, last = name.rpartition(".")
        setattr(sys.modules[parent], last, sys.modules[name])
    for key, value in members.items():
        vars(sys.modules[name]).setdefault(key, value)
