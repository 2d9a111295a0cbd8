"""Reading and checking sound sets, and those of our own making."""

import shutil
import wave

import numpy as np
import pytest

from sparring.core import InputError
from sparring.fightingice import compose_music, find_sounds
from sparring.fightingice.engines.java.install_sounds import FINGERPRINT
from sparring.fightingice.sound.sets import choose_sounds, load_sounds, write_sounds

soundfile = pytest.importorskip("soundfile")
OWN = find_sounds("own")
TONE = np.sin(np.arange(4000) / 9) / 2


@pytest.fixture
def folder(tmp_path):
    write_sounds(OWN, tmp_path / "set")
    return tmp_path / "set"


def test_our_set_is_the_same_on_every_machine():
    """Shipped weights depend on it."""
    assert OWN.fingerprint == "44e01362abcffb62"


def test_each_of_our_sounds_is_short_smooth_and_unlike_the_others_in_its_first_frame():
    sounds = [it.samples[0] for it in OWN.waves.values()]
    assert all(0.1 < len(it) / 48_000 < 1 and max(abs(it[[0, -1]])) < 0.001 for it in sounds)
    first_frames = np.array([it[:800] for it in sounds])
    assert first_frames.std(axis=1).min() > 0.05
    assert np.triu(np.corrcoef(first_frames), 1).max() < 0.9


def test_the_official_set_reads_as_pythons_own_reader_has_it(shared):
    folder = shared / "fightingice/sound/wav"
    sounds = find_sounds(folder)
    assert sounds.fingerprint == FINGERPRINT
    for name, (samples, rate) in sounds.waves.items():
        with wave.open(str(folder / f"{name}.wav")) as file:
            expected = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
            assert (rate, samples.tolist()) == (file.getframerate(), [expected.tolist()])


def test_tags_case_music_and_other_files_do_not_change_the_fingerprint(folder):
    with soundfile.SoundFile(folder / "HitA.wav", "w", 48_000, 1, "PCM_16") as file:
        file.title = "Saved by an editor"
        file.write((OWN.waves["HitA"].samples[0] * 32768).astype(np.int16))
    (folder / "JUMP.wav").rename(folder / "jump.WAV")
    (folder / "._DASH.wav").write_text("macOS")
    soundfile.write(folder / "BGM0.wav", np.stack([TONE, -TONE], 1), 44_100)
    sounds = find_sounds(folder)
    assert (sounds.fingerprint, sounds.music.samples.shape) == (OWN.fingerprint, (2, 4000))
    soundfile.write(folder / "HitA.wav", TONE, 48_000)
    assert find_sounds(folder).fingerprint != OWN.fingerprint


def test_one_error_names_every_file_that_cannot_be_used(folder):
    (folder / "JUMP.wav").unlink()
    (folder / "DASH.wav").write_bytes((folder / "DASH.wav").read_bytes()[:5000])
    (folder / "HitA.wav").write_text("version https://git-lfs.github.com/spec/v1")
    (folder / "HitB.wav").write_bytes(b"")
    soundfile.write(folder / "AIR_A.wav", np.stack([TONE, TONE], 1), 48_000)
    soundfile.write(folder / "AIR_B.wav", TONE, 48_000, "FLOAT")
    soundfile.write(folder / "AIR_DA.wav", TONE, 48_000, format="FLAC")
    soundfile.write(folder / "AIR_DB.wav", TONE[:0], 48_000)
    soundfile.write(folder / "AIR_FA.wav", TONE, 10)
    soundfile.write(folder / "BGM0.wav", TONE, 48_000, "PCM_24")
    with pytest.raises(InputError) as refusal:
        find_sounds(folder)
    assert [line.strip().partition(":")[0] for line in str(refusal.value).splitlines()[1:]] == [
        "AIR_A.wav has 2 channels",
        "AIR_B.wav is WAV FLOAT",
        "AIR_DA.wav is FLAC PCM_16",
        "AIR_DB.wav has no samples.",
        "AIR_FA.wav has a sample rate of 10 Hz",
        "BGM0.wav is WAV PCM_24",
        "DASH.wav is cut short.",
        "HitA.wav is damaged, or is not a sound file.",
        "HitB.wav is damaged, or is not a sound file.",
        "Missing",
    ]
    assert str(refusal.value).endswith("Missing: JUMP.wav.")


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent", "There is no folder"), (".", "holds no sounds"), ("official", "engine install")],
)
def test_what_is_no_set_is_refused(tmp_path, monkeypatch, name, message):
    monkeypatch.setenv("SPARRING_DATA", str(tmp_path))
    with pytest.raises(InputError, match=message):
        choose_sounds(tmp_path / name)


def test_a_set_that_changes_during_an_event_is_refused(folder):
    choice = choose_sounds(folder)
    shutil.copyfile(folder / "HitA.wav", folder / "HitB.wav")
    with pytest.raises(InputError, match="has changed since"):
        load_sounds(choice)


def test_music_follows_from_its_seed_and_is_never_silent():
    pieces = [compose_music(seed, 2).samples for seed in range(6)]
    assert np.array_equal(pieces[0], compose_music(0, 2).samples)
    assert len({it.shape[1] for it in pieces}) == 6
    assert {len(it) for it in pieces} == {1, 2}
    assert all(0.039 < it.std() < 0.33 for it in pieces)
