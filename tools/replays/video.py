"""Paints a replay with its drawing's own script, and has ffmpeg encode the pictures."""

import re
import subprocess
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

import imageio_ffmpeg
import numpy as np

from sparring.core import EngineError, Film, InputError
from sparring.core.files import replacing
from sparring.core.files.local_paths import shortener
from sparring.fightingice.replays.recording import Recording
from sparring.fightingice.replays.soundtrack import soundtrack
from sparring.fightingice.sound import FRAME_SAMPLES, SAMPLE_RATE
from sparring.plugins.canvas import Canvas, Picture
from sparring.tools.common.out_files import check_out
from sparring.tools.common.output import progress_bar
from sparring.tools.replays.view import LoadedReplay, picture_at

RESULT_SECONDS = 1.5
"""How long a round's last picture stays, so that its result can be read."""
WIDTHS = range(120, 3841)
USUAL_FPS = {".mp4": 30, ".gif": 20}
MAX_FPS = {".mp4": 60, ".gif": 50}
USUAL_WIDTH = {".mp4": 768, ".gif": 480}
COMPACT_SCALE = 0.625
PALETTE_PICTURES = 24
# The colours are tagged, or players would guess them. The encoder is set for speed.
_MP4 = (
    "-vf scale=out_color_matrix=bt709:flags=fast_bilinear,format=yuv420p,"
    "setparams=color_primaries=bt709:color_trc=bt709"
    " -c:v libx264 -preset superfast -qp 26 -bf 0 -threads 1 -x264-params scenecut=0:weightp=0"
    " -aac_coder fast -b:a 128k -movflags +faststart"
)
_GIF = "-lavfi paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle"
_SIGNATURE = b"made by sparring"


def check_video(path: Path, width: int | None, fps: int | None, force: bool) -> None:
    """Raise an InputError unless such a video can be written there."""
    if (kind := path.suffix.lower()) not in USUAL_FPS:
        raise InputError(f"--out takes {path.stem}.mp4 or {path.stem}.gif.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if width is not None and width not in WIDTHS:
        raise InputError(f"--width must be {WIDTHS[0]} to {WIDTHS[-1]}, not {width}.")
    if fps is not None and not 1 <= fps <= MAX_FPS[kind]:
        raise InputError(f"For {kind}, --fps must be 1 to {MAX_FPS[kind]}, not {fps}.")
    check_out(path, "video that this command made", _is_signed, force)


def pictures_in(film: Film, round_number: int | None, frames: str | None) -> range:
    """The pictures of a whole film, of a round, or of a round's frames given as FIRST..LAST."""
    if round_number is None and frames is None:
        return range(film.length)
    if not (ends := re.fullmatch(r"(\d{1,9})?\.\.(\d{1,9})?", ".." if frames is None else frames)):
        raise InputError(f"--frames takes a range, such as 400..700, not '{frames}'.")
    first = picture_at(film, round_number, int(ends[1]) if ends[1] else None)
    whole = film.pictures_of(round_number or 1)
    last = picture_at(film, round_number, int(ends[2])) if ends[2] else whole[-1]
    if last < first:
        raise InputError(f"--frames {frames} ends before it starts.")
    return range(first, last + 1)


def write_video(
    loaded: LoadedReplay,
    pictures: range,
    path: Path,
    width: int | None = None,
    fps: int | None = None,
    boxes: bool = False,
) -> None:
    """Write an MP4 or a GIF, as the path's suffix says."""
    kind, drawing, replay = path.suffix.lower(), loaded.drawing, loaded.replay
    rate = drawing.pictures_per_second
    shown_rate = min(fps or USUAL_FPS[kind], rate)
    # H.264 needs even sides.
    width = (width or USUAL_WIDTH[kind]) // 2 * 2
    scale = width / drawing.size[0]
    height = drawing.size[1] * width // drawing.size[0] // 2 * 2
    canvas = Canvas(drawing, (width, height), scale)
    canvas.load("painter", replay.film.data, list(map(shortener(replay.labels), replay.labels)))
    options = {"result": replay.result, "boxes": boxes, "compact": scale < COMPACT_SCALE}

    @lru_cache(maxsize=1)
    def paint(picture: int) -> Picture:
        return canvas.paint(picture, options | {"stride": rate / shown_rate})

    timeline = _with_rests(replay.film, pictures, round(RESULT_SECONDS * rate))
    shown = [timeline[int(at)] for at in np.arange(0, len(timeline) - 0.5, rate / shown_rate)]
    video = f"-f rawvideo -pix_fmt rgb0 -s {width}x{height} -r {shown_rate} -i -".split()
    with TemporaryDirectory() as folder, replacing(path.absolute()) as draft:
        if kind == ".gif":
            # A palette from all pictures would make ffmpeg hold them all in memory.
            palette = Path(folder, "palette.png")
            samples = [*shown[:: len(shown) // PALETTE_PICTURES + 1], shown[-1]]
            _encode([*video, "-vf", "palettegen", "-update", "1", palette], map(paint, samples))
            flags = ["-i", palette, *_GIF.split()]
        elif loaded.recording:
            sound = Path(folder, "sound.raw")
            _write_sound(loaded.recording, replay.film, timeline, sound)
            flags = [*f"-f f32le -ar {SAMPLE_RATE} -ac 2 -i".split(), sound, *_MP4.split()]
        else:
            flags = [*_MP4.split()]
        with progress_bar("Painting", len(shown)) as advance:
            _encode([*video, *flags, draft], map(paint, shown), advance)
        _sign(draft)


def _with_rests(film: Film, pictures: range, rest: int) -> list[int]:
    """The pictures, with each round's last one repeated."""
    ends = {start - 1 for start in (*film.round_starts, film.length)}
    return [picture for picture in pictures for _ in range(1 + rest * (picture in ends))]


def _write_sound(recording: Recording, film: Film, timeline: list[int], path: Path) -> None:
    """Raw stereo samples for the pictures of a timeline. A picture that is repeated is silent."""
    wanted = np.array(timeline)
    with path.open("wb") as file:
        for start, heard in zip(film.round_starts, soundtrack(recording), strict=False):
            by_frame = heard.reshape(-1, FRAME_SAMPLES, 2)
            frames = wanted[(start <= wanted) & (wanted < start + len(by_frame))] - start
            samples = by_frame[frames].clip(-1, 1)
            samples[1:][frames[1:] == frames[:-1]] = 0
            file.write(samples.astype("<f4").data)
            if wanted[-1] < start + len(by_frame):
                break


def _encode(
    flags: Sequence[object],
    pictures: Iterable[Picture],
    advance: Callable[[int], None] = lambda steps: None,
) -> None:
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-y", "-loglevel", "error", *map(str, flags)]
    with TemporaryFile() as errors:
        ffmpeg = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=errors, pipesize=1 << 20)
        # A broken pipe means that ffmpeg has failed, and it says why. Windows raises EINVAL for it.
        with suppress(OSError), ffmpeg, ThreadPoolExecutor(1) as writer:
            assert ffmpeg.stdin
            writing = writer.submit(ffmpeg.stdin.write, b"")
            for picture in pictures:  # each is painted while the one before it is written
                writing.result()
                writing = writer.submit(ffmpeg.stdin.write, picture.data)
                advance(1)
        if ffmpeg.wait():
            errors.seek(0)
            raise EngineError(f"ffmpeg failed: {errors.read().decode(errors='replace').strip()}")


def _sign(path: Path) -> None:
    """End the file with a comment, by which `check_video` knows that it may be replaced."""
    with path.open("r+b") as file:
        if path.suffix.lower() == ".gif":  # a comment block, before the closing semicolon
            file.seek(-1, 2)
            file.write(b"!\xfe" + bytes([len(_SIGNATURE)]) + _SIGNATURE + b"\0;")
        else:  # a box that players skip
            file.seek(0, 2)
            file.write((8 + len(_SIGNATURE)).to_bytes(4) + b"free" + _SIGNATURE)


def _is_signed(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2 * len(_SIGNATURE)))
        return _SIGNATURE in file.read()
