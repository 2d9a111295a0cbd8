"""Finds a user's pyftg class, and reads its source for its version and for what it expects."""

import dis
from functools import cache
from pathlib import Path

from pyftg import AIInterface

from sparring.core import InputError
from sparring.core.files.sources import imports_in
from sparring.core.registry.names import find_class
from sparring.plugins.official_ais import count_arguments, names_read, sources_of
from sparring.plugins.pyftg_bots.first_api import OLD_NAMES, add_first_api

_SOUND = {
    *("raw_data_bytes", "fft_data", "spectrogram_data_bytes"),
    *("raw_data_as_bytes", "transform_data", "spectrogram_data_as_bytes"),
}
_SCREEN = "display_bytes"


def load_ai(path: Path, name: str) -> type:
    """The class called `name` in a file. As in pyftg 1, it need only return keys."""
    add_first_api()
    kind = find_class(path, name, _is_ai, scheme="pyftg", example="MyAI")
    if not _is_ai(kind):
        raise InputError(
            f"{path}:{name} is no pyftg bot: make it a subclass of pyftg.AIInterface that defines"
            " input."
        )
    if missing := ", ".join(sorted(getattr(kind, "__abstractmethods__", ()))):
        raise InputError(f"{path}:{name} cannot play: define {missing}.")
    return kind  # type: ignore[no-any-return]


@cache
def uses_first_api(kind: type, path: Path) -> bool:
    """Whether a class was written for pyftg 2.0 or earlier."""
    sources = sources_of(kind, path)
    imported = {name for file in sources for name in imports_in(file.read_bytes(), "", True)}
    below_pyftg = {".".join(name.split(".")[:2]) for name in imported}
    if not OLD_NAMES.isdisjoint(below_pyftg):
        return True
    return takes_undelayed(kind) and "pyftg.models" not in below_pyftg


def takes_undelayed(kind: type) -> bool:
    """Whether `get_information` takes the undelayed frame as well, as it did up to pyftg 2.1."""
    method = getattr(kind, "get_information", None)
    return method is not None and count_arguments(method, 3) == 4  # with `self`


def reads_sound(kind: type, path: Path) -> bool:
    """Whether a class reads the audio. Many store it, and never read it.

    `is_blind` cannot tell: the official KickAI claims to be blind, and listens to nothing.
    """
    return not _SOUND.isdisjoint(names_read(kind, path))


def refuse_screen_reader(kind: type, path: Path) -> None:
    """Refuse a class that reads the screen."""
    if place := names_read(kind, path).get(_SCREEN):
        raise InputError(
            f"{kind.__name__} reads the screen ({_SCREEN} in {place}), which sparring does not"
            " supply. To let it play with no screen and no sound, add :senseless=true to its name."
        )


def undelayed_reader(kind: type) -> str | None:
    """The name of the method, if any, that touches the undelayed frame."""
    for name, place in ("get_non_delay_frame_data", 1), ("get_information", 3):
        code = getattr(getattr(kind, name, None), "__code__", None)
        if code and code.co_argcount > place:
            frame = code.co_varnames[place]
            if any(step.argval == frame for step in dis.get_instructions(code)):
                return name
    return None


def _is_ai(value: object) -> bool:
    answer = getattr(value, "input", None)
    return isinstance(value, type) and callable(answer) and answer is not AIInterface.input
