"""Finds sound sets, and reads, checks and writes their folders."""

import io
from functools import lru_cache
from pathlib import Path

from sparring.core.errors import InputError, require
from sparring.fightingice.sound.clips import NAMES, Clip, SoundSet
from sparring.fightingice.sound.synthesis import own_sounds
from sparring.fightingice.versions import official_sounds_folder

MUSIC = "BGM0"
OFFICIAL_FINGERPRINT = "2fbb160ea90ec46a"
"""That of the sounds of the 2025 competition."""
MAX_FILE_BYTES = 128 << 20
_MAX_RATE = 384_000


def find_sounds(source: SoundSet | Path | str | None = None) -> SoundSet:
    """The set in a folder, or the set "own" or "official".

    The default is the official set if it is installed, and otherwise our own.
    """
    if isinstance(source, SoundSet):
        return source
    official = official_sounds_folder()
    name = str(source or ("official" if official.is_dir() else "own"))
    if name == "own":
        return own_sounds()
    if name != "official":
        return read_sounds(Path(name))
    if not official.is_dir():
        raise InputError(
            "The official sounds are not installed: run sparring engine install sounds"
        )
    return read_sounds(official, name)


def read_sounds(folder: Path, name: str | None = None) -> SoundSet:
    """Read a folder of `.wav` files. One InputError names every file that cannot be used."""
    require("sound", "soundfile")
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
    require("sound", "soundfile")
    import soundfile

    folder.mkdir(parents=True, exist_ok=True)
    for name, clip in {**sounds.clips, MUSIC: sounds.music}.items():
        if clip:
            steps = (clip.samples * 32768).clip(-32768, 32767).astype("int16")
            soundfile.write(folder / f"{name}.wav", steps, clip.rate)


@lru_cache(maxsize=4)
def _read_files(name: str, stamps: tuple[tuple[str, Path, int, int], ...]) -> SoundSet:
    clips, problems = {}, []
    for sound, path, _, _ in stamps:
        try:
            clips[sound] = _read_clip(path, may_be_stereo=sound == MUSIC)
        except (ValueError, OSError) as error:
            problems.append(f"{path.name} {error}." if type(error) is ValueError else f"{error}.")
    present = {stamp[0] for stamp in stamps}
    if missing := [f"{sound}.wav" for sound in NAMES if sound not in present]:
        problems.append(f"Missing: {', '.join(missing)}.")
    if problems:
        raise InputError("\n  ".join([f"The sound set {name} cannot be used.", *sorted(problems)]))
    return SoundSet(name, {sound: clips[sound] for sound in NAMES}, clips.get(MUSIC))


def _read_clip(path: Path, may_be_stereo: bool) -> Clip:
    """Raises ValueError, saying what the file is, unless the generator would play it as we do."""
    import soundfile

    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"is over {MAX_FILE_BYTES >> 20} MB")
    data = path.read_bytes()
    try:
        with soundfile.SoundFile(io.BytesIO(data)) as file:
            if file.format not in ("WAV", "WAVEX") or file.subtype not in ("PCM_16", "PCM_U8"):
                raise ValueError(f"is {file.format} {file.subtype}: save it as 16-bit PCM WAV")
            if file.channels > 1 + may_be_stereo:
                raise ValueError(f"has {file.channels} channels: save it as mono")
            clip = Clip(file.read(dtype="float32"), file.samplerate)
    except soundfile.SoundFileError:
        raise ValueError("is damaged, or is not a sound file") from None
    # soundfile reads a truncated file without a word. The header has the length of what follows
    # it, which some programs overstate by the header's own 8 bytes.
    if int.from_bytes(data[4:8], "little") > len(data):
        raise ValueError("is cut short")
    if not len(clip.samples):
        raise ValueError("has no samples")
    if clip.rate > _MAX_RATE:
        raise ValueError(f"has a sample rate over {_MAX_RATE:,} Hz")
    return clip
