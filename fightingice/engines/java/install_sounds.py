"""Installs the official sounds. They have no licence, so sparring cannot ship them."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock

from sparring.core.errors import InputError, require
from sparring.fightingice.engines.java.install import download, shallowest, unpacked
from sparring.fightingice.sound.sets import read_sounds, write_sounds
from sparring.fightingice.sound.sound_set import NAMES
from sparring.fightingice.versions import official_sounds_folder

GENERATOR = "https://github.com/TeamFightingICE/Generative-Sound-AI"
ARCHIVE = "archive/3699f9af6f73a6f195e66a3b400c4d6686795049.zip"
FINGERPRINT = "c01a03316490f6fa"
"""That of the 2025 competition's set. GitHub makes an archive anew, so it has no lasting hash."""


def install_sounds(
    sources: Sequence[Path] = (), origin: str = GENERATOR, progress: Any = False
) -> Path:
    """Install from folders and zips, or else download. A failure leaves what was there."""
    require("sound", "soundfile")
    target = official_sounds_folder()
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".draft-", dir=target.parent) as temporary:
        scratch = Path(temporary)
        where = " and ".join(map(str, sources)) or f"{origin.rstrip('/')}/{ARCHIVE}"
        sources = sources or [download(where, scratch, progress)]
        folders = [unpacked(it, scratch / str(at)) for at, it in enumerate(sources)]
        if not (first := shallowest(folders, f"{NAMES[0]}.wav")):
            raise InputError(f"There are no sounds in {where}: it needs {NAMES[0]}.wav and others.")
        sounds = read_sounds(first.parent, where)
        if sounds.fingerprint != FINGERPRINT:
            raise InputError(
                f"{where} does not hold the official sounds. Any other set needs no installing:"
                " give its folder as --sounds."
            )
        write_sounds(sounds, scratch / "new")
        with FileLock(target.parent / ".lock"):
            if target.exists():
                target.rename(scratch / "old")
            (scratch / "new").rename(target)
    return target
