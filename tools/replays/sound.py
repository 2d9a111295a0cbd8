"""Writes a recorded fight's sound, for `sparring replay sound`."""

import csv
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sparring.core import InputError, Verdict
from sparring.core.files import replacing
from sparring.core.registry import installed
from sparring.core.registry.options import convert_options
from sparring.core.store import read_store
from sparring.core.store.database import is_store
from sparring.fightingice.replays.recording import Recording
from sparring.fightingice.replays.soundtrack import SoundStart, sound_starts, soundtrack
from sparring.fightingice.sound import FRAME_SAMPLES, SAMPLE_RATE
from sparring.fightingice.sound.sets import choose_sounds, import_soundfile
from sparring.plugins.fightingice import GAME
from sparring.plugins.fightingice.game import Fighting
from sparring.tools.common.out_files import check_out, head_of
from sparring.tools.replays.verify import read_recording, verify_dat

_TAG = "sparring replay sound"
_MOST_WAV_FRAMES = 2**32 // (8 * FRAME_SAMPLES) - 1
"""A longer file needs the format's extension RF64."""


@dataclass
class SoundFigures:
    """What was written."""

    file: Path
    frames: int
    seconds: float
    sounds: str


def check_outputs(wav: Path | None, starts: Path | None, force: bool) -> None:
    """Raise InputError unless these files can be written, and nothing else would be lost."""
    if not (wav and wav.suffix.lower() == ".wav" and wav.parent.is_dir()):
        raise InputError("Give --out a .wav file in a folder that exists, as in --out fight.wav.")
    check_out(wav, "sound that this command wrote", lambda it: _TAG.encode() in head_of(it), force)
    if starts:
        if not (starts.suffix.lower() == ".csv" and starts.parent.is_dir()):
            raise InputError("Give --starts a .csv file in a folder that exists.")
        header = ",".join(SoundStart._fields).encode()
        check_out(starts, "list of sounds", lambda it: head_of(it).startswith(header), force)


def find_recording(file: Path, number: int, options: dict[str, Any]) -> tuple[Recording, Verdict]:
    """A stored game or an engine's replay, and whether our simulator plays it as it went."""
    if not is_store(file):
        given = {name: it for name, it in options.items() if name in {"sounds", "music"}}
        choice = choose_sounds(**convert_options(Fighting, given, GAME))
        recorded = read_recording(file, options)
        terms = replace(recorded.terms, sounds=choice)
        return Recording(terms, recorded.rounds, recorded.round_frames), verify_dat(file, options)
    with read_store(file) as store:
        name, replay = store.event.game, store.result(number).replay
        changed = {key: value for key, value in options.items() if key != "character"}
        game = name == GAME and installed().game(name, {**store.event.settings, **changed})
    if not isinstance(game, Fighting):
        raise InputError(f"{file} holds games of {name}, which has no sound.")
    if not replay:
        raise InputError(f"Game {number} of {file} left no replay.")
    return game.recording(replay), game.verify(replay)


def write_wav(recording: Recording, path: Path) -> SoundFigures:
    """Write the rounds one after another. Nothing is clipped."""
    frames = sum(len(it.keys) - recording.terms.first_frame for it in recording.rounds)
    kind = "WAV" if frames <= _MOST_WAV_FRAMES else "RF64"
    open_file = import_soundfile().SoundFile
    with (
        replacing(path) as draft,
        open_file(draft, "w", SAMPLE_RATE, 2, "FLOAT", format=kind) as out,
    ):
        out.comment = _TAG
        for samples in soundtrack(recording):
            out.write(samples)
    seconds = frames * FRAME_SAMPLES / SAMPLE_RATE
    return SoundFigures(path, frames, seconds, recording.terms.sounds.source)


def write_starts(recording: Recording, path: Path) -> None:
    """Write a row for each sound that starts."""
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as stream:
        rows = csv.writer(stream)
        rows.writerow(SoundStart._fields)
        rows.writerows(sound_starts(recording))
