"""Finds sound sets, and reads, checks and writes their folders."""

import io
import logging
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from sparring.core.errors import InputError, require
from sparring.fightingice.rules.tables import Rules
from sparring.fightingice.sound.clips import Wave
from sparring.fightingice.sound.music import compose_music
from sparring.fightingice.sound.sound_set import NAMES, SoundSet
from sparring.fightingice.sound.synthesis import own_sounds
from sparring.fightingice.sound_choice import OFFICIAL, OWN, SoundChoice
from sparring.fightingice.versions import official_sounds_folder

MUSIC = "BGM0"
SOUNDS_IN_GENERATOR = Path("data", "sounds")
MOST_LOADED = 64
"""How many choices of a set and its music are kept in memory."""
MAX_FILE_BYTES = 128 << 20
_RATES = range(1_000, 384_001)
_INSTALL = "sparring engine install sounds"

log = logging.getLogger(__name__)


def find_sounds(source: Path | str = OWN) -> SoundSet:
    """The sound set in a folder, or the set "own" or "official"."""
    if str(source) == OWN:
        return own_sounds()
    if str(source) != OFFICIAL:
        return read_sounds(Path(source))
    if not official_sounds_folder().is_dir():
        raise InputError(
            f"The official sounds are not installed. Run {_INSTALL}, or give --sounds a folder, or"
            " the word own for our set."
        )
    return read_sounds(official_sounds_folder(), OFFICIAL)


def official_or_own() -> str:
    """The set for an entry, unless the user names one."""
    if official_sounds_folder().is_dir():
        return OFFICIAL
    log.warning("This uses our own sounds. For the official ones, run %s.", _INSTALL)
    return OWN


def choose_sounds(sounds: Path | str = OWN, music: int | None = None) -> SoundChoice:
    """Check a set, and note what it holds."""
    if Path(sounds).name in (OWN, OFFICIAL) and not Path(sounds).exists():
        sounds = Path(sounds).name  # an event file puts its own folder before any path
    if str(sounds) == OWN:
        return SoundChoice(music=music)
    found = find_sounds(sounds)
    return SoundChoice(found.name, found.digest, music)


def sounds_of(rules: Rules) -> SoundSet:
    """The sound set of the game that has these rules."""
    return load_sounds(rules.sounds)


@lru_cache(maxsize=MOST_LOADED)
def load_sounds(choice: SoundChoice) -> SoundSet:
    """The set that was chosen. Raises InputError if its files have changed since."""
    sounds = find_sounds(choice.source)
    if choice.digest not in ("", sounds.digest):
        raise InputError(f"The sound set {sounds.name} has changed since this event began.")
    return sounds if choice.music is None else sounds.with_music(compose_music(choice.music))


def read_sounds(folder: Path, name: str | None = None) -> SoundSet:
    """Read a folder of `.wav` files. One InputError names every file that cannot be used."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}. Sounds are a folder, own or official.")
    wanted = {f"{sound}.wav".casefold(): sound for sound in (*NAMES, MUSIC)}
    # Where names differ only in case, the exact one comes last and is kept.
    paths = sorted(folder.absolute().iterdir(), key=lambda path: path.stem in wanted.values())
    files = {
        wanted[key]: it for it in paths if (key := it.name.casefold()) in wanted and it.is_file()
    }
    if not files:
        raise InputError(f"{folder} holds no sounds: it needs {NAMES[0]}.wav and the others.")
    stamps = ((sound, it, it.stat().st_mtime_ns, it.stat().st_size) for sound, it in files.items())
    return _read_files(name or str(folder.absolute()), tuple(stamps))


def write_sounds(sounds: SoundSet, folder: Path) -> None:
    """Write a set as 16-bit files, which the official generator plays too."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, wave in {**sounds.waves, MUSIC: sounds.music}.items():
        if wave:
            steps = (wave.samples * 32768).clip(-32768, 32767).astype("int16")
            import_soundfile().write(folder / f"{name}.wav", steps.T, wave.rate)


@lru_cache(maxsize=4)
def _read_files(name: str, stamps: tuple[tuple[str, Path, int, int], ...]) -> SoundSet:
    waves, problems = {}, []
    for sound, path, _, _ in stamps:
        try:
            waves[sound] = _read_wave(path, may_be_stereo=sound == MUSIC)
        except (ValueError, OSError) as error:
            problems.append(f"{path.name} {error}." if type(error) is ValueError else f"{error}.")
    present = {stamp[0] for stamp in stamps}
    if missing := [f"{sound}.wav" for sound in NAMES if sound not in present]:
        problems.append(f"Missing: {', '.join(missing)}.")
    if problems:
        raise InputError("\n  ".join([f"The sound set {name} cannot be used.", *sorted(problems)]))
    return SoundSet(name, {sound: waves[sound] for sound in NAMES}, waves.get(MUSIC))


def _read_wave(path: Path, may_be_stereo: bool) -> Wave:
    """Raises ValueError, saying what the file is, unless the generator would play it as we do."""
    soundfile = import_soundfile()
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"is over {MAX_FILE_BYTES >> 20} MB")
    data = path.read_bytes()
    try:
        with soundfile.SoundFile(io.BytesIO(data)) as file:
            if file.format not in ("WAV", "WAVEX") or file.subtype not in ("PCM_16", "PCM_U8"):
                raise ValueError(f"is {file.format} {file.subtype}: save it as 16-bit PCM WAV")
            if file.channels > 1 + may_be_stereo:
                raise ValueError(f"has {file.channels} channels: save it as mono")
            wave = Wave(file.read(dtype="float32", always_2d=True).T, file.samplerate)
    except soundfile.SoundFileError:
        raise ValueError("is damaged, or is not a sound file") from None
    # soundfile reads a truncated file without a word. The header has the length of what follows
    # it, which some programs overstate by the header's own 8 bytes.
    if int.from_bytes(data[4:8], "little") > len(data):
        raise ValueError("is cut short")
    if not wave.samples.size:
        raise ValueError("has no samples")
    if wave.rate not in _RATES:
        raise ValueError(f"has a sample rate of {wave.rate:,} Hz: save it at 48,000 Hz")
    return wave


def import_soundfile() -> Any:
    """The library, imported by name so that an export requires it only if its bot listens."""
    require("sound", "soundfile")
    return import_module("soundfile")
