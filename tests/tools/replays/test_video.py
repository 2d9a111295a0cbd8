"""`replay video`: what ffmpeg and Pillow read back from its files."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from sparring.tools.cli import main
from sparring.tools.replays.view import load_replay

imageio_ffmpeg = pytest.importorskip("imageio_ffmpeg")
Image = pytest.importorskip("PIL.Image")


@pytest.fixture(scope="module")
def fight(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fight")
    event = "tournament --bots rules random --games 1 --rounds 2 --hp 20 --workers 1 --out"
    assert main([*event.split(), str(folder)]) == 0
    return folder


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def video(source, flags):
    return main(["replay", "video", str(source), *flags.split()])


def decoded(flags, dtype):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-xerror", *flags.split(), "-"]
    return np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, dtype)


def test_an_mp4_has_the_games_pictures_and_its_sound_in_step(fight):
    from sparring.fightingice.replays.soundtrack import soundtrack
    from sparring.plugins.canvas import Canvas

    assert video(fight, "--out a.mp4 --width 240 --fps 5") == 0
    loaded, rest = load_replay(fight, 0, {}), 90
    film = loaded.replay.film
    pictures = decoded("-i a.mp4 -f rawvideo -pix_fmt rgb24", np.uint8).reshape(-1, 170, 240, 3)
    assert len(pictures) == -(-(film.length + 2 * rest) // 12)
    canvas = Canvas(loaded.drawing, (240, 170), 0.25)
    canvas.load("painter", film.data, loaded.replay.labels)
    ends = [canvas.paint(at, {"compact": True})[..., :3].astype(int) for at in (0, film.length - 1)]
    errors = [[abs(one - other).mean() for other in ends] for one in pictures[[0, -1]]]
    assert max(errors[0][0], errors[1][1]) < 6 < min(errors[0][1], errors[1][0])

    first, second = soundtrack(loaded.recording)
    wanted = np.concatenate([first, np.zeros((800 * rest, 2)), second]).ravel()
    heard = decoded("-i a.mp4 -f f32le", np.float32)[: len(wanted)]
    assert np.corrcoef(heard, wanted)[0, 1] > 0.95


def test_a_gif_holds_a_range_and_replaces_only_our_own_files(fight, capsys):
    flags = "--round 2 --frames 10..39 --boxes --width 121 --out a.gif"
    Path("a.gif").write_bytes(b"GIF89a of someone else")
    assert video(fight, flags) == 2
    assert "--force" in capsys.readouterr().err
    assert video(fight, f"{flags} --force") == video(fight, flags) == 0
    with Image.open("a.gif") as gif:
        assert (gif.size, gif.n_frames, gif.info["duration"]) == ((120, 84), 10, 50)


def test_a_game_of_reversi_becomes_a_video():
    Path("game.txt").write_text("f5d6c3\n")
    assert video("game.txt", "--out a.gif --width 300") == 0
    with Image.open("a.gif") as gif:
        assert min(gif.convert("RGB").getpixel((133, 163))) > 200  # white on d4
        gif.seek(gif.n_frames - 1)
        assert max(gif.convert("RGB").getpixel((133, 163))) < 50


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--out a.avi", "a.mp4 or a.gif"),
        ("--out absent/a.mp4", "no folder absent"),
        ("--out a.mp4 --width 100000", "--width must be"),
        ("--out a.gif --fps 60", "1 to 50"),
        ("--out a.mp4 --round 3", "no round 3"),
        ("--out a.mp4 --round 0", "no round 0"),
        ("--out a.mp4 --number 1", "no game 1"),
        ("--out a.mp4 --frames 5-9", "such as 400..700"),
        ("--out a.mp4 --frames 9..5", "ends before it starts"),
        ("--out a.mp4 --frames 0..9999", "no frame 9999"),
    ],
)
def test_bad_input_names_its_cause_and_writes_nothing(fight, capsys, flags, cause):
    assert video(fight, flags) == 2
    assert cause in capsys.readouterr().err
    assert not list(Path().iterdir())
